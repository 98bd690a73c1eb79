"""The checker imports only what docs/prover.md says is trusted."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import prtheory

ROOT = Path(prtheory.__file__).parent
FORMULA = [
    *("tree", "defined", "logic", "functionals", "tokens", "foreign"),
    *("parse", "printing", "calculus", "program"),
]


def modules(folder):
    paths = ROOT.glob(f"{folder}/**/*.py")
    return [".".join(path.relative_to(ROOT.parent).with_suffix("").parts) for path in paths]


TRUSTED = {
    *modules("certify/kernel"),
    *(f"prtheory.formula.{name}" for name in FORMULA),
    "prtheory.errors",
}
LIBRARIES = {"flint", *sys.stdlib_module_names}


def imports(module):
    """The modules that one imports, inside its functions too."""
    source = ROOT.parent.joinpath(*module.split(".")).with_suffix(".py").read_text(encoding="utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            if ROOT.parent.joinpath(*base.split(".")).is_dir():
                for alias in node.names:
                    is_module = ROOT.parent.joinpath(*base.split("."), f"{alias.name}.py").exists()
                    yield f"{base}.{alias.name if is_module else '__init__'}"
            else:
                yield base


def strangers(trusted):
    return {
        (module, name)
        for module in trusted
        for name in imports(module)
        if name not in trusted and name.partition(".")[0] not in LIBRARIES
    }


def test_the_rules_for_laws_import_no_more_than_the_checker_does():
    own = {*modules("calculus/kernel"), "prtheory.formula.parse_laws"}
    assert strangers(TRUSTED | own) == strangers(TRUSTED)


def test_trusted_code_imports_only_trusted_code_flint_and_the_standard_library():
    # The parser sizes up an exponent in floating point. All that can come of it is a refusal.
    assert strangers(TRUSTED) == {("prtheory.formula.parse", "prtheory.formula.numeric")}
