"""The cells of a CSV file: where they part, and which of them are numbers."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from ..errors import InputError

_SIZE = r"(?:[0-9]+\.?|[0-9]*[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
REAL = re.compile(rf"[-+]?{_SIZE}")
_UNIT = r"(?:[ijIJ]|im)"
_COMPLEX = rf"{REAL.pattern}(?:[-+]| [-+] |\+-)(?:{_SIZE})?{_UNIT}|(?:{REAL.pattern}|[-+]){_UNIT}"
#: Such as `1.5`, Python's `(1+2j)` and `2j`, MATLAB's `1+2i`, and Julia's `1 + 2im`.
NUMBER = re.compile(rf"{REAL.pattern}|{_COMPLEX}|\((?:{_COMPLEX})\)")
#: A cell that was meant as a value, whether or not it is a number.
VALUE = re.compile(
    r"[-+]?(?:[.,]?\d[\d\s.,'’_eEdDij%+*/-]*|nan|inf|n/?a|#.*[!?]|#n/a)"
    rf"|{NUMBER.pattern}|\(?-?(?:nan|inf)[-+]\S+",
    re.I,
)
_LOOK_AHEAD = 200  # The lines from which the separator is told.


def complex_number(cell: str) -> complex:
    """The value of a cell that is a `NUMBER`."""
    text = cell.lower().replace("im", "j").replace("i", "j")
    return complex(text.replace(",", ".").replace(" ", "").replace("+-", "-"))


class Line(NamedTuple):
    number: int
    cells: list[str]

    def is_data(self) -> bool:
        """Whether it holds values. The first cell may be a label."""
        filled = [cell for cell in self.cells if cell]
        values = sum(1 for cell in filled if VALUE.fullmatch(cell))
        return values > 0 and 2 * values >= len(filled) and not self.is_comment()

    def is_comment(self) -> bool:
        first = self.cells[0]
        return first.startswith(("#", "%")) and not VALUE.fullmatch(first)


def read_lines(path: Path, one_column: bool | None) -> tuple[str, Iterator[Line]]:
    """The file's separator, and its lines that are not empty, without empty cells at their ends.

    `one_column` says whether a vector or a matrix is expected, if that is known.
    """
    text = _text(path)
    first = list(islice(text, _LOOK_AHEAD))
    separator = _separator(path, first, one_column)
    return separator, _split(path, chain(first, text), separator)


def _text(path: Path) -> Iterator[str]:
    """Only the numbers matter, so a header may come out garbled."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as text:
        for line in text:
            yield line.replace("−", "-")


def _split(path: Path, text: Iterable[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Line(reader.line_num, cells)
    except csv.Error:
        raise InputError(
            f"{path}, line {reader.line_num}: a cell has no end. Close its quotation mark, or save "
            "the file again as CSV."
        ) from None


def _separator(path: Path, text: list[str], one_column: bool | None) -> str:
    """The separator that gives most lines of one length with numbers, and fewest other cells."""
    if any("\0" in line for line in text):
        raise InputError(f"{path} is not text. Save the sheet as CSV, or the array as .npy.")
    with_digits = [line for line in text if re.search(r"\d", line)]
    sample = with_digits[(len(with_digits) - 1) // 2 :][:20]  # Titles and headers come before it.

    def faults(separator: str) -> tuple[int, int]:
        lines = [line.cells for line in _split(path, sample, separator)]
        width = mode(map(len, reversed(lines))) if lines else 0
        with_numbers = sum(any(map(NUMBER.fullmatch, each)) for each in lines if len(each) == width)
        others = sum(not NUMBER.fullmatch(cell) for cells in lines for cell in cells if cell)
        return -with_numbers, others

    ranks = {separator: faults(separator) for separator in ";\t|, "}
    best = min(ranks, key=ranks.__getitem__)
    if ranks[","] > ranks[best] or not any("," in line for line in sample):
        return best
    if any(best in line for line in sample) or _has_decimal_commas(path, text, one_column):
        return best
    return ","


def _has_decimal_commas(path: Path, text: list[str], one_column: bool | None) -> bool:
    """Whether lines such as `1,5` hold one number each, and not two."""
    pairs = [line.cells for line in _split(path, text, ",") if line.is_data()]
    if any(len(cells) == 1 for cells in pairs):
        return True
    wholes, fractions = [cells[0] for cells in pairs], [cells[1] for cells in pairs]
    if any(re.match(r"0\d", each) for each in fractions) or "-0" in wholes:
        return True
    if one_column is None:
        doubtful = True
    elif one_column:
        doubtful = len(pairs) > 1 and is_count(wholes)
    else:
        doubtful = any(len(each) > 4 for each in fractions)
    if doubtful:
        raise InputError(
            f"{path}: `{wholes[0]},{fractions[0]}` may be two numbers, or one with a decimal "
            "comma. Write decimals with a point, or part the columns with semicolons."
        )
    return bool(one_column)


def is_count(cells: list[str]) -> bool:
    """Whether the cells are 0, 1, 2, … or 1, 2, 3, …"""
    counts = ([str(i) for i in range(first, first + len(cells))] for first in (0, 1))
    return cells in counts
