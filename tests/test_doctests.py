"""The examples in the docstrings run, and every public function has one."""

import doctest
import inspect
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import prtheory

# The package may be installed, and not lie beside the tests.
PACKAGE = Path(prtheory.__file__).parent

# Every function in the `__all__` of these modules is public.
EXPORTING = [
    "calculus",
    "certify",
    "claims",
    "formula",
    "guarantee",
    "lyapunov",
    "model",
    "probability",
    "simulate",
    "solver",
    "symbolic",
]
# So is every function that these define, unless its name begins with an underscore.
DEFINING = ["claims.quantities", "probability.strategies", "testing"]
# The manual shows these too.
NAMED = {
    "model": ["Model.at", "Model.from_loss", "Model.named", "Model.with_options"],
    "probability.betting": ["betting_interval"],
    "probability.confidence": ["bernstein_radius", "catoni_mean", "clopper_pearson", "dkw_radius"],
    "report.figures": ["use_style"],
    "report.paving": ["draw_paving"],
    "report.portrait": ["portrait"],
    "report.site": ["write_report"],
    "simulate.limits": ["escape_law", "euler", "ode", "sde"],
}


def modules_with_examples():
    """Their names, from their text, so that collecting the tests imports no heavy library."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if ">>> " in path.read_text(encoding="utf-8"):
            parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__")


def public_functions(name):
    module = import_module(f"prtheory.{name}")
    found = {each: resolve_name(f"{module.__name__}:{each}") for each in NAMED.get(name, [])}
    if name in EXPORTING:
        found |= {each: getattr(module, each) for each in module.__all__}
    if name in DEFINING:
        for each, value in vars(module).items():
            if not each.startswith("_") and inspect.getmodule(value) is module:
                found[each] = value
    return {each: x for each, x in found.items() if callable(x) and not inspect.isclass(x)}


@pytest.mark.parametrize("name", list(modules_with_examples()))
def test_examples_print_what_they_show(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner, report = doctest.DocTestRunner(verbose=False), []
    for test in doctest.DocTestFinder().find(import_module(name)):
        runner.run(test, out=report.append)
    assert runner.tries, "The module has examples that doctest does not find."
    assert not runner.failures, "".join(report)


@pytest.mark.parametrize("name", sorted({*EXPORTING, *DEFINING, *NAMED}))
def test_every_public_function_has_an_example(name):
    """It must be one that doctest finds, as only those are run."""
    functions = public_functions(name)
    assert functions
    run = set()
    for module in {inspect.getmodule(function) for function in functions.values()}:
        run |= {test.docstring for test in doctest.DocTestFinder().find(module) if test.examples}
    assert [each for each, function in functions.items() if function.__doc__ not in run] == []
