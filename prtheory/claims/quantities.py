"""Numbers that depend on a law: formulas such as a mean, and functions that know how to print."""

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, TypeAlias

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula
from ..formula.functionals import as_node, expectation, indicator_of, probability
from ..formula.parse import compares, relation
from ..probability import Process
from ..probability.law import count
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


def mean(X: Term) -> Expr:
    """E[X].

    >>> mean("X^2")
    E[X^2]
    """
    return expectation(formula(X))


def central_moment(X: Term, k: Operand) -> Expr:
    """E(X − EX)ᵏ. The variance has k = 2.

    >>> central_moment("X", 2)
    Var[X]
    """
    if (order := formula(k)).op == "num":
        count(order.value, "k")
    return mean((formula(X) - mean(X)) ** order)


def chance(event: Relation | str) -> Expr:
    """The probability of an inequality: exact for laws, a Clopper-Pearson interval for draws.

    >>> chance("X >= 2")
    P(X >= 2)
    """
    return probability(relation(event))


def indicator(event: Relation | str) -> Expr:
    """1 on the event, and 0 off it.

    >>> mean(indicator("X > 0") * "X")
    E[indicator(X > 0)*X]
    """
    return indicator_of(relation(event))


def gap(X: Term, Y: Term) -> Expr:
    """sup (F_X − F_Y), the least δ with X ⪰_δ Y: exact for laws, from DKW bands for draws.

    >>> print(gap("X", "Y") <= 0.1)
    gap(X, Y) <= 0.1
    """
    return Expr("gap", formula(X), formula(Y))


def distance(X: Term, Y: Term) -> Expr:
    """The Kolmogorov distance, sup |F_X − F_Y|.

    >>> print(distance("X", "Y") <= 0.1)
    distance(X, Y) <= 0.1
    """
    return Expr("distance", formula(X), formula(Y))


def quantile(X: Term, u: Term) -> Expr:
    """The least z with P(X ≤ z) ≥ u, for 0 < u < 1.

    >>> quantile("X", 0.5)
    quantile(X, 1/2)
    """
    return Expr("quantile", formula(X), formula(u))


def ever(event: Relation | str) -> Expr:
    """The probability that the state of a process is in the event at some time, 0 included.

    >>> print(ever("W >= 10") <= 0.1)
    ever(W >= 10) <= 0.1
    """
    return Expr("ever", as_node(relation(event)))


def mean_time(event: Relation | str) -> Expr:
    """The mean number of steps that a process takes before its state is first in the event.

    >>> print(mean_time("S >= 1") <= 100)
    mean_time(S >= 1) <= 100
    """
    return Expr("mean_time", as_node(relation(event)))


def mean_at(f: Term, event: Relation | str) -> Expr:
    """The mean of f at the first state in the event. It counts as 0 if there is none.

    >>> mean_at("S^2", "k <= 0")
    mean_at(S^2, k <= 0)
    """
    return Expr("mean_at", formula(f), as_node(relation(event)))


def crossing(steps: Term, level: Term) -> Quantity:
    """P(max |S_t| ≥ level) for the partial sums S of a `Process`.

    >>> from prtheory.claims import AtCases, Context
    >>> from prtheory.probability import Law, Process
    >>> case = {"X": Process(Law.uniform([-1, 1]), 2)}
    >>> bool(AtCases("p <= 1/2", [case], where={"p": crossing("X", 2)}).check(Context()))
    True
    """
    return Quantity(
        Process.crossing,
        [steps, level],
        "P(max |#1_1 + ... + #1_t| >= #2)",
        r"\mathbb{P}\left(\max_t \left|#1_1 + \dots + #1_t\right| \ge #2\right)",
        probability=True,
    )


def length(steps: Term) -> Quantity:
    """How many steps a `Process` takes.

    >>> from prtheory.claims import AtCases, Context
    >>> from prtheory.probability import Law, Process
    >>> case = {"X": Process(Law.uniform([-1, 1]), 2)}
    >>> bool(AtCases("n >= 2", [case], where={"n": length("X")}).check(Context()))
    True
    """
    return Quantity(lambda process: process.steps, [steps], "the number of steps #1")


Definition: TypeAlias = Quantity | Expr
