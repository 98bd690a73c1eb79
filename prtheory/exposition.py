"""A result written out for a reader: its setting, its statement and its proof."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paragraph:
    text: str
    certificates: list[str] = field(default_factory=list)  #: the labels of those that it needs
    claims: list[str] = field(default_factory=list)  #: the ids of those that check or cite it


@dataclass(frozen=True)
class Passage:
    title: str
    paragraphs: list[Paragraph]


@dataclass(frozen=True)
class Exposition:
    """All its text is Markdown, with formulas between dollar signs."""

    setting: str
    statement: str
    symbols: list[tuple[str, str]]  #: each of the statement's, with its meaning
    proof: list[Passage]
    trusted: list[str]  #: what the proof uses that has no certificate
    coordinates: list[tuple[str, str]]  #: the variables of its certificates, with their meanings
