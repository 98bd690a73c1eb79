"""What is not proved. Each claim that is not proved outright is in exactly one group."""

from collections import defaultdict

from ..claims.running.record import Result, Run
from .verdicts import VERDICTS, is_hollow, only_at_cases

_GROUPS = {
    "failed": "Did not come out as expected",
    "unchecked": "Not checked at all",
    "on paper": "Cited, and not checked here",
    "tested": "Only tested",
    "simulated": "Only simulated",
    "erratum": "Refuted as printed",
    "step": "Proved but for a step that is argued on paper (†)",
    "cases": "Proved only at listed cases",
    "footing": "Proved, but resting on something weaker",
}


def gaps(run: Run) -> dict[str, list[Result]]:
    """The claims by the heading of their group, from the largest gap to the smallest."""
    found = defaultdict(list)
    for claim in run.claims:
        found[_group(run, claim)].append(claim)
    return {heading: found[key] for key, heading in _GROUPS.items() if key in found}


def _group(run: Run, claim: Result) -> str | None:
    if claim.verdict != "proved":
        return claim.verdict if claim.verdict in VERDICTS else "failed"
    if claim.on_paper:
        return "step"
    if only_at_cases(claim):
        return "cases"
    return "footing" if is_hollow(run, claim) else None
