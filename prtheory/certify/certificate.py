"""Certificates as files, and checking them again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import check_output, write
from ..formula import Relation
from ..formula.logic import Compound
from ..marks import CERTIFICATE
from .exclusive import exclusive
from .kernel.checker import FORMAT, check
from .kernel.goal import Fact, Invalid, conditions
from .kernel.problem import Problem

Certificate = dict[str, Any]
SEVERAL = (
    "prtheory-certificates/1"  #: the format of a file with a certificate for each of some cases
)
MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Recheck:
    valid: bool
    claim: str | None  #: what was proved; None unless the certificate is valid
    reason: str

    def __bool__(self) -> bool:
        return self.valid


@exclusive
def recheck(source: Mapping[str, Any] | str | Path, problem: Problem | None = None) -> Recheck:
    """Check a certificate, or its file. With `problem`, it must also be a certificate of that.

    >>> from prtheory.certify import prove
    >>> prove("x*(1 - x) <= 1/4", on={"x": (0, 1)}).save("parabola.json")
    >>> checked = recheck("parabola.json")
    >>> checked.valid, checked.claim
    (True, 'x*(1 - x) <= 1/4 for 0 <= x <= 1')
    """
    try:
        content = source if isinstance(source, Mapping) else load_certificate(source)
        proved = [check(certificate) for certificate in _certificates(content)]
    except Invalid as error:
        return Recheck(False, None, f"The certificate is rejected: {error}.")
    claim = "; ".join(map(str, proved))
    if problem and _parts(problem) not in map(_parts, proved):
        return Recheck(False, None, f"The certificate is for another claim: {claim}.")
    return Recheck(True, claim, "The checker accepts every step.")


def _certificates(content: Mapping[str, Any]) -> Sequence[Mapping[str, Any]]:
    if content.get("format") != SEVERAL:
        return [content]
    several = content.get("certificates")
    if not isinstance(several, list) or not several:
        raise Invalid("it holds no list of certificates")
    return several


def _parts(problem: Problem) -> tuple[set[Any], ...]:
    """What a problem says, whatever the order of its parts and the direction of its signs."""
    cases = set(map(frozenset, problem.cases))
    return set(map(_meaning, problem.inequalities)), set(problem.box), cases


def _meaning(claim: Relation) -> Any:
    """Where a part may be undefined, the order of `and` and `or` says where it need not be."""
    if not isinstance(claim, Compound):
        return Fact.of(claim)
    parts = tuple(map(_meaning, claim.parts))
    is_ordered = claim.word != "=" and conditions(claim.margin)
    return claim.word, parts if is_ordered else frozenset(parts)


def load_certificate(path: str | Path) -> Certificate:
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is past the limit of {MAX_BYTES // 10**6} MB for a certificate."
            )
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    try:
        certificate = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"it is not valid JSON ({error})") from None
    if not isinstance(certificate, dict) or "format" not in certificate:
        raise Invalid(f"it does not say that its format is {FORMAT}")
    return certificate


def check_certificate_path(path: str | Path) -> None:
    """Refuse a path that `save_certificates` would refuse. Call it before the work."""
    check_output(path, CERTIFICATE)


def save_certificates(certificates: Sequence[Mapping[str, Any]], path: str | Path) -> None:
    """One certificate as it is, or several in one file."""
    text = ",".join(map(certificate_text, certificates))
    if len(certificates) > 1:
        text = f'{{"format": "{SEVERAL}", "certificates": [\n{text}]}}\n'
    write(path, text, CERTIFICATE)


def certificate_text(certificate: Mapping[str, Any]) -> str:
    """JSON with the problem first, and one step on each line."""
    head = json.dumps({key: part for key, part in certificate.items() if key != "proof"}, indent=1)
    steps = ",\n".join(json.dumps(step, separators=(",", ":")) for step in certificate["proof"])
    return f'{head[:-2]},\n "proof": [\n{steps}\n]}}\n'
