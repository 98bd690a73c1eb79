"""A goal as a system of polynomial inequalities and equations that should have no solution."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from math import comb
from operator import mul
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from ....formula.tree import Expr, as_expr
from ...kernel.algebra import MAX_ATOMS, ONE, Polynomial, Ratio
from ...kernel.goal import Fact, Goal
from ...kernel.interval import enclosure
from ...kernel.normal import NormalForm
from ...kernel.rules.identities import facts_at_a_failure
from ...samples import as_fraction, simplest
from ..probe import look

Powers = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Side:
    """polynomial ≥ 0, or > 0 if strict, since `written` is the product of the `sources`.

    `polynomial` is `written`, reduced by the equations.
    """

    polynomial: Polynomial
    written: Polynomial
    strict: bool
    sources: tuple[Fact, ...]


class Term(NamedTuple):
    """weight·(product of the sides)·base²"""

    weight: fmpq
    sides: tuple[Side, ...]
    base: Polynomial


class Divisor(NamedTuple):
    """A polynomial that is 0. Up to the relations, it is Σ cofactors[k]·(equation k)."""

    polynomial: Polynomial
    cofactors: dict[int, Polynomial]


class System:
    """`denial` is the goal's negation, and `sides` and `equations` are what else is known.

    The unknowns are the atoms of the normal form. Denominators are cleared. Where a root's
    radicand is linear, the root takes the place of a variable: a + √a becomes r² + r.
    """

    def __init__(self, goal: Goal) -> None:
        self.goal, self.normal = goal, NormalForm(goal.box, goal.given)
        facts = facts_at_a_failure(goal)
        cleared = [self._cleared(fact) for fact in facts]
        for atom in list(self.normal.atoms):
            cleared += [self._cleared(fact) for fact in self._facts_of(atom)]

        # As in the normal form, later atoms lead, so that a relation lowers the power of its root.
        self.atoms = self.normal.atoms[::-1]
        names = ONE.context().names()[MAX_ATOMS - max(len(self.atoms), 1) :]
        self.ring = fmpq_mpoly_ctx.get(names, "lex")
        self.one = self.ring.constant(1)
        #: What each unknown stands for, in the atoms. A variant may change it and the divisors.
        self.unknowns = list(self.ring.gens())
        self.divisors: list[Divisor] = []
        self._divisors = self.divisors
        self._values: dict[int, Polynomial] = {}
        for k, (q, value) in self.normal.relations.items():
            self._relate(self.ring.gen(len(self.atoms) - 1 - k) ** q, self._moved(value))

        written = [(self._moved(top), sources) for top, sources in cleared]
        denial, *sides = [Side(p, p, sources[0].strict, sources) for p, sources in written]
        self.equations: list[tuple[Side, Side]] = []
        for side, opposite in _opposites(sides):
            self._equate(side, opposite)
        self.denial = self._reduced_side(denial)
        self.sides = _distinct([self._reduced_side(side) for side in sides])

    def _cleared(self, fact: Fact) -> tuple[Polynomial, tuple[Fact, ...]]:
        """A fact times positive quantities that cancel its denominator."""
        form = self.normal(fact.margin)
        top, sources = form.top, [fact]
        if form.bottom != ONE:
            content, factors = form.bottom.factor()
            top = top / content
            for factor, power in factors:
                q = Ratio(self.normal, factor)
                if sign := self.likely_sign(q) if power % 2 else self.normal.known_sign(q):
                    top = top * sign**power
                    sources += [Fact((q * sign).tree, strict=True)] * power
                else:
                    top = top * factor ** (power % 2)
                    sources += [Fact(q.tree**2, strict=True)] * ((power + 1) // 2)
        return top, tuple(sources)

    def likely_sign(self, x: Ratio) -> int:
        """The sign that x has in the region, or at least at its samples. It is 0 if x has both."""
        fits = (sign for sign in (1, -1) if not look(self.goal.show((x * sign).tree)).false)
        return self.normal.known_sign(x) or next(fits, 0)

    def _facts_of(self, atom: Expr) -> Iterator[Fact]:
        """What is worth knowing of an atom beside its relation. It will have to be proved."""
        if atom.op in ("sqrt", "pow", "abs"):
            yield Fact(atom, strict=not atom.variables)
        elif atom.op != "var":
            wave = atom.op in ("sin", "cos")
            if sign := self.likely_sign(self.normal.atom(atom)):
                yield Fact(atom if sign == 1 else -atom, strict=atom.op == "exp")
            for sign, end in zip((1, -1), enclosure(atom, self.goal.box, 64), strict=True):
                if end.is_finite() and 1e-9 < abs(end) < (1 if wave else 1e9):
                    edge = sign * as_fraction(end)
                    bound = simplest(edge - abs(edge) / 10**6, edge)
                    yield Fact(sign * atom - as_expr(Fraction(bound)))

    def _moved(self, polynomial: Polynomial) -> Polynomial:
        """A polynomial of the normal form, in the unknowns of the system."""
        return self._substituted(polynomial.project_to_context(self.ring))

    def _substituted(self, polynomial: Polynomial) -> Polynomial:
        for i, value in self._values.items():
            gens = self.ring.gens()
            polynomial = polynomial.compose(*gens[:i], value, *gens[i + 1 :])
        return polynomial

    def _relate(self, power: Polynomial, radicand: Polynomial) -> None:
        taken = {i for each in self.divisors for i in unknowns(each.polynomial)}
        for i in sorted(unknowns(radicand) - taken):
            slope = radicand.derivative(i)
            if self.atoms[i].op == "var" and slope.is_constant() and radicand.total_degree() == 1:
                self._values[i] = self.ring.gen(i) + (power - radicand) / slope
                return
        self.divisors.append(Divisor(power - radicand, {}))

    def _equate(self, side: Side, opposite: Side) -> None:
        rest, cofactors = self.divided(side.written)
        if not rest.is_constant():
            mine = {len(self.equations): self.one} | {k: -q for k, q in cofactors.items()}
            self.divisors.append(Divisor(rest, mine))
            self.equations.append((side, opposite))

    def _reduced_side(self, side: Side) -> Side:
        return Side(self.reduced(side.written), side.written, side.strict, side.sources)

    def reduced(self, polynomial: Polynomial) -> Polynomial:
        """The remainder after division by the relations and the equations."""
        before = None
        while self.divisors and polynomial != before:
            before = polynomial
            for each in self.divisors:
                polynomial = polynomial % each.polynomial
        return polynomial

    def divided(self, polynomial: Polynomial) -> tuple[Polynomial, dict[int, Polynomial]]:
        """The remainder of a polynomial in the atoms, and the multiple of each equation in it."""
        before, cofactors = None, dict[int, Polynomial]()
        while polynomial != before:
            before = polynomial
            for each in self._divisors:
                quotient, polynomial = divmod(polynomial, each.polynomial)
                for k, cofactor in each.cofactors.items():
                    cofactors[k] = cofactors.get(k, 0) + quotient * cofactor
        return polynomial, cofactors

    def product(self, sides: Sequence[Side]) -> Polynomial:
        return self.reduced(reduce(mul, [side.polynomial for side in sides], self.one))

    def degree(self, powers: Powers) -> int:
        """The degree of a monomial, in which a root of a number, such as √2, does not count."""
        atoms = zip(self.atoms, powers, strict=False)
        return sum(int(n) for atom, n in atoms if n and (atom.variables or atom.op == "pi"))

    def degrees(self, polynomial: Polynomial) -> set[int]:
        return {self.degree(powers) for powers in polynomial.monoms()} or {0}

    @property
    def dense_size(self) -> int:
        """How many terms a side can come to have, after a linear change of the unknowns."""
        polynomials = [side.written for side in (self.denial, *self.sides)]
        degree = max(0, *(int(each.total_degree()) for each in polynomials))
        return comb(len(unknowns(*polynomials)) + degree, degree)

    def relevant(self) -> list[Side]:
        """The sides that a chain of shared unknowns ties to the goal."""
        links = [unknowns(side.polynomial) for side in self.sides]
        links += [unknowns(divisor.polynomial) for divisor in self.divisors]
        reached = unknowns(self.denial.polynomial)
        while more := [link for link in links if link & reached and link - reached]:
            reached = reached.union(*more)
        return [side for side in self.sides if unknowns(side.polynomial) & reached]

    def tree(self, polynomial: Polynomial) -> Expr:
        return self.normal.tree(polynomial.project_to_context(ONE.context()))


def unknowns(*polynomials: Polynomial) -> set[int]:
    return {i for each in polynomials for i, n in enumerate(each.degrees()) if n > 0}


def _opposites(sides: Sequence[Side]) -> Iterator[tuple[Side, Side]]:
    """Pairs h ≥ 0 and −c·h ≥ 0, those of low degree first."""
    seen: dict[str, Side] = {}
    for side in sorted(sides, key=lambda side: side.written.total_degree()):
        if not side.strict and not side.written.is_constant():
            if opposite := seen.get(_direction(-side.written)):
                yield opposite, side
            seen[_direction(side.written)] = side


def _distinct(sides: Sequence[Side]) -> list[Side]:
    """One of each set of proportional sides, a strict one if possible, and none that is trivial."""
    found: dict[str, Side] = {}
    for side in sorted(sides, key=lambda side: not side.strict):
        value = side.polynomial.leading_coefficient()
        if not side.polynomial.is_constant() or value < 0 or (value == 0 and side.strict):
            found.setdefault(_direction(side.polynomial), side)
    return list(found.values())


def _direction(polynomial: Polynomial) -> str:
    return str(polynomial / (abs(polynomial.leading_coefficient()) or 1))
