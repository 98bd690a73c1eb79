"""The ways in which a derivation can fail. Each message says why."""

from ..errors import InputError
from ..formula import Expr


class NoClosedForm(InputError):
    """The engine cannot integrate this formula."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"No closed form was found: {reason}.")


class TooLarge(NoClosedForm):
    """There may be a closed form, but it is past the engine's budget."""


class Unconfirmed(NoClosedForm):
    """A closed form was proposed, but the checker did not confirm what it rests on."""


class Vanishes(Unconfirmed):
    """A coefficient is 0 at the value of the parameters from which the kinks were to be placed."""

    def __init__(self, coefficient: Expr) -> None:
        super().__init__(f"the kinks are different where {coefficient} = 0")
        self.coefficient = coefficient


class Mismatch(InputError):
    """A closed form disagrees with quadrature, so it is not shown."""


class DoesNotExist(InputError):
    """An expectation diverges, or its integrand is undefined, or quadrature cannot resolve it."""


class NeedsDimension(InputError):
    """A value depends on d, which was not given."""
