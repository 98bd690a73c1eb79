"""From a model to a theorem, with no hint from the user."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from ...certify.budget import OutOfTime, ending_by
from ...certify.certificate import Certificate
from ...model import Model
from ...symbolic import NoClosedForm
from ...workers import DeadlinePassed
from ..algebra import NotCovered
from ..certifying import R, Tell, first_proved
from ..proving import NoProof
from ..results.setting import Setting
from ..theorem import Theorem
from .mean import lower_bounds, mean_times
from .survey import Survey, survey
from .tails import Wish, tails

#: A theorem is for all d from this on, unless a smaller d is asked for or a larger one is needed.
LEAST_D = 1000


@dataclass(frozen=True)
class Found:
    theorem: Theorem | None
    missing: dict[str, str]  #: why each result that was looked for is not there


def search(
    model: Model, wish: Wish, level: Fraction | None, *, lower: bool, deadline: float, tell: Tell
) -> Found:
    """The mean time first. The tails and the lower bound get the time that it leaves."""
    missing: dict[str, str] = {}
    certificates: list[Certificate] = []

    def attempt(name: str, proposals: Callable[[Setting], Iterator[R]]) -> R | None:
        def told(news: str) -> None:
            tell(f"{name}: {news}")

        try:
            for setting in _settings(flow, int(wish.d), bounded=name == "tails"):
                try:
                    with ending_by(deadline):
                        result, own = first_proved(model, proposals(setting), deadline, told)
                except (NoProof, NotCovered, NoClosedForm) as error:
                    missing[name] = str(error)
                    continue
                missing.pop(name, None)
                certificates.extend(each for each in own if each not in certificates)
                return result
        except (OutOfTime, DeadlinePassed):
            missing[name] = f"{missing.get(name, '')} The time ran out. Give more.".strip()
        return None

    tell("deriving the drift and its fixed points")
    try:
        flow = survey(model)
        flow.require_no_trap(level)
    except (NoProof, NotCovered, NoClosedForm) as error:
        return Found(None, {"mean": str(error)})
    aim = level or flow.level
    mean = attempt("mean", lambda setting: mean_times(flow, setting, aim, wish.radius))
    if mean is None:
        return Found(None, missing)
    least = attempt("lower", lambda setting: lower_bounds(flow, setting, aim)) if lower else None
    steps = attempt("tails", lambda setting: tails(flow, setting, wish))
    return Found(Theorem(model, mean, steps, least, tuple(certificates)), missing)


def _settings(flow: Survey, dimension: int, *, bounded: bool) -> Iterator[Setting]:
    """For a small d, the tails of a slow escape are proved for that d alone."""
    found = []
    for least in dict.fromkeys([min(dimension, LEAST_D), min(dimension, 10**9)]):
        ends = [None, least] if bounded and flow.escapes and least < LEAST_D else [None]
        for most in ends[-1:] if least < 100 else ends:
            for lean in (True, False):
                if (setting := flow.setting(least, most, lean=lean)) not in found:
                    found.append(setting)
                    yield setting
