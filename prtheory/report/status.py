"""The status of a result that several claims state between them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..claims.numbered import Numbered, has_outside_source, numbered
from ..claims.running.record import Run
from .verdicts import VERDICTS, is_hollow, only_at_cases, weakest


@dataclass(frozen=True)
class Status:
    word: str
    verdict: str  #: whose colour it takes
    on_paper: bool = False
    hollow: bool = False


def numbered_results(run: Run) -> list[Numbered]:
    """Where the record does not list them, they are read off its claims."""
    return numbered(run.claims, {}) if run.numbered is None else run.numbered


def has_source(run: Run) -> bool:
    """Whether the suite checks someone else's results, whichever of its claims were run."""
    return has_outside_source(run.claims) or any(each.ours for each in numbered_results(run))


def ours_beside(run: Run, id: str) -> list[str]:
    """Our own claims that bear on a numbered result which this claim states."""
    stated = (each for each in numbered_results(run) if id in each.claims)
    return list(dict.fromkeys(other for each in stated for other in each.ours))


def status_of(run: Run, ids: Sequence[str]) -> Status:
    """It is "proved" only if every one of the claims is. An erratum gives way to its correction."""
    known = {claim.id: claim for claim in run.claims}
    if not ids:
        return Status("unchecked", "unchecked")
    claims = [known[id] for id in ids if id in known and known[id].verdict != "erratum"]
    verdicts = [claim.verdict for claim in claims]
    if failures := [verdict for verdict in verdicts if verdict not in VERDICTS]:
        return Status(failures[0], failures[0])
    if known.keys().isdisjoint(ids):
        return Status("not run", "not run")
    may_lack_claims = run.numbered is None and (run.patterns or run.left_out)
    if may_lack_claims or not known.keys() >= set(ids):
        return Status("partly run", "not run", hollow=True)
    if not claims:
        return Status("erratum", "erratum")
    word = least = weakest(verdicts)
    if least != "proved" and "proved" in verdicts:
        word = "partly proved"
    elif least == "proved" and any(map(only_at_cases, claims)):
        word = "proved at cases"
    elif least == "proved" and len(claims) < len(ids):
        word = "corrected"
    hollow = word != least or any(is_hollow(run, claim) for claim in claims)
    return Status(word, least, any(claim.on_paper for claim in claims), hollow)
