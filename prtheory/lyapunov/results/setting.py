"""What every result says about its dimensions, its error and the way it was checked."""

from dataclasses import dataclass
from fractions import Fraction

from ...certify.region import as_problem
from ...formula import Expr, Relation, sqrt, variables
from ...model import Model
from ..algebra import NotCovered, above, below, r
from ..charts import Atlas, Region
from ..fall import Margin, error
from ..moments import ALPHA, BETA, UP_TO_FOURTH, Moments, Powers, require_covered
from ..proving import Obligations

#: The norm of the start, the error to reach, and the probability of failure.
r0, epsilon, delta = variables("r0 epsilon delta")


def require(holds: object, need: str) -> None:
    if not holds:
        raise NotCovered(f"The argument needs {need}.")


def constants(title: str, *claims: Relation) -> Obligations:
    return {title: as_problem(list(claims), {})}


@dataclass(frozen=True)
class Setting:
    least_d: int
    most_d: int | None
    signed: bool  #: Ψ is the squared distance to x*, and not to the nearest of its look-alikes
    exact: tuple[Powers, ...]  #: the moments that are taken in closed form
    cuts: tuple[Fraction, Fraction]  #: the radii at which the charts meet

    def __post_init__(self) -> None:
        require(2 <= self.least_d <= (self.most_d or self.least_d), "a range of d from 2 up")
        require(self.most_d != 0 and 0 < self.cuts[0] < self.cuts[1], "two rising cuts")
        require({ALPHA, BETA} <= {*self.exact} <= {*UP_TO_FOURTH}, "closed forms of the drift")
        require(len({*self.exact}) == len(self.exact), "each moment to be listed once")

    @property
    def psi(self) -> Expr:
        return error(self.signed)

    def covers(self, dimension: int) -> bool:
        return self.least_d <= dimension <= (self.most_d or dimension)

    def atlas(self, model: Model, q: Fraction | None = None) -> Atlas:
        """It also checks that all moments of a step exist, as their bounds then do."""
        require_covered(model)
        require(not (self.signed and model.space.complex), "a complex error up to a phase")
        moments = Moments(model, self.least_d, self.exact)
        moments.size(Powers(1, 1))
        return Atlas(moments, q, self.most_d, self.cuts)

    def around_the_signal(self, level: Fraction) -> Region:
        """A box that holds Ψ ≤ level. Both |r − 1| and the sine of the angle are at most √Ψ."""
        require(0 < level < 1, "a level between 0 and 1")
        reach, signs = sqrt(level), (1,) if self.signed else (1, -1)
        return Region((), below(1 - reach), above(1 + reach, 4), below(sqrt(1 - level), 5), signs)


def everywhere(atlas: Atlas, title: str, claim: Relation, region: Region) -> Obligations:
    """For an inequality in the state alone, which may have w in it."""
    return atlas.problems(title, Margin(claim.margin), region)


def ball(radius: Fraction | None, *sides: Relation) -> Region:
    return Region(sides, outer=radius)


OFF_THE_ORIGIN = r > 0
