"""A stopping rule in lanes. It is computed in pairs of doubles, so that it does not cancel."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import and_, or_

from ...formula import Expr, Relation, var
from ...formula.cancellation import is_arithmetic, uncancelled
from ...formula.doubled import Doubled, Pair, prepared
from ...formula.logic import Compound, joined
from ...formula.numeric import function_of, functions_of
from ...formula.tree import fold
from ...model import StateSpace
from ...model.factor import in_entries
from ...model.symmetry import Symmetry
from ..rule import on_whole_steps
from ..state import error_of
from .constants import Constants
from .functions import ARITHMETIC
from .lanes import Lanes, excess

_TAIL = " tail"  # After the name of a constant, it names the second double of the pair.
_ROUNDING = 2.0**-36  # of 100,000 operations on doubles


@dataclass(frozen=True)
class Stopping:
    """Two are equal if they have the same machine code."""

    until: tuple[Relation, ...]  #: in the factor's entries, Psi, k, the guides and `numbers`
    error: Expr | None  #: Psi, if the rule needs it
    guides: tuple[str, ...]
    numbers: dict[str, float] = field(compare=False)

    @staticmethod
    @lru_cache(maxsize=64)
    def of(
        until: tuple[Relation, ...],
        space: StateSpace,
        symmetry: Symmetry,
        d: int,
        guides: tuple[str, ...],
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
        return Stopping(tuple(rule), error, guides, numbers)

    def tested(self, known: Mapping[str, Lanes], lanes: Lanes) -> tuple[Lanes, Lanes]:
        """Those of `lanes` where the rule is met, and where it is not. With a nan it is neither."""
        if not self.until:
            return lanes & 0, lanes
        doubled, pairs = self._in_pairs(known)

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

    def far_from_met(self, known: Mapping[str, Lanes], lanes: Lanes) -> Lanes:
        """Those of `lanes` where the rule fails by more than single doubles can err."""
        if not self.until:
            return lanes
        doubled, pairs = self._in_pairs(known)

        def is_far(relation: Relation) -> Lanes:
            if isinstance(relation, Compound):
                return reduce(and_ if relation.word == "or" else or_, map(is_far, relation.parts))
            outline, parts = _outline(relation.margin)
            values = functions_of(list(parts.values()), doubled.arithmetic)(pairs)
            heads = {name: pair.head for name, pair in zip(parts, values, strict=True)}
            margin, scale = functions_of([outline, uncancelled(outline)], ARITHMETIC)(heads)
            is_exact = all(side.op == "var" for side in outline.args)  # as in Psi <= 0.2
            found: Lanes = margin < (0.0 if is_exact else scale * -_ROUNDING)
            return found

        return lanes & is_far(joined("and", *self.until))

    def _in_pairs(self, known: Mapping[str, Lanes]) -> tuple[Doubled, dict[str, Pair]]:
        if self.error is not None:
            known = {**known, "Psi": function_of(self.error, ARITHMETIC)(known)}
        doubled = Doubled(ARITHMETIC, Lanes.choose, excess, known["k"].like(0.0))
        pairs = {name: Pair(x, known.get(name + _TAIL, doubled.zero)) for name, x in known.items()}
        return doubled, pairs


def _outline(expr: Expr) -> tuple[Expr, dict[str, Expr]]:
    """The outer sums and products of a formula, and by name the parts that they are made of."""
    names: dict[Expr, Expr] = {}

    def rebuild(node: Expr, args: list[Expr]) -> Expr:
        if node.op == "num":  # Other constants have names, so it is an exponent.
            return node
        if is_arithmetic(node):
            return node.with_args(args)
        return names.setdefault(node, var(f"part #{len(names)}"))

    outline = fold(expr, rebuild)
    used = outline.variables
    return outline, {name.name: part for part, name in names.items() if name.name in used}
