"""Exact linear programming for small problems, which an import of SciPy would outlast by far."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from flint import fmpq

from ...budget import Budget

Vector = Mapping[Any, fmpq]
_ENTRIES_PER_BOX = 200


def combination(
    columns: Sequence[Vector], target: Vector, budget: Budget
) -> dict[int, fmpq] | None:
    """Positive weights for some columns that add up to the target, if there are any.

    This is the first phase of the simplex method, with Bland's rule, on sparse rows.
    """
    last = len(columns)
    by_key: dict[Hashable, dict[int, fmpq]] = {}
    for j, column in enumerate([*columns, target]):
        for key, entry in column.items():
            by_key.setdefault(key, {})[j] = -entry if target.get(key, 0) < 0 else entry
    rows = list(by_key.values())
    basis = list(range(-len(rows), 0))  # A negative number stands for an artificial column.
    excess: dict[int, fmpq] = {}  # the sum of the artificial rows
    for row in rows:
        _subtract(excess, fmpq(-1), row)

    while last in excess:
        entering = min((j for j, gain in excess.items() if gain > 0 and j != last), default=None)
        if entering is None:
            return None
        _, _, leaving = min(
            (row.get(last, 0) / row[entering], basis[i], i)
            for i, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        pivot = {j: entry / rows[leaving][entering] for j, entry in rows[leaving].items()}
        touched = [row for row in (*rows, excess) if entering in row]
        budget.spend(len(touched) * len(pivot) // _ENTRIES_PER_BOX)
        for row in touched:
            _subtract(row, row[entering], pivot)
        rows[leaving], basis[leaving] = pivot, entering
    return {j: row[last] for j, row in zip(basis, rows, strict=True) if last in row}


def _subtract(row: dict[int, fmpq], times: fmpq, other: Mapping[int, fmpq]) -> None:
    for j, entry in other.items():
        row[j] = row.get(j, 0) - times * entry
        if not row[j]:
            del row[j]
