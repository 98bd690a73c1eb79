"""A run, or one of its claims, for a terminal. Everyone's words are printed as plain text."""

from dataclasses import dataclass
from itertools import groupby
from textwrap import indent

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..claims.running.record import MutantResult, Result, Run
from ..plain import plain
from .verdicts import VERDICTS, tally

_ROOM = 70  # The least width for a title and a scope side by side.


def _text(words: str, style: str = "") -> Text:
    return Text(plain(words), style)


def _line(words: str, style: str = "") -> Text:
    """On one line, so that it cannot pass for a row of its own."""
    return _text(" ".join(plain(words).split()), style)


def _verdict(claim: Result) -> Text:
    known = VERDICTS.get(claim.verdict)
    word = f"{claim.verdict}†" if claim.on_paper else claim.verdict
    return Text(word, known.colour if known else "bold red")


def _mutants(claim: Result) -> str:
    return f"{claim.mutants.refuted}/{claim.mutants.tried}" if claim.mutants.tried else ""


@dataclass(frozen=True)
class _Rows:
    """Claims in columns where there is room, and else with each title below its claim."""

    claims: list[Result]
    id_width: int

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if options.max_width < 20 + self.id_width + _ROOM:
            for claim in self.claims:
                head = [_verdict(claim), _line(claim.id), Text(_mutants(claim))]
                parts = [*filter(None, head), _line(claim.brief_scope, "italic")]
                yield Padding(Text("  ").join(parts), (0, 0, 0, 2))
                yield Padding(_line(claim.title, "dim"), (0, 0, 0, 6))
            return
        table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
        table.add_column(min_width=10, no_wrap=True)
        table.add_column(min_width=self.id_width, no_wrap=True)
        table.add_column(min_width=3, no_wrap=True)
        table.add_column(overflow="fold")
        table.add_column(overflow="fold")
        for claim in self.claims:
            title, scope = _line(claim.title, "dim"), _line(claim.brief_scope, "italic")
            table.add_row(_verdict(claim), _line(claim.id), _mutants(claim), title, scope)
        yield table


def overview(run: Run) -> RenderableType:
    """A table for each section, whatever went wrong, and the totals."""
    parts: list[RenderableType] = [
        _line(run.suite, "bold"),
        Text("Each claim's verdict, id, mutants refuted, title and scope.", "dim"),
        Text("A verdict reaches as far as the scope, whatever the title says.", "dim"),
    ]
    id_width = max((len(claim.id) for claim in run.claims), default=0)
    for section, claims in groupby(run.claims, lambda claim: claim.section):
        parts += [Text(), _line(section, "bold"), _Rows(list(claims), id_width)]
    for claim in run.claims:
        if claim.outcome != claim.expected:
            found = f"{claim.outcome}. {claim.evidence.summary}{_at(claim.evidence.witness)}"
            parts.append(_text(f"\n{claim.id}: {found}", "red"))
            continue
        parts += [
            _text(f"\n{claim.id}: the mutant `{m.description}` {m.fate}. {m.summary}", "red")
            for m in claim.mutants.results
            if m.outcome != "refuted"
        ]
    return Group(*parts, Text(), totals(run))


def totals(run: Run) -> Text:
    counts = ", ".join(f"{count} {word}" for _, word, count in tally(run))
    tried = sum(claim.mutants.tried for claim in run.claims)
    refuted = sum(claim.mutants.refuted for claim in run.claims)
    unexpected = sum(not claim.as_expected for claim in run.claims)
    lines = [f"{len(run.claims)} {'claim' if len(run.claims) == 1 else 'claims'}: {counts}."]
    if any(claim.on_paper for claim in run.claims):
        lines.append("† needs a step argued on paper; `prtheory show ID` gives it.")
    if run.left_out:
        lines.append(f"Left out at this effort: {', '.join(run.left_out)}.")
    lines.append(f"{refuted} of {tried} mutants refuted. Effort {run.effort}, seed {run.seed}.")
    if run.ok:
        last = Text("Every check came out as expected.", "bold green")
    else:
        last = Text(f"{unexpected} did not come out as expected.", "bold red")
    return Text("\n").join([*map(_text, lines), last])


def _at(witness: dict[str, str]) -> str:
    return f" Witness: {', '.join(f'{k} = {v}' for k, v in witness.items())}." if witness else ""


def _mutant(mutant: MutantResult) -> str:
    why = "" if mutant.outcome == "refuted" else f" {mutant.summary}"
    return f"{mutant.outcome}: {mutant.description}.{why}{_at(mutant.witness)}"


def details(claim: Result, rests_on: dict[str, str]) -> RenderableType:
    """One claim in full. `rests_on` gives the title of each claim that it uses."""
    origin = [claim.source, claim.provenance, "asymptotic" if claim.asymptotic else ""]
    parts: list[RenderableType] = [
        _line(f"{claim.id}: {claim.title}", "bold"),
        _line(", ".join(filter(None, origin))),
    ]

    def block(heading: str, *items: RenderableType) -> None:
        shown = [_text(item) if isinstance(item, str) else item for item in items if item]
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
            table.add_column(_text(column), overflow="fold")
        for row in evidence.table.rows:
            table.add_row(*map(_text, row))
    strength = f" ({claim.strength})" if claim.strength else ""
    block("Evidence", _verdict(claim) + strength, evidence.summary + _at(evidence.witness), table)
    block(
        "Mutants",
        *map(_mutant, claim.mutants.results),
    )
    block("Rests on", *(f"{id}: {title}" for id, title in rests_on.items()))
    return Group(*parts)
