"""Certificates of false claims, and copies of the kernel that lack one condition."""

import ast
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType

import mpmath as mp

from prtheory.certify import kernel
from prtheory.formula import formula, relations
from tests.certify.kernel.spelling import problem, ranges, value

#: In the order in which they import each other.
MODULES = "goal interval algebra normal exact balls limit problem rules checker".split()  # noqa: SIM905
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
        package = sys.modules[COPY] = ModuleType(COPY)
        try:
            for name in MODULES:
                part = sys.modules[f"{COPY}.{name}"] = ModuleType(f"{COPY}.{name}")
                part.__package__ = COPY
                setattr(package, name, part)
                source = _source(name)
                if name == module:
                    source = _edited(source, function, self.condition)
                exec(_compiled(source), vars(part))
            yield package
        finally:
            for name in [name for name in sys.modules if name.startswith(COPY)]:
                del sys.modules[name]


def _truth(text, at):
    margins = [(value(link.margin, at), link.strict) for link in relations(text)]
    if any(margin is None for margin, _ in margins):
        return None
    return all(margin > 0 if strict else margin >= 0 for margin, strict in margins)


@cache
def _source(module):
    return (Path(kernel.__file__).parent / f"{module}.py").read_text(encoding="utf-8")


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
