"""A table of evidence: its cells, and whether it fits a page as columns."""

import re
from itertools import zip_longest

from markupsafe import Markup

from ..claims.evidence import Table
from .prose import prose
from .typeset import breakable

_FORMULA = re.compile(r"[*^_]|[<>]=|[a-z]\(")
#: In letters: the width of a phone, of a small desktop, and of one piece of a formula.
_PHONE, _DESKTOP, _PIECE = 36, 85, 28


def cell(text: str) -> Markup:
    """Numbers stay as they were recorded.

    >>> print(cell("[1e-06, 0.50]"))
    [1e-06, 0.50]
    """
    return prose(text) if _FORMULA.search(text) else breakable(text)


def stacking(table: Table) -> str:
    """The style that puts a row's cells below each other wherever the columns would not fit.

    >>> stacking(Table(["d"], [["100"]])), stacking(Table(["d"] * 9, [["100"] * 9]))
    ('', 'stacked-if-narrow')
    """
    columns = zip_longest(table.columns, *table.rows, fillvalue="")
    across = sum(3 + max(map(_least_width, column)) for column in columns)
    return "stacked" if across > _DESKTOP else "stacked-if-narrow" if across > _PHONE else ""


def _least_width(text: str) -> int:
    longest_word = max(map(len, text.split()), default=0)
    return max(longest_word, min(len(text), _PIECE) if _FORMULA.search(text) else 0)
