"""One line of a derivation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """A sentence, and the mathematics that it leads to, as plain text and as LaTeX."""

    words: str
    text: str = ""
    latex: str = ""

    def _repr_markdown_(self) -> str:
        return (
            f"{self.words}\n\n$$\\begin{{gathered}}{self.latex}\\end{{gathered}}$$"
            if self.latex
            else self.words
        )
