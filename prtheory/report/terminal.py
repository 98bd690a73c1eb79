"""A run, or one of its claims, for a terminal. Everyone's words are printed as plain text."""

from itertools import groupby
from textwrap import indent

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..claims.record import Result, Run
from .verdicts import VERDICTS, tally


def _verdict(claim: Result) -> Text:
    known = VERDICTS.get(claim.verdict)
    return Text(claim.verdict + "†" * bool(claim.on_paper), known.colour if known else "bold red")


def overview(run: Run) -> RenderableType:
    """A table for each section, whatever went wrong, and the totals."""
    parts: list[RenderableType] = [
        Text(run.suite, "bold"),
        Text("Verdict, id, mutants refuted and title of each claim.", "dim"),
    ]
    id_width = max(len(claim.id) for claim in run.claims)
    for section, claims in groupby(run.claims, lambda claim: claim.section):
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(min_width=10, no_wrap=True)
        table.add_column(min_width=id_width, no_wrap=True)
        table.add_column(min_width=3, no_wrap=True)
        table.add_column(overflow="fold")
        for claim in claims:
            mutants = (
                f"{claim.mutants.refuted}/{claim.mutants.tried}" if claim.mutants.tried else ""
            )
            table.add_row(_verdict(claim), Text(claim.id), mutants, Text(claim.title, "dim"))
        parts += [Text(f"\n{section}", "bold"), table]
    for claim in run.claims:
        if claim.outcome != claim.expected:
            found = f"{claim.outcome}. {claim.evidence.summary}{_at(claim.evidence.witness)}"
            parts.append(Text(f"\n{claim.id}: {found}", "red"))
        parts += [
            Text(f"\n{claim.id}: the mutant `{m.description}` survived. {m.summary}", "red")
            for m in claim.mutants.results
            if m.outcome != "refuted"
        ]
    return Group(*parts, Text(), totals(run))


def totals(run: Run) -> Text:
    counts = ", ".join(f"{count} {word}" for _, word, count in tally(run))
    tried = sum(claim.mutants.tried for claim in run.claims)
    refuted = sum(claim.mutants.refuted for claim in run.claims)
    unexpected = sum(not claim.as_expected for claim in run.claims)
    return Text.assemble(
        f"{len(run.claims)} claim{'s' * (len(run.claims) > 1)}: {counts}.\n",
        "† needs a step argued on paper; `prtheory show ID` gives it.\n"
        * any(c.on_paper for c in run.claims),
        f"Left out at this effort: {', '.join(run.left_out)}.\n" * bool(run.left_out),
        f"{refuted} of {tried} mutants refuted. Effort {run.effort}, seed {run.seed}.\n",
        ("Every check came out as expected.", "bold green")
        if run.ok
        else (f"{unexpected} did not come out as expected.", "bold red"),
    )


def _at(witness: dict[str, str]) -> str:
    return f" Witness: {', '.join(f'{k} = {v}' for k, v in witness.items())}." if witness else ""


def details(claim: Result, rests_on: dict[str, str]) -> RenderableType:
    """One claim in full. `rests_on` gives the title of each claim that it uses."""
    parts: list[RenderableType] = [
        Text(f"{claim.id}: {claim.title}", "bold"),
        Text(
            ", ".join(
                filter(None, [claim.source, claim.provenance, "asymptotic" * claim.asymptotic])
            )
        ),
    ]

    def block(heading: str, *items: RenderableType) -> None:
        shown = [Text(item) if isinstance(item, str) else item for item in items if item]
        if shown:
            parts.extend(
                [Text(f"\n{heading}", "bold"), Padding(Group(*shown), (0, 0, 0, 2), expand=False)]
            )

    block("Statement", claim.statement, f"Scope: {claim.scope}")
    block("Constants", *(f"{c.name} = {c.value}" for c in claim.constants))
    block("Note", claim.note, f"Corrected by {claim.corrected_by}." if claim.corrected_by else "")
    block(
        "Derivation",
        *(f"{step.words}\n{indent(step.text, '    ')}".rstrip() for step in claim.derivation),
    )
    block("Argued on paper", claim.on_paper)
    evidence = claim.evidence
    table: RenderableType = ""
    if evidence.table:
        table = Table(box=box.SIMPLE_HEAD)
        for column in evidence.table.columns:
            table.add_column(Text(column), overflow="fold")
        for row in evidence.table.rows:
            table.add_row(*map(Text, row))
    strength = f" ({claim.strength})" if claim.strength else ""
    block("Evidence", _verdict(claim) + strength, evidence.summary + _at(evidence.witness), table)
    block(
        "Mutants",
        *(f"{m.outcome}: {m.description}.{_at(m.witness)}" for m in claim.mutants.results),
    )
    block("Rests on", *(f"{id}: {title}" for id, title in rests_on.items()))
    return Group(*parts)
