"""How many steps SGD needs, by a theorem that is stored or that is found for the model."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import cache
from importlib.resources import files
from math import ceil, floor
from typing import Any, Literal, TypeVar

from .certify import enclose, value
from .certify.budget import deadline_in
from .certify.exclusive import exclusive
from .certify.kernel.exact import sign_of
from .certify.samples import as_fraction
from .certify.values import require_defined, truth
from .errors import InputError
from .formula import Expr, Operand, formula
from .formula.tree import folded
from .lyapunov.algebra import above
from .lyapunov.moments import absorbs
from .lyapunov.results.lower import LowerBound
from .lyapunov.results.mean import MeanTime
from .lyapunov.results.tails import Tails
from .lyapunov.search.survey import BASIN
from .lyapunov.search.tails import Wish
from .lyapunov.search.unaided import search
from .lyapunov.theorem import Theorem
from .model import AMPLITUDE, Model, as_model

T = TypeVar("T")
MAX_DIMENSION = 10**100
SECONDS = 110


class _Stored(Mapping[str, Theorem]):
    """The suite's theorems. The claim `theorem.NAME` checks the one of that name."""

    _folder = files("prtheory.verification.theorems")

    @cache  # noqa: B019 - there is one such mapping, and it lives as long as the program
    def __getitem__(self, name: str) -> Theorem:
        if name not in list(self):
            raise KeyError(name)
        return Theorem.load(str(self._folder / f"{name}.json"))

    def __iter__(self) -> Iterator[str]:
        names = (each.name for each in self._folder.iterdir())
        return iter(sorted(name.removesuffix(".json") for name in names if name.endswith(".json")))

    def __len__(self) -> int:
        return len(list(iter(self)))

    __hash__ = object.__hash__


THEOREMS: Mapping[str, Theorem] = _Stored()


@dataclass(frozen=True)
class Guarantee:
    """Numbers for one dimension and start. One that was not proved is None.

    It is true only if the verdict is "proved".
    """

    verdict: Literal["proved", "refuted", "unknown"]
    statement: str
    #: With probability at least 1 − failure, Ψ ≤ error at every step from this one on.
    steps: int | None = None
    #: C₁ to C₄ in steps = d·(C₁·log d + C₂·log(1/failure) + C₃·log(1/error) + C₄), burn-in apart
    costs: tuple[float, ...] | None = None
    level: float | None = None
    #: Above the mean of the first step with Ψ ≤ level, or with r > `ball` if there is a ball.
    expected_steps_to_basin: int | None = None
    leading_constant: float | None = None  #: of that bound: C in C·d·log d
    ball: float | None = None
    chance_of_leaving: float | None = None  #: the ball, before the level is reached
    least_expected_steps: int | None = None  #: below the mean time to the level, from s = 0
    claim: str | None = None  #: the id in the suite of the theorem on the mean, if it is stored
    claims: tuple[str, ...] = ()  #: those of all the stored theorems that were used
    theorem: Theorem | None = field(default=None, repr=False)

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __str__(self) -> str:
        check = f"\nTo check the proof: prtheory verify {' '.join(self.claims)}"
        theorem = f"\n\n{self.theorem}" if self.theorem else ""
        return self.statement + theorem + (check if self.claims else "")

    def _repr_markdown_(self) -> str:
        numbers = self.statement.replace("\n", " ").replace("*", r"\*")
        return f"{numbers}\n\n{self.theorem._repr_markdown_()}" if self.theorem else numbers

    def to_data(self) -> dict[str, Any]:
        found = {each.name: getattr(self, each.name) for each in fields(self)}
        return found | {"theorem": self.theorem and str(self.theorem)}


@dataclass(frozen=True)
class _Question:
    d: int
    low: Expr  #: the least norm of a start. It matters only if the origin is a fixed point.
    high: Expr
    epsilon: Expr
    delta: Expr

    def mean(self, mean: MeanTime) -> int | None:
        bounds: list[Expr | None] = []
        if truth(self.low <= mean.start) is not False:
            bounds.append(mean.from_the_ball.subs(r0=self.low))
        if truth(self.high <= mean.start) is not True:
            bounds.append(mean.from_outside and mean.from_outside.subs(r0=self.high))
        if None in bounds or not mean.setting.covers(self.d):
            return None
        return max(self._ceiling(each) for each in bounds if each)

    def steps(self, tails: Tails) -> int | None:
        steps: Expr | None = tails.from_the_ball
        if truth(self.high <= tails.start) is not True:
            steps = tails.burn_in_cost and tails.from_the_ball + tails.burn_in_cost
        too_sure = tails.least_failure and truth(self.delta >= tails.least_failure) is not True
        if steps is None or too_sure or not tails.setting.covers(self.d):
            return None
        return self._ceiling(steps.subs(r0=self.high, epsilon=self.epsilon, delta=self.delta))

    def least(self, lower: LowerBound) -> int | None:
        low, high = lower.starts
        if not (lower.setting.covers(self.d) and truth((self.high >= low) & (self.high <= high))):
            return None
        return max(
            floor(as_fraction(enclose(self.d * lower.from_the_equator, {"d": self.d}).low)), 0
        )

    def _ceiling(self, over_d: Expr) -> int:
        """A whole number that is certainly not below d times a formula."""
        high = enclose(self.d * over_d.subs(d=self.d)).high
        if not high < 1e300:
            raise InputError("The number of steps is past 1e300. Ask for less extreme values.")
        return max(ceil(as_fraction(high)), int(high > 0))


@exclusive
def guarantee(
    dim: int,
    *,
    model: Model | str = AMPLITUDE,
    r0: str | Operand | tuple[str | Operand, str | Operand] = 1,
    until: str | Operand | None = None,
    error: str | Operand = 1e-6,
    failure: str | Operand = 0.05,
    lower: bool = False,
    stored: bool = True,
    timeout: float | None = SECONDS,
    progress: Callable[[str], None] = lambda _: None,
) -> Guarantee:
    """Proved numbers of steps for any start of norm at most `r0`, with ‖x*‖ = 1.

    If the origin is a fixed point, the start has the norm `r0`, or one in the range `r0`. `until`
    is the level of Ψ for the mean time: 0.2, or one above the noise floor. `lower` asks for a
    lower bound too. `stored=False` searches even if the suite has a theorem for the model.
    `progress` is told what the search is doing.
    """
    deadline, model = deadline_in(timeout), as_model(model)
    model.require_values()
    question, level = _question(dim, r0, error, failure), _level(until)
    if stored and (known := _from_the_store(model, question, level or BASIN)) is not None:
        return known
    if absorbs(model) and sign_of(folded(question.low)) == 0 and (level or BASIN) < 1:
        return Guarantee(
            "refuted",
            "No such theorem holds: the gradient is 0 at the origin, so a run that starts there "
            "stays there, with the error 1. Give a positive r0.",
        )
    numbers = (value(x) for x in (question.high, question.epsilon, question.delta))
    wish = Wish(question.d, *(min(max(x, 1e-300), 1e100) for x in numbers))
    found = search(model, wish, level, lower=lower, deadline=deadline, tell=progress)
    if found.theorem is None:
        return Guarantee("unknown", f"No theorem was found. {found.missing['mean']}")
    theorem = replace(found.theorem, model=model)
    if gap := theorem.uncertified():
        raise AssertionError(f"The search left “{gap}” without a certificate.")
    return _answer(theorem, question, found.missing)


def _question(dim: int, r0: Any, error: str | Operand, failure: str | Operand) -> _Question:
    if dim != int(dim) or dim < 2:
        raise InputError(f"The theorems are for whole d ≥ 2, so d = {dim} gets no number.")
    if dim > MAX_DIMENSION:
        raise InputError(f"d is past the limit of {MAX_DIMENSION:.0e}. Give a smaller one.")
    ends = r0.split(":") if isinstance(r0, str) else r0 if isinstance(r0, tuple | list) else [r0]
    if len(ends) not in (1, 2):
        raise InputError("r0 is one norm, or a range with two ends such as 0.1:2.")
    low, high, epsilon, delta = map(formula, (ends[0], ends[-1], error, failure))
    for number, signs, need in (
        (low, (0, 1), "r0 must be 0 or more"),
        (high - low, (0, 1), "The range of r0 must run upward"),
        (epsilon, (1,), "The error must be above 0"),
        (delta * (1 - delta), (1,), "The failure probability must lie strictly between 0 and 1"),
    ):
        require_defined(number, {})
        if sign_of(folded(number)) not in signs:
            raise InputError(f"{need}.")
    return _Question(int(dim), low, high, epsilon, delta)


def _level(until: str | Operand | None) -> Fraction | None:
    if until is None:
        return None
    level = folded(formula(until))
    if level.op != "num" or not 0 < level.value <= 100:
        raise InputError(f"The level {until} must be a rational number above 0, and at most 100.")
    return level.value


def _from_the_store(model: Model, question: _Question, level: Fraction) -> Guarantee | None:
    """By the best of the suite's theorems for each number, if they are about this model."""
    own = {name: each for name, each in THEOREMS.items() if _rule(each.model) == _rule(model)}

    def best(part: Callable[[Theorem], T | None], cost: Callable[[T], int | None]) -> str | None:
        costs = {name: cost(x) for name, each in own.items() if (x := part(each))}
        return min(
            (name for name in costs if costs[name] is not None),
            key=lambda x: costs[x] or 0,
            default=None,
        )

    mean = best(lambda x: x.mean if x.mean and x.mean.level == level else None, question.mean)
    tails = best(lambda x: x.tails, question.steps)
    lower = best(lambda x: x.lower if x.lower and x.lower.level == level else None, question.least)
    if mean is None:
        return None
    names = [name for name in dict.fromkeys([mean, tails, lower]) if name]
    theorem = Theorem(
        model,
        own[mean].mean,
        own[tails].tails if tails else None,
        own[lower].lower if lower else None,
        tuple(each for name in names for each in own[name].certificates),
    )
    claims = tuple(f"theorem.{name}" for name in names)
    missing = {} if tails else {"tails": "No stored theorem covers these values."}
    return replace(_answer(theorem, question, missing), claim=claims[0], claims=claims)


def _rule(model: Model) -> tuple[Any, ...]:
    return model.gradients, model.loss, model.design, model.update, model.space


def _answer(theorem: Theorem, question: _Question, missing: Mapping[str, str]) -> Guarantee:
    mean, tails, lower = theorem.mean, theorem.tails, theorem.lower
    assert mean is not None
    expected = question.mean(mean)
    steps = question.steps(tails) if tails else None
    least = question.least(lower) if lower else None
    if expected is None:
        return Guarantee("unknown", "The theorem that was found does not cover this start.")
    if tails and steps is None:
        missing = {**missing, "tails": "The theorem on the tails does not cover these values."}
    low, high, level = question.low, question.high, formula(mean.level)
    starts = f"‖x₀‖ ≤ {high}"
    if mean.V.origin:
        starts = f"‖x₀‖ = {high}" if low is high else f"{low} ≤ ‖x₀‖ ≤ {high}"
    lines = [f"At d = {question.d:,}, from any start with {starts}:"]
    if steps is not None:
        lines.append(
            f"With probability at least {folded(1 - question.delta)}, the squared error is at most "
            f"{question.epsilon} at every step from {steps:,} on."
        )
    chance = None
    leaves = f", or with ‖x‖ > {formula(mean.fence.edge)}," if mean.fence else ""
    lines.append(
        f"The mean of the first step with squared error at most {level}{leaves} is at most "
        f"{expected:,}."
    )
    if mean.chance_of_leaving:
        chance = min(above(mean.chance_of_leaving.subs(r0=low, d=question.d), 2), Fraction(1))
        lines.append(
            f"The chance that the run leaves that ball first is at most {float(chance):g}."
        )
    if lower and least is not None:
        lines.append(
            f"From the equator with ‖x₀‖ = {high}, the mean of the first step with squared error "
            f"at most {formula(lower.level)} is at least {least:,}."
        )
    names = {
        "tails": "No number of steps to the error is proved.",
        "lower": "No lower bound is proved.",
    }
    lines += [f"{names[name]} {why}" for name, why in missing.items()]
    return Guarantee(
        "proved",
        "\n".join(lines),
        steps=steps,
        costs=tuple(map(float, tails.costs)) if tails else None,
        level=float(mean.level),
        expected_steps_to_basin=expected,
        leading_constant=float(mean.leading),
        ball=float(mean.fence.edge) if mean.fence else None,
        chance_of_leaving=None if chance is None else float(chance),
        least_expected_steps=least,
        theorem=theorem,
    )
