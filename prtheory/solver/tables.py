"""A table of numbers, from CSV or TSV as people and spreadsheets save it.

What has two readings is refused. What is left out, such as a header, is noted.
"""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, repeat
from pathlib import Path

import numpy as np

from ..errors import InputError
from .cells import NUMBER, REAL, VALUE, Line, complex_number, is_count, read_lines
from .inputs import check_size
from .solution import Array

_REALS = re.compile(rf"{REAL.pattern}(?:;{REAL.pattern})*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?\d{1,3}(?:[.,'’\s]\d{3})+(?:[.,]\d+)?")
_SPOILT = re.compile(r"(?:\S+ )?\D?\d+[.,．]\d+(?:\D| \S+)?")  # Such as `about 0.5`.
_INDEX = re.compile(
    r"#|i|k|n|no\.?|nr\.?|id|idx|index|row|obs|sample|measurement|unnamed: 0", re.IGNORECASE
)


@dataclass
class Table:
    values: Array
    names: list[str]  #: of the columns, if there is a header
    notes: list[str] = field(default_factory=list)


def read_table(path: Path, *, one_column: bool | None = None, rows: int | None = None) -> Table:
    """The numbers in the file. What is expected, one column or so many rows, settles doubts."""
    separator, lines = read_lines(path, one_column)
    above, first, lines = _past_header(path, lines)
    body = _Body(path, separator, first)
    for line in lines:
        if not line.is_comment():
            body.add(line)
    body.check_marks()

    table = Table(body.values(), _names(path, above, body))
    if above:
        table.notes.append(f"{path}: the data begin on line {first.number}.")
    elif body.starts_with_column_numbers(rows):
        table.values, body.labels = table.values[1:], body.labels[1:]
        table.notes.append(f"{path}: line {first.number} numbers the columns, and is left out.")

    if _first_column_is_index(path, table, body, bool(one_column)):
        table.values, table.names = table.values[:, 1:], table.names[1:]
        table.notes.append(f"{path}: the first column labels the rows, and is left out.")
    elif body.width > 1 and len(body.labels) > 4 and is_count(body.labels):
        table.notes.append(f"{path}: the first column is read as data. If not, head it `index`.")
    return table


def _past_header(path: Path, lines: Iterator[Line]) -> tuple[list[Line], Line, Iterator[Line]]:
    """The lines above the data, the first line of data, and all lines from that one on."""
    above: list[Line] = []
    line = next(lines, None)
    while line:
        below = next(lines, None)
        if line.is_data() and not (below and _is_above(line, below)):
            return above, line, chain([line, below] if below else [line], lines)
        above.append(line)
        line = below
    raise InputError(
        f"{path} holds no row of numbers. Give one measurement on each line, with commas, "
        "semicolons or tabs between the columns."
    )


def _is_above(line: Line, below: Line) -> bool:
    """Whether a line with numbers is a title, such as `Run,3`, or numbers the columns."""
    corner, *others = line.cells
    numbers = [cell for cell in line.cells if VALUE.fullmatch(cell)]
    has_name = any(cell and not VALUE.fullmatch(cell) for cell in others)
    if has_name and numbers[0] == "0" and is_count(numbers):  # As pandas writes `0,1,2,b`.
        return True
    if not corner:
        return bool(below.cells[0]) and is_count(others)
    if VALUE.fullmatch(corner):
        return False
    if is_count(others) and len(others) > 2:
        return True
    return not below.is_data() or len(line.cells) < len(below.cells)


def _names(path: Path, above: list[Line], body: "_Body") -> list[str]:
    """The names of the columns, from among titles, the header and a line of units."""
    if not above:
        return []
    last = above[-1]
    if body.width == 1 and _SPOILT.fullmatch(last.cells[0]) and not last.is_comment():
        raise InputError(
            f"{path}, line {last.number}: {last.cells[0]!r} is not a number. Mend it, or "
            "leave out the line if it is a title."
        )
    for line in above:
        if len(line.cells) == body.margin + body.width:
            return [cell.removeprefix("# ") for cell in line.cells[body.margin :]]
    names = last.cells[body.margin :]
    if len(names) > body.width > 1 and not last.is_comment():
        raise InputError(
            f"{path}, line {last.number}: the column {names[-1][:40]!r} has no values. Fill them "
            "in, or leave out its name."
        )
    if names and len(names) == body.width - 1 and is_count(body.labels) and body.width > 2:
        return ["", *names]  # R writes no name over the numbers of the rows.
    return []


class _Body:
    """The lines of data. The first cell of each is kept as text too, as it may be a label."""

    def __init__(self, path: Path, separator: str, first: Line) -> None:
        self.path, self.separator, self.first = path, separator, first
        self.margin = next(i for i, cell in enumerate(first.cells) if cell)  # Empty columns.
        self.width = len(first.cells) - self.margin
        self.labelled = self.width > 1 and not VALUE.fullmatch(first.cells[self.margin])
        self.labels = list[str]()
        # The imaginary parts go as far as the last line that had a complex number.
        self._real, self._imaginary = array("d"), array("d")
        self._marks: dict[str, tuple[Line, str]] = {}  # The first cell with each decimal mark.
        self._padded: tuple[Line, str] | None = None  # The first cell such as 05.
        self._only_thousands, self._whole = True, 0

    def add(self, line: Line) -> None:
        cells = line.cells[self.margin :]
        if len(cells) != self.width or any(line.cells[: self.margin]):
            self._refuse_shape(line)
        self.labels.append(cells[0])
        if self.labelled:
            cells[0] = "0"
        text = ";".join(cells)
        if _REALS.fullmatch(text) and text.count(";") < self.width:
            self._real.extend(map(float, text.replace(",", ".").split(";")))
        elif all(map(NUMBER.fullmatch, cells)):
            numbers = [complex_number(cell) for cell in cells]
            self._imaginary.extend(repeat(0.0, len(self._real) - len(self._imaginary)))
            self._real.extend(number.real for number in numbers)
            self._imaginary.extend(number.imag for number in numbers)
        else:
            self._refuse_cell(line, next(cell for cell in cells if not NUMBER.fullmatch(cell)))
        self._note_marks(line, cells, text)
        check_size(str(self.path), len(self._real))

    def values(self) -> Array:
        """The matrix, which is complex if any cell was written so."""
        values: Array = np.frombuffer(self._real)
        if self._imaginary:
            values = values.astype(complex)
            values.imag[: len(self._imaginary)] = self._imaginary
        return values.reshape(len(self.labels), -1)

    def _note_marks(self, line: Line, cells: list[str], text: str) -> None:
        for mark in ".,":
            if mark in text and mark not in self._marks:
                self._marks[mark] = line, next(cell for cell in cells if mark in cell)
        if self._only_thousands:
            marked = [cell for cell in cells if "." in cell or "," in cell]
            self._only_thousands = all(map(_THOUSANDS.fullmatch, marked))
        if not self._marks and not self._padded and (found := re.search(r";(0\d+)", text)):
            self._padded = line, found[1]
        self._whole += len(cells) - text.count(".") - text.count(",")

    def check_marks(self) -> None:
        """Refuse a file in which a comma or a point may be something other than a decimal mark."""
        if len(self._marks) == 2:
            line, cell = list(self._marks.values())[1]
            raise self._error(
                line,
                f"`{cell}` and earlier cells mix commas and points. Use one decimal mark, and no "
                "thousands separators.",
            )
        for mark, (line, cell) in self._marks.items():
            unusual = mark == "," or (self.separator == ";" and self.width > 1)
            if self._only_thousands and unusual:
                raise self._error(
                    line,
                    f"in `{cell}` the mark may part decimals or thousands. Save the numbers with "
                    "more decimals, or with no thousands separators.",
                )
        if self.separator == "," and self._padded and not self._marks:
            line, cell = self._padded
            raise self._error(
                line,
                f"`{cell}` looks like the digits after a decimal comma, but commas part the "
                "columns too. Write decimals with a point, or part the columns with semicolons.",
            )

    def starts_with_column_numbers(self, rows: int | None) -> bool:
        """Whether the first line is 0, 1, 2, … as a header, which is how pandas names columns."""
        cells = self.first.cells[self.margin :]
        if not is_count(cells) or cells == ["1"] or len(self.labels) == 1:
            return False
        if rows is not None:
            return len(self.labels) == rows + 1
        return self.width > 4 or (self.width > 1 and self._whole == self.width)

    def _refuse_shape(self, line: Line) -> None:
        mend = "Fill in what is missing, or leave out the line."
        if self.separator == "," and "." not in self._marks:
            mend += " If the commas are decimal commas, part the columns with semicolons."
        found, wanted = len(line.cells), len(self.first.cells)
        if found == wanted:
            raise self._error(self.first, f"its first cell is empty. {mend}")
        raise self._error(
            line, f"its length is {found}, but that of line {self.first.number} is {wanted}. {mend}"
        )

    def _refuse_cell(self, line: Line, cell: str) -> None:
        if not cell:
            raise self._error(line, "a cell is empty. Fill it in, or leave out the line.")
        if cell in ("i", "j"):
            raise self._error(line, f"`{cell}` alone may be a name. Write the number as 1{cell}.")
        if _GROUPED.fullmatch(cell):
            raise self._error(line, f"`{cell}` has thousands separators. Save it without them.")
        raise self._error(line, f"{cell[:40]!r} is not a number. Mend it, or leave out the line.")

    def _error(self, line: Line, message: str) -> InputError:
        return InputError(f"{self.path}, line {line.number}: {message}")


def _first_column_is_index(path: Path, table: Table, body: _Body, one_column: bool) -> bool:
    if body.labelled:
        if any(map(NUMBER.fullmatch, body.labels)):
            raise InputError(
                f"{path}, line {body.first.number}: {body.labels[0][:40]!r} is not a number. "
                "Mend it, or leave out the line."
            )
        return True
    if body.width == 1 or not all(map(str.isdigit, body.labels)):
        return False
    counts = is_count([str(int(label)) for label in body.labels])
    if table.names and (not table.names[0] or (counts and _INDEX.fullmatch(table.names[0]))):
        return True
    if one_column and body.width == 2 and counts and len(body.labels) > 1:
        return True
    if counts and not table.names and len(body.labels) > 4:
        raise InputError(
            f"{path}: the first column counts {', '.join(body.labels[:3])}, …, so it may number "
            "the rows or be data. Add a header line that calls it `index`, or by another name if "
            "it is data."
        )
    return False
