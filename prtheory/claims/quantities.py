"""Numbers computed from a case, such as a mean or a tail probability, that know how to print."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Annotated, Any, TypeAlias

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula
from ..formula.parse import compares, relation
from ..probability import Bounds, Law, Process, compare, dominance_gap, kolmogorov
from ..probability.confidence import clopper_pearson
from ..probability.law import count
from .cases.draws import Sample, in_order
from .fields import Parsed
from .notation import Printer

Term: TypeAlias = "Operand | str"
_USAGE = 'Write a quantity as Quantity(function, [X, ...], "words about #1").'


def _arguments(args: Sequence[Any]) -> list[Expr | Relation]:
    def tree(arg: Any) -> Expr | Relation:
        is_event = isinstance(arg, Relation) or (isinstance(arg, str) and compares(arg))
        return relation(arg) if is_event else formula(arg)

    if not isinstance(args, list | tuple):
        raise InputError(_USAGE)
    return [tree(arg) for arg in args]


@dataclass(frozen=True)
class Quantity(Parsed):
    """`function` of the values of the formulas `args`, which stand for #1, #2, ... in its words.

    A formula's value is a fraction, or a `Law` if it mentions one. A bare variable passes on
    whatever it names. The type that the function returns sets the strength of the evidence: a
    fraction is exact, `Bounds` are certified, and a float is only tested.

    Each law comes by itself, and so does a law that the function returns. Whatever would need
    their joint law with something that they depend on is refused.
    """

    function: Callable[..., Any]
    args: Annotated[Sequence[Any], _arguments]
    words: str
    tex: str = ""  #: LaTeX for maths mode; by default, the words
    _: KW_ONLY
    probability: bool = False  #: if so, an upper bound of 1 or more says nothing about it

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(_USAGE)
        super().__post_init__()
        for place in re.findall(r"#(\d)", self.words + self.tex):
            if not 1 <= int(place) <= len(self.args):
                raise InputError(f"`{self.words}` has no argument #{place}. Count them from #1.")

    @property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(arg.variables for arg in self.args))

    def written(self, show: Printer) -> str:
        tex = self.tex if show.typeset else ""
        parts = re.split(r"#(\d)", tex or self.words)
        parts[::2] = [part if tex or not part else show.words(part) for part in parts[::2]]
        args = [show(self.args[int(place) - 1]) for place in parts[1::2]]
        parts[1::2] = [f"{{{arg}}}" for arg in args] if show.typeset else args
        return "".join(parts)

    def __str__(self) -> str:
        return self.written(Printer((), typeset=False))


def mean(X: Term) -> Quantity:
    return Quantity(lambda x: _law(x).mean, [X], "E[#1]", r"\mathbb{E}\left[#1\right]")


def central_moment(X: Term, k: int) -> Quantity:
    """E(X − EX)ᵏ. The variance has k = 2."""
    words = "Var[#1]" if k == 2 else "E(U - EU)^#2 for U = #1"
    tex = (
        r"\operatorname{Var}\left[#1\right]"
        if k == 2
        else (r"\mathbb{E}(U - \mathbb{E}U)^#2 \text{ for } U = #1")
    )
    return Quantity(lambda x, k: _law(x).central_moment(count(k, "k")), [X, k], words, tex)


def chance(event: Relation | str) -> Quantity:
    """The probability of an inequality: exact for laws, a Clopper-Pearson interval for draws."""
    tex = r"\mathbb{P}\left(#1\right)"
    return Quantity(_chance, [relation(event)], "P(#1)", tex, probability=True)


def gap(X: Term, Y: Term) -> Quantity:
    """The least δ with X ⪰_δ Y: exact for laws, an interval from DKW bands for draws."""
    tex = r"\min\left\{t : #1 \succeq_t #2\right\}"
    return Quantity(
        _gap, [X, Y], "the least error with which #1 dominates #2", tex, probability=True
    )


def distance(X: Term, Y: Term) -> Quantity:
    """The Kolmogorov distance between two laws."""
    return Quantity(
        lambda x, y: kolmogorov(_law(x), _law(y)),
        [X, Y],
        "d_K(#1, #2)",
        r"d_K\left(#1, #2\right)",
        probability=True,
    )


def crossing(steps: Term, level: Term) -> Quantity:
    """P(max |S_t| ≥ level) for the partial sums S of a `Process`."""
    return Quantity(
        Process.crossing,
        [steps, level],
        "P(max |#1_1 + ... + #1_t| >= #2)",
        r"\mathbb{P}\left(\max_t \left|#1_1 + \dots + #1_t\right| \ge #2\right)",
        probability=True,
    )


def length(steps: Term) -> Quantity:
    """How many steps a `Process` takes."""
    return Quantity(lambda process: process.steps, [steps], "the number of steps #1")


def _law(value: Any) -> Law:
    if not isinstance(value, Law | Fraction):
        raise InputError(f"This quantity needs a Law, and got a {type(value).__name__}.")
    return value if isinstance(value, Law) else Law.point(value)


def _chance(event: Any) -> Fraction | Bounds:
    if not isinstance(event, Sample):
        return _law(event).mean
    surely, possibly = event.happens()
    low, _ = clopper_pearson(int(surely.sum()), surely.size, event.miss)
    _, high = clopper_pearson(int(possibly.sum()), possibly.size, event.miss)
    return Bounds(Fraction(low), Fraction(high))


def _gap(X: Any, Y: Any) -> Fraction | Bounds:
    samples = [side for side in (X, Y) if isinstance(side, Sample)]
    if not samples:
        return dominance_gap(_law(X), _law(Y))
    sides = [side if isinstance(side, Sample) else _law(side) for side in (X, Y)]
    found = [compare(x, y, miss=samples[0].miss) for x, y in in_order(*sides)]
    return Bounds(Fraction(found[0].low), Fraction(found[-1].high))


Definition: TypeAlias = Quantity | Expr
