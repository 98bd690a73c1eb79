"""Certificates of false claims, and copies of the kernel that lack one condition."""

import ast
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path

import mpmath as mp
import pytest

from prtheory.certify import kernel
from prtheory.certify.kernel.checker import check
from prtheory.certify.kernel.goal import Invalid
from prtheory.formula import formula, relations
from tests.certify.kernel.spelling import problem, ranges, value

KERNEL = Path(kernel.__file__).parent
COPY = "prtheory.certify.weakened"


def _point(text):
    return dict(part.split("=") for part in text.split())


@dataclass
class Forgery:
    """A false claim that the kernel proves once `condition` is taken out of the function `place`.

    `condition` is a piece of the source. It is deleted or, as `old -> new`, replaced.
    """

    place: str
    condition: str
    claim: str
    on: str
    false_at: str
    steps: list = ()  #: for those goals that are not closed at once, in order
    given: list = ()
    point: str = None  #: the certificate's point, if it is not `false_at`
    proof: list = None  #: every step, in the place of `steps`
    digits: int = 50  #: that it takes to see that the claim is false

    def __str__(self):
        return f"{self.place}: {self.condition}"

    def is_false(self):
        """By mpmath: at a point of the region, the claim fails or a formula has no value."""
        with mp.workdps(self.digits):
            at = {name: value(formula(text), {}) for name, text in _point(self.false_at).items()}
            for name, low, high in ranges(self.on):
                assert low == "-inf" or value(formula(low), {}) <= at[name]
                assert high == "inf" or at[name] <= value(formula(high), {})
            given = [_truth(text, at) for text in self.given]
            assert False not in given
            return None in given or not _truth(self.claim, at)

    def certificate(self, weak):
        data = problem(self.claim, self.on, self.given)
        return {
            "format": weak.checker.FORMAT,
            "problem": data,
            "point": _point(self.point or self.false_at),
            "proof": _completed(weak, data, self.steps) if self.proof is None else self.proof,
        }

    @contextmanager
    def weakened_kernel(self):
        """A second copy of the kernel, without the condition."""
        module, function = self.place.split(".")
        files = [KERNEL / f"{module}.py", *KERNEL.glob(f"{module}/*.py")]
        [edited] = [
            path for path in files if path.exists() and function in _definitions(_source(path))
        ]
        finder = _Copy({edited: _edited(_source(edited), function, self.condition)})
        sys.meta_path.insert(0, finder)
        try:
            import_module(f"{COPY}.checker")
            yield sys.modules[COPY]
        finally:
            sys.meta_path.remove(finder)
            for name in [name for name in sys.modules if name.startswith(COPY)]:
                del sys.modules[name]

    def confirm(self):
        """The claim is false, the weakened kernel accepts it, and the real one does not."""
        assert self.is_false()
        with self.weakened_kernel() as weak:
            certificate = self.certificate(weak)
            weak.checker.check(certificate)
        with pytest.raises(Invalid):
            check(certificate)


@dataclass
class _Copy:
    """Imports the kernel again under the name `COPY`, with other text for some files."""

    texts: dict

    def find_spec(self, name, path=None, target=None):
        if not name.startswith(COPY):
            return None
        place = KERNEL.joinpath(*name.removeprefix(COPY).split("."))
        file = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        return ModuleSpec(name, self, loader_state=file, is_package=place.is_dir())

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        file = module.__spec__.loader_state
        exec(_compiled(self.texts.get(file) or _source(file)), vars(module))


def _truth(text, at):
    margins = [(value(link.margin, at), link.strict) for link in relations(text)]
    if any(margin is None for margin, _ in margins):
        return None
    return all(margin > 0 if strict else margin >= 0 for margin, strict in margins)


@cache
def _source(path):
    return path.read_text(encoding="utf-8")


@cache
def _compiled(source):
    return compile(source, COPY, "exec")


@cache
def _definitions(source):
    """The text of each function and of each table, by its name."""
    lines, found = source.splitlines(), {}
    for top in ast.parse(source).body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
            if isinstance(node, ast.FunctionDef):
                found[node.name] = text
            elif isinstance(node, ast.AnnAssign):
                found[node.target.id] = text
    return found


def _edited(source, function, condition):
    text = _definitions(source)[function]
    old, _, new = condition.partition(" -> ")
    assert text.count(old) == 1, f"`{old}` is not in {function} exactly once"
    return source.replace(text, text.replace(old, new))


def _completed(weak, data, steps):
    """The steps, with those between them that close an easy goal."""
    start = weak.problem.Problem.from_data(data)
    goals, waiting, proof = [*start.domain_goals(), *start.truth_goals()], list(steps), []
    while goals:
        goal = goals.pop(0)
        if closing := _closing_steps(weak, goal):
            proof += closing
        else:
            assert waiting, f"no step is left for {goal}"
            proof.append(waiting.pop(0))
            goals = weak.rules.apply(goal, proof[-1]) + goals
    assert not waiting, f"the steps {waiting} were not needed"
    return proof


def _closing_steps(weak, goal):
    attempts = [[["enclose"]], [["known"]]]
    for i in range(len(goal.given)):
        attempts += [[["outside", i]], [["empty", i], ["known"]]]
    for steps in attempts:
        with suppress(weak.goal.Invalid):
            left = [goal]
            for step in steps:
                left = weak.rules.apply(*left, step) if left else None
            if left == []:
                return steps
    return None
