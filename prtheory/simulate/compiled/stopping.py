"""A stopping rule in lanes. It is computed in pairs of doubles, so that it does not cancel."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import and_, or_

from ...formula import Expr, Relation
from ...formula.doubled import Doubled, Pair, prepared
from ...formula.logic import Compound, joined
from ...formula.numeric import function_of, functions_of
from ...model import StateSpace
from ...model.factor import in_entries
from ...model.symmetry import Symmetry
from ..rule import on_whole_steps
from ..state import error_of
from .constants import Constants
from .functions import ARITHMETIC
from .lanes import Lanes, excess

_TAIL = " tail"  # After the name of a constant, it names the second double of the pair.


@dataclass(frozen=True)
class Stopping:
    """Two are equal if they have the same machine code."""

    until: tuple[Relation, ...]  #: in the factor's entries, Psi, k, the guides and `numbers`
    error: Expr | None  #: Psi, if the rule needs it
    guides: tuple[str, ...]
    numbers: dict[str, float] = field(compare=False)

    @staticmethod
    def of(
        until: Sequence[Relation],
        space: StateSpace,
        symmetry: Symmetry,
        d: int,
        guides: Iterable[str],
    ) -> Stopping:
        constants, error = Constants(), None

        def ready(part: Relation) -> Relation:
            if isinstance(part, Compound):
                return part.map(ready)
            part = on_whole_steps(part.subs(d=d))
            sides = [prepared(in_entries(side, space)) for side in (part.lhs, part.rhs)]
            lhs, rhs = constants.hoisted(sides)
            return Relation(lhs, part.op, rhs)

        rule = [ready(part) for part in until]
        if any("Psi" in part.variables for part in rule):
            (error,) = constants.hoisted([error_of(symmetry)])
        numbers = {name: pair.head for name, pair in constants.values.items()}
        numbers |= {name + _TAIL: pair.tail for name, pair in constants.values.items()}
        return Stopping(tuple(rule), error, tuple(guides), numbers)

    def tested(self, known: Mapping[str, Lanes], lanes: Lanes) -> tuple[Lanes, Lanes]:
        """Those of `lanes` where the rule is met, and where it is not. With a nan it is neither."""
        nowhere = lanes & 0
        if not self.until:
            return nowhere, lanes
        if self.error is not None:
            known = {**known, "Psi": function_of(self.error, ARITHMETIC)(known)}
        doubled = Doubled(ARITHMETIC, Lanes.choose, excess, known["k"].like(0.0))
        pairs = {name: Pair(x, known.get(name + _TAIL, doubled.zero)) for name, x in known.items()}

        def test(relation: Relation) -> tuple[Lanes, Lanes]:
            if isinstance(relation, Compound):
                mets, unmets = zip(*map(test, relation.parts), strict=True)
                if relation.word == "or":
                    return reduce(or_, mets), reduce(and_, unmets)
                return reduce(and_, mets), reduce(or_, unmets)
            low, high = functions_of([relation.lhs, relation.rhs], doubled.arithmetic)(pairs)
            if relation.op in (">", ">="):
                low, high = high, low
            margin = doubled.difference(high, low)
            if relation.strict:
                return lanes & (margin > 0.0), lanes & (margin <= 0.0)
            return lanes & (margin >= 0.0), lanes & (margin < 0.0)

        return test(joined("and", *self.until))
