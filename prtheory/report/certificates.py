"""What each certificate of a claim proves, read from the certificate itself."""

from dataclasses import dataclass
from typing import Any

from ..calculus.kernel.checker import FORMAT as LEMMA
from ..calculus.kernel.lemma import Lemma, box_from_data
from ..certify.kernel.goal import Invalid
from ..certify.kernel.problem import describe_region
from ..claims.evidence import CERTIFICATE_COLUMNS
from ..claims.running.record import Result
from ..errors import InputError
from .folder import certificates_of


@dataclass(frozen=True)
class Labelled:
    number: int
    file: str
    label: str  #: what it is for, where the claim says
    claims: list[str]  #: each a formula
    region: str
    steps: int


def has_labels(claim: Result) -> bool:
    """Whether the table of its evidence is a list of its certificates."""
    table, count = claim.evidence.table, len(claim.evidence.certificates)
    return bool(table and list(table.columns) == CERTIFICATE_COLUMNS and len(table.rows) == count)


def labelled(claim: Result) -> list[Labelled]:
    certificates, table = claim.evidence.certificates, claim.evidence.table
    files = certificates_of(claim.id, len(certificates))
    labels = [row[1] for row in table.rows] if table and has_labels(claim) else [""] * len(files)
    return [
        Labelled(i, file, label, *_statement(certificate), len(certificate["proof"]))
        for i, (file, label, certificate) in enumerate(
            zip(files, labels, certificates, strict=True), 1
        )
    ]


def _statement(certificate: dict[str, Any]) -> tuple[list[str], str]:
    """Its inequalities, and where they hold."""
    try:
        if certificate["format"] == LEMMA:
            lemma = Lemma.from_data(certificate["lemma"])
            return list(map(str, lemma.claims)), lemma.setting()
        problem = certificate["problem"]
        box = describe_region(box_from_data(problem["on"]))
        region = ", ".join(filter(None, [box, *problem["given"]]))
        return problem["inequalities"], f"for {region}" if region else "between constants"
    except (InputError, Invalid, KeyError, TypeError, ValueError):
        return [], "in a form that this release cannot read"
