"""What every statement has, and the statements that need no engine."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ..errors import InputError
from ..exposition import Exposition
from ..formula import Expr, Relation, latex_text
from ..formula.parse import Parser
from ..outcome import Outcome
from .evidence import Context, Evidence, Strength, Table, combined
from .fields import Parsed
from .notation import Name, Printer


class Statement(ABC):
    """A frozen dataclass from which a claim's text, its check and its mutants all come."""

    language: ClassVar[type[Parser]] = Parser  #: in which the text of a mutant is read

    @abstractmethod
    def latex(self) -> str:
        r"""The statement for maths mode, its lines separated by `\\`."""

    @abstractmethod
    def text(self) -> str:
        """The statement for a terminal."""

    @abstractmethod
    def scope(self) -> str:
        """In plain text, how far a check of it reaches: every d, a region, or listed points."""

    @abstractmethod
    def check(self, context: Context) -> Evidence: ...

    def exposition(self) -> Exposition | None:
        """Its setting and its written proof, if it has them."""
        return None

    def _repr_latex_(self) -> str:
        return rf"$$\begin{{gathered}}{self.latex()}\end{{gathered}}$$"


@dataclass(frozen=True, kw_only=True)
class Written(Statement, Parsed):
    """A statement whose text and LaTeX are written by one method."""

    names: Sequence[Name] = ()

    @abstractmethod
    def lines(self, show: Printer) -> list[str]: ...

    def text(self) -> str:
        show = Printer(self.names, typeset=False)
        return show.lines(*self.lines(show))

    def latex(self) -> str:
        show = Printer(self.names, typeset=True)
        return show.lines(*self.lines(show))

    def plain(self, item: Expr | Relation) -> str:
        """One formula as text, with the statement's names."""
        return Printer(self.names, typeset=False)(item)


@dataclass(frozen=True)
class All(Statement):
    """Several statements together. The whole is as strong as its weakest part."""

    parts: list[Statement]

    def latex(self) -> str:
        return r" \\ ".join(part.latex() for part in self.parts)

    def text(self) -> str:
        return "\n".join(part.text() for part in self.parts)

    def scope(self) -> str:
        return "; ".join(dict.fromkeys(part.scope() for part in self.parts))

    def check(self, context: Context) -> Evidence:
        if not self.parts:
            raise InputError("The statement has no parts. Give at least one.")
        found = []
        for i, part in enumerate(self.parts):
            share = context.false_alarm / len(self.parts)
            found.append(part.check(replace(context, key=f"{context.key}/{i}", false_alarm=share)))
            if found[-1].outcome == Outcome.REFUTED:
                return replace(found[-1], summary=f"Part {i + 1}: {found[-1].summary}")
        strengths = [evidence.strength for evidence in found if evidence.strength]
        tables = [evidence.table for evidence in found if evidence.table]
        rows = [row for table in tables if table.columns == tables[0].columns for row in table.rows]
        return Evidence(
            combined([evidence.outcome for evidence in found]),
            max(strengths, key=list(Strength).index, default=None),
            " ".join(dict.fromkeys(evidence.summary for evidence in found)),
            table=Table(tables[0].columns, rows) if tables else None,
            plot=next((evidence.plot for evidence in found if evidence.plot), None),
            certificates=[item for evidence in found for item in evidence.certificates],
        )


@dataclass(frozen=True)
class Unchecked(Statement):
    """A result that no machine checks here, in words, with the reason.

    `cited` marks a standard or published result that an argument on paper relies on.
    """

    words: str
    reason: str
    cited: bool = False

    def latex(self) -> str:
        from textwrap import wrap

        return r" \\ ".join(map(latex_text, wrap(self.words, 70)))

    def text(self) -> str:
        return self.words

    def scope(self) -> str:
        return "not checked by machine"

    def check(self, context: Context) -> Evidence:
        return Evidence(Outcome.UNCHECKED, Strength.CITED if self.cited else None, self.reason)
