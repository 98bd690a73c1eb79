"""How many steps SGD needs, by a theorem that is stored or that is found for the model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar

from .certify import value
from .certify.budget import deadline_in
from .certify.exclusive import exclusive
from .certify.kernel.exact import sign_of
from .errors import InputError
from .formula import Operand, formula
from .formula.tree import folded
from .lyapunov.algebra import above
from .lyapunov.moments import absorbs
from .lyapunov.question import Question, question_of
from .lyapunov.search.survey import BASIN
from .lyapunov.search.tails import Wish
from .lyapunov.search.unaided import search
from .lyapunov.stored import THEOREMS
from .lyapunov.theorem import Theorem
from .model import AMPLITUDE, Model, as_model

__all__ = ["THEOREMS", "Guarantee", "guarantee"]

T = TypeVar("T")
SECONDS = 110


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

    >>> found = guarantee(1000, error=1e-6, failure=0.05)
    >>> found.verdict, found.steps, found.expected_steps_to_basin
    ('proved', 60178, 20883)
    """
    deadline, model = deadline_in(timeout), as_model(model)
    model.require_values()
    question, level = question_of(dim, r0, error, failure), _level(until)
    if stored and (known := _from_the_store(model, question, level or BASIN, lower)) is not None:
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


def _level(until: str | Operand | None) -> Fraction | None:
    if until is None:
        return None
    level = folded(formula(until))
    if level.op != "num" or not 0 < level.value <= 100:
        raise InputError(f"The level {until} must be a rational number above 0, and at most 100.")
    return level.value


def _from_the_store(
    model: Model, question: Question, level: Fraction, wants_lower: bool
) -> Guarantee | None:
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
    absent = {"tails": not tails, "lower": wants_lower and not lower}
    missing = {name: "No stored theorem covers these values." for name in absent if absent[name]}
    return replace(_answer(theorem, question, missing), claim=claims[0], claims=claims)


def _rule(model: Model) -> tuple[Any, ...]:
    return model.gradients, model.loss, model.design, model.update, model.space


def _answer(theorem: Theorem, question: Question, missing: Mapping[str, str]) -> Guarantee:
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
