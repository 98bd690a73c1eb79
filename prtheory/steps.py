"""One line of a derivation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """A sentence, and the mathematics that it leads to, as plain text and as LaTeX."""

    words: str
    text: str = ""
    latex: str = ""

    def _repr_markdown_(self) -> str:
        words = self.words.replace("*", r"\*")
        typeset = f"\n\n$$\\begin{{gathered}}{self.latex}\\end{{gathered}}$$"
        return words + typeset * bool(self.latex)
