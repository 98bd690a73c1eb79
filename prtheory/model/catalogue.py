"""The models that have names."""

from difflib import get_close_matches

from ..errors import InputError

#: The gradient of each.
CATALOGUE = {
    "amplitude": "p - sign(p)*abs(y)",
    "noisy-amplitude": "p - sign(p)*(abs(y) + sigma*z)",
    "intensity": "(p^2 - y^2)*p",
    "robust": "2*p*sign(p^2 - y^2)",
    "linear": "p - y",
    "relu": "(max(p, 0) - max(y, 0))*(1 + sign(p))/2",
    "erf": "(erf(p/sqrt(2)) - erf(y/sqrt(2)))*sqrt(2/pi)*exp(-p^2/2)",
    "he3": "((p^3 - 3*p) - (y^3 - 3*y))*(3*p^2 - 3)",
}
#: Those that are written otherwise for a complex signal.
_COMPLEX = {
    "intensity": "(abs(p)^2 - abs(y)^2)*p",
    "robust": "2*p*sign(abs(p)^2 - abs(y)^2)",
}


def look_up(name: str, *, complex: bool) -> tuple[str, str]:
    """The name as the catalogue spells it, and the gradient."""
    key = "-".join(name.lower().replace("_", " ").split())
    if key not in CATALOGUE:
        near = "".join(f" Did you mean {m}?" for m in get_close_matches(key, CATALOGUE, n=1))
        raise InputError(
            f"There is no model `{name}`.{near} Choose one of {', '.join(CATALOGUE)}, "
            "or give your own gradient or loss."
        )
    return key, _COMPLEX[key] if complex and key in _COMPLEX else CATALOGUE[key]
