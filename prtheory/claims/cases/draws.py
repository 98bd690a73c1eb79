"""Formulas of simulated variables, compared exactly.

Intervals of doubles settle nearly all runs. The rest, which hold the ties, are computed exactly,
once for each distinct set of draws.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, cmp_to_key
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...certify.values import value
from ...errors import InputError
from ...formula import Expr, Relation, var
from ...formula.numeric import function_of
from ...formula.rounding import INTERVALS, Ends, around
from ...formula.tree import meant
from ...probability import Bounds, Law
from ...probability.exact import Exact, exact_function, has_value, order

Flags = NDArray[np.bool_]
_MOST_IRRATIONAL = 2000  # distinct values; those of the rarest draws are left open


@dataclass(frozen=True, eq=False)
class Sample:
    """A formula or an event in independent runs, and how often a confidence bound may miss."""

    item: Expr | Relation
    values: Mapping[str, Any]  #: by name: a fraction, `Bounds`, or an array of draws
    miss: float

    @cached_property
    def draws(self) -> NDArray[Any]:
        """For a user's quantity: the value in each run in floating point, with its exact sign."""
        if isinstance(self.item, Relation):
            surely, possibly = self.happens()
            if (surely != possibly).any():
                raise InputError(f"`{self.item}` is too close to call in some runs. Use chance.")
            return surely
        if self.item.op == "var":
            return np.asarray(self.values[self.item.name])
        low, high = self.ends
        found: NDArray[Any] = (low + high) / 2
        loose = high - low > 1e-9 * abs(found)
        exact, which = self.exactly(loose)
        if None not in exact:
            found[loose] = np.array([value(x) for x in exact if x is not None])[which]
        return found

    @property
    def _expr(self) -> Expr:
        return self.item.margin if isinstance(self.item, Relation) else self.item

    @cached_property
    def ends(self) -> Ends:
        """Doubles around the formula's value, or the event's margin, in each run."""
        with np.errstate(all="ignore"):
            point = {name: _ends(x) for name, x in self.values.items()}
            low, high = map(np.array, function_of(self._expr, INTERVALS)(point))
        failed = np.isnan(low) | np.isnan(high)
        exact, which = self.exactly(failed)
        if None in exact:
            raise InputError(f"`{self.item}` may be undefined in some of the runs.")
        near = np.array([value(x) for x in exact if x is not None])[which]
        with np.errstate(all="ignore"):
            slack = np.where(np.isfinite(near), 1e-14 * abs(near) + 1e-300, 0)
        low[failed], high[failed] = near - slack, near + slack
        return Ends(low, high)

    def exactly(self, runs: Flags) -> tuple[list[Exact | None], NDArray[np.intp]]:
        """The values at these runs' distinct draws, None if unknown, and each run's index there."""
        drawn = {name: x[runs] for name, x in self.values.items() if isinstance(x, np.ndarray)}
        codes = [np.unique(column, return_inverse=True)[1] for column in drawn.values()]
        _, first, which, counts = np.unique(
            np.transpose(codes), True, return_inverse=True, return_counts=True, axis=0
        )
        found: list[Exact | None] = [None] * first.size
        if any(isinstance(x, Bounds) for x in self.values.values()):
            return found, which.ravel()
        function = exact_function(self._expr)
        irrational: set[Expr] = set()
        undefined = InputError(f"`{self.item}` is undefined in some of the runs.")
        for i in np.argsort(-counts, kind="stable"):
            try:
                x = function({**self.values, **{n: meant(c[first[i]]) for n, c in drawn.items()}})
            except ZeroDivisionError:
                raise undefined from None
            if isinstance(x, Expr) and x not in irrational:
                if len(irrational) == _MOST_IRRATIONAL:
                    break
                if not has_value(x):
                    raise undefined
                irrational.add(x)
            found[i] = x
        return found, which.ravel()

    def happens(self) -> tuple[Flags, Flags]:
        """The runs in which the event surely happens, and those in which it possibly does."""
        assert isinstance(self.item, Relation)
        least = 1 if self.item.strict else 0
        surely, possibly = (np.sign(end) >= least for end in self.ends)
        close = surely != possibly
        exact, which = self.exactly(close)
        sign_at = {x: None if x is None else order(x) for x in set(exact)}
        signs = [sign_at[x] for x in exact]
        surely[close] = np.array([s is not None and s >= least for s in signs], bool)[which]
        possibly[close] = np.array([s is None or s >= least for s in signs], bool)[which]
        return surely, possibly


def _ends(x: Any) -> Ends:
    return Ends(around(x.low).low, around(x.high).high) if isinstance(x, Bounds) else around(x)


def in_order(X: Sample | Law, Y: Sample | Law) -> list[tuple[Any, Any]]:
    """Stand-ins for X and Y, as arrays or laws of doubles, for whatever depends only on order.

    There is one pair if the order of their values is known, ties included. Otherwise there are
    two: with X as high and Y as low as they may be, and the other way round.
    """
    x, y = (
        Sample(var("x"), {"x": np.array(side.values, object)}, 0) if isinstance(side, Law) else side
        for side in (X, Y)
    )
    ranks = _ranks(x, y)
    pairs = [ranks] if ranks else [(x.ends.high, y.ends.low), (x.ends.low, y.ends.high)]
    return [(_like(X, a), _like(Y, b)) for a, b in pairs]


def _like(side: Sample | Law, values: NDArray[Any]) -> Any:
    if isinstance(side, Law):
        return Law(zip(map(Fraction, values.tolist()), side.weights, strict=True))
    return values


class _TooClose(Exception):
    """Two values cannot be put in order."""


def _compared(x: Exact | None, y: Exact | None) -> int:
    sign = None if x is None or y is None else order(x, y)
    if sign is None:
        raise _TooClose
    return sign


def _ranks(x: Sample, y: Sample) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """Whole numbers that compare across the two samples as their values do."""
    low, high = (np.concatenate(ends) for ends in zip(x.ends, y.ends, strict=True))
    by_low = np.argsort(low)
    apart = low[by_low][1:] > np.maximum.accumulate(high[by_low])[:-1]
    cluster = np.empty(low.size, np.int64)  # of intervals that overlap
    cluster[by_low] = np.append(0, np.cumsum(apart))
    clusters = np.split(cluster, [x.ends.low.size])
    shared = [np.isin(own, other) for own, other in zip(clusters, clusters[::-1], strict=True)]
    exact = [side.exactly(runs) for side, runs in zip((x, y), shared, strict=True)]
    distinct = list(dict.fromkeys(exact[0][0] + exact[1][0]))
    if None in distinct:
        return None
    try:
        distinct.sort(key=cmp_to_key(_compared))
        steps = [_compared(b, a) for a, b in pairwise(distinct)]
    except _TooClose:
        return None
    place = dict(zip(distinct, accumulate(steps, initial=0), strict=False))
    ranks = [own * (len(distinct) + 1) for own in clusters]
    for rank, runs, (values, which) in zip(ranks, shared, exact, strict=True):
        rank[runs] += np.array([place[each] for each in values], np.int64)[which]
    return ranks[0], ranks[1]
