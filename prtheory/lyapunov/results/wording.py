"""The statement of each result, as words and formulas that can be printed or typeset."""

from collections.abc import Callable

from ...formula import Expr, Relation, variables
from ...model import Model
from ..algebra import d, r
from .lower import LowerBound
from .mean import MeanTime
from .setting import Setting, delta, epsilon, r0
from .tails import Tails

Result = MeanTime | Tails | LowerBound
Words = list[str | Expr | Relation]
Psi, tau = variables("Psi tau")


def spelt(words: Words, show: Callable[[Expr | Relation], str] = str) -> str:
    return "".join(each if isinstance(each, str) else show(each) for each in words)


def meaning_of_error(model: Model, setting: Setting) -> str:
    if setting.signed:
        return "the squared distance to the signal"
    return (
        f"the squared distance to the signal, up to {'a phase' if model.space.complex else 'sign'}"
    )


def statement(result: Result) -> list[Words]:
    """Its sentences. Psi is the error, and r0 the norm of the start."""
    if isinstance(result, MeanTime):
        return _of_the_mean(result)
    return _of_the_tails(result) if isinstance(result, Tails) else _of_the_lower_bound(result)


def _dimensions(setting: Setting) -> Words:
    most: Words = [" and ", d <= setting.most_d] if setting.most_d else []
    return ["Let ", d >= setting.least_d, *most]


def _of_the_mean(mean: MeanTime) -> list[Words]:
    leaves: Words = [" or ", r > mean.fence.edge] if mean.fence else []
    starts: Words = [r0 > 0, " and "] if mean.V.origin else []
    found: list[Words] = [
        [
            *_dimensions(mean.setting),
            ", and let ",
            tau,
            " be the first step with ",
            Psi <= mean.level,
            *leaves,
            ".",
        ],
        [
            "If ",
            *starts,
            r0 <= mean.start,
            ", the mean of ",
            tau,
            " is at most ",
            d * mean.from_the_ball,
            ".",
        ],
    ]
    if mean.from_outside:
        found.append(["For any larger ", r0, " it is at most ", d * mean.from_outside, "."])
    elif mean.chance_of_leaving:
        chance = mean.chance_of_leaving
        found.append(["The chance of ", *leaves[1:], " at that step is then at most ", chance, "."])
    return found


def _of_the_tails(tails: Tails) -> list[Words]:
    least = delta >= tails.least_failure if tails.least_failure else delta > 0
    found: list[Words] = [
        [*_dimensions(tails.setting), ", ", epsilon > 0, " and ", least, "."],
        [
            *("If ", r0 <= tails.start, ", then with probability at least ", 1 - delta, ", "),
            *(Psi <= epsilon, " at every step from ", d * tails.from_the_ball, " on."),
        ],
    ]
    if tails.burn_in_cost:
        found.append(["Any larger ", r0, " adds ", d * tails.burn_in_cost, " steps."])
    return found


def _of_the_lower_bound(lower: LowerBound) -> list[Words]:
    low, high = lower.starts
    return [
        [
            *_dimensions(lower.setting),
            ", and start on the equator with ",
            r0 >= low,
            " and ",
            r0 <= high,
            ".",
        ],
        [
            "The mean of the first step with ",
            Psi <= lower.level,
            " is at least ",
            d * lower.from_the_equator,
            ".",
        ],
    ]
