"""The verdicts that a reader meets: their order, their meaning, and how firm a claim is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from ..claims.running.record import Result, Run


@dataclass(frozen=True)
class Legend:
    name: str
    plural: str
    meaning: str
    colour: str  #: in a terminal


#: From the strongest support to none. Any other verdict is a failure.
VERDICTS = {
    verdict.name: verdict
    for verdict in (
        Legend(
            "proved",
            "proved",
            "by exact algebra or a checked certificate, within its scope",
            "green",
        ),
        Legend(
            "simulated",
            "simulated",
            "within a tolerance at listed points, by a confidence bound",
            "blue",
        ),
        Legend(
            "tested", "tested", "on generated or listed cases; no counterexample was found", "cyan"
        ),
        Legend(
            "on paper",
            "on paper",
            "a standard result that is cited, and not checked here",
            "yellow",
        ),
        Legend("unchecked", "unchecked", "no check exists; the reason is given", "yellow"),
        Legend(
            "erratum",
            "errata",
            "a printed statement that is refuted, beside its correction",
            "magenta",
        ),
    )
}
_LADDER = ["proved", "on paper", "simulated", "tested", "unchecked", "not run"]


def tally(run: Run) -> list[tuple[str, str, int]]:
    """Each verdict that occurs, the word for that many, and how many."""
    return counted(claim.verdict for claim in run.claims)


def counted(verdicts: Iterable[str]) -> list[tuple[str, str, int]]:
    """The same for any verdicts. Failures come first.

    >>> counted(["erratum", "proved", "erratum"])
    [('proved', 'proved', 1), ('erratum', 'errata', 2)]
    """
    counts = Counter(verdicts)
    order = [*sorted(counts.keys() - VERDICTS), *(name for name in VERDICTS if name in counts)]
    return [
        (v, VERDICTS[v].plural if v in VERDICTS and counts[v] > 1 else v, counts[v]) for v in order
    ]


def only_at_cases(claim: Result) -> bool:
    """Whether it is proved, but at listed cases and not on a region."""
    return claim.proved and "only at " in claim.brief_scope


def weakest(verdicts: Iterable[str]) -> str:
    """A failure is weaker than any other verdict.

    >>> weakest(["proved", "tested", "simulated"]), weakest(["not run", "refuted"])
    ('tested', 'refuted')
    """
    return max(verdicts, key=lambda v: _LADDER.index(v) if v in _LADDER else len(_LADDER))


def footing(run: Run, claim: Result) -> tuple[str, list[str]]:
    """The weakest verdict among a claim and all that it rests on, and the ids that have it.

    A step argued on paper counts as "on paper". A claim that the run left out is "not run".
    """
    results = {each.id: each for each in run.claims}

    def standing(id: str) -> str:
        if id not in results:
            return "not run"
        found = results[id]
        return "on paper" if found.verdict == "proved" and found.on_paper else found.verdict

    standings = {id: standing(id) for id in (claim.id, *run.ancestors(claim.id))}
    least = weakest(standings.values())
    return least, [id for id, each in standings.items() if each == least]


def is_hollow(run: Run, claim: Result) -> bool:
    """Whether it or an ancestor needs a step on paper, or it rests on something weaker."""
    ids = {claim.id, *run.ancestors(claim.id)}
    has_step = any(each.on_paper for each in run.claims if each.id in ids)
    return has_step or footing(run, claim)[0] != claim.verdict
