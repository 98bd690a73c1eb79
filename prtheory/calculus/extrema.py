"""`bound`: the sharp constants for an expectation, over every law with given moments."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from time import monotonic
from typing import Any

from ..certify.budget import OutOfTime, by_deadline, deadline_in
from ..certify.exclusive import exclusive
from ..certify.kernel.goal import Invalid, fixed_values
from ..certify.kernel.interval import enclosure
from ..certify.region import Ranges, Relations
from ..certify.values import decimal, rounded
from ..errors import InputError
from ..formula import Expr, Relation, formula, latex
from ..formula.functionals import functionals, is_probability
from ..formula.lets import Lets
from ..formula.tree import as_expr, folded
from ..probability.exact import Exact
from .example import Evaluation, Example, NoValue
from .kernel.lemma import Lemma
from .proof import LemmaProof
from .prover import BOXES, Attempt
from .search.algebra import simplified
from .search.generate import samples
from .search.majorant import touching
from .search.moments import Shape
from .search.numbers import near
from .search.programme import Programme
from .search.witness import examples_near
from .statement import Term, as_lemma, term

_SHORT = 60  # characters of an exact value that is worth showing
_TIGHT_BOXES = 2000


@dataclass(frozen=True)
class Extremum:
    """An infimum or a supremum lies in [low, high], two decimals that are rounded outward."""

    low: str
    high: str
    law: Example | None  #: meets the hypotheses, and is at least as extreme as the inner end
    proof: LemmaProof | None = field(repr=False)  #: of the outer end, unless that is infinite
    sharp: bool  #: whether the two ends agree to about the digits that were asked for
    exact: Expr | None = None  #: the value itself, if the law attains it and the proof is of that


@dataclass(frozen=True)
class Extrema:
    """`min.low` is the best constant below the formula, and `max.high` the best above it.

    It is true only if each enclosure is sharp.
    """

    expr: Expr
    lemma: Lemma
    min: Extremum | None = None
    max: Extremum | None = None
    fault: LemmaProof | None = None  #: why the formula is undefined, if it is

    @property
    def _ends(self) -> dict[str, Extremum]:
        return {name: end for name, end in (("min", self.min), ("max", self.max)) if end}

    @property
    def sharp(self) -> bool:
        return self.fault is None and all(end.sharp for end in self._ends.values())

    def __bool__(self) -> bool:
        return self.sharp

    def to_data(self) -> dict[str, Any]:
        ends = self._ends
        fault = {} if self.fault is None else self.fault.to_data()
        return {
            **{
                name: end and [end.low, end.high]
                for name, end in (("min", self.min), ("max", self.max))
            },
            "sharp": self.sharp,
            "unbounded": [],
            "laws": {name: end.law and end.law.to_data() for name, end in ends.items()},
            "exact": {name: end.exact and str(end.exact) for name, end in ends.items()},
            "assumed_finite": list(map(str, self.lemma.assumed_finite)),
            "rules": self._rules,
            **{key: fault[key] for key in ("verdict", "reason", "witness") if fault},
        }

    @property
    def _rules(self) -> list[str]:
        proofs = (end.proof for end in self._ends.values())
        return list(dict.fromkeys(rule for proof in proofs if proof for rule in proof.rules))

    def _findings(self) -> list[str]:
        lines = []
        for name, end in self._ends.items():
            found = f"{name} in [{end.low}, {end.high}]"
            if end.exact:
                lines.append(f"{found}: it is {end.exact}, attained by {end.law}")
            else:
                lines.append(f"{found}, approached by {end.law}" if end.law else found)
        if proofs := [end.proof for end in self._ends.values() if end.proof]:
            proved = " and ".join(str(proof.lemma.claims[0]) for proof in proofs)
            lines.append(
                f"Proved: {proved}. Textbook rules used: {'; '.join(self._rules) or 'none'}."
            )
        if not all(end.law for end in self._ends.values()):
            lines.append("No law was found that meets the hypotheses. There may be none.")
        elif not self.sharp:
            lines.append("An enclosure is wide: the formula may be unbounded, or need more time.")
        return lines

    def __str__(self) -> str:
        head = f"{self.expr} {self.lemma.setting()}"
        if self.fault is not None:
            return f"{self.fault.verdict}: {head}\n{self.fault.reason}"
        return "\n".join([head, *self._findings()])

    def _repr_markdown_(self) -> str:
        lines = self._findings() if self.fault is None else [self.fault.reason]
        head = f"$\\displaystyle {latex(self.expr)}$ `{self.lemma.setting()}`\n"
        return "\n".join([head, *(f"- `{line}`" for line in lines)])


@exclusive
def bound(
    expr: Term,
    *,
    law: Ranges,
    on: Ranges | None = None,
    given: Relations = (),
    let: Lets | None = None,
    digits: int = 10,
    only: str | None = None,
    boxes: int = BOXES,
    timeout: float | None = None,
) -> Extrema:
    """Enclose the infimum and the supremum over every law, or `only` the "min" or the "max".

    The outer ends are proved, and the inner ends are values under exact finite laws.

    >>> bound("P(X >= 2)", law={"X": "-inf:inf"}, given=["E[X] = 0", "E[X^2] = 1"]).max.exact
    0.2
    """
    if not 1 <= digits <= 30 or only not in (None, "min", "max"):
        raise InputError('Ask for 1 to 30 digits, and for only "min", only "max" or both.')
    deadline, lemma = deadline_in(timeout), as_lemma(term(expr) >= 0, law, on, given, let=let)
    f = lemma.claims[0].lhs
    if ranging := lemma.parameters - fixed_values(lemma.box).keys():
        raise InputError(f"`bound` over every law needs a value for `{min(ranging)}`. Give it one.")
    shape = Shape(lemma, f)
    if not shape.is_usable or shape.free:
        nested = (y for x in functionals(f, *lemma.given) for y in functionals(*x.args))
        inner = next((x for x in nested if x in shape.free), None)
        mend = f'Fix it by a hypothesis, as in --given "{inner} = 0"' if inner else "Write it so"
        raise InputError(
            "`bound` needs formulas that are linear in E[…] and P(…), with no free mean inside "
            f"another. {mend}, or use `prove`."
        )
    attempt = Attempt(lemma, boxes)
    with suppress(OutOfTime):
        if (fault := by_deadline(deadline, attempt.undefined)) is not None:
            return Extrema(f, lemma, fault=fault)
    found: dict[str, Any] = {}
    names = [name for name in ("min", "max") if only in (None, name)]
    for i, name in enumerate(names):
        side = _Side(lemma, f, name == "max", digits, boxes)
        with suppress(OutOfTime):
            by_deadline(monotonic() + (deadline - monotonic()) / (len(names) - i), side.search)
        found[name] = side.extremum()
    return Extrema(f, lemma, **found)


class _Side:
    """The search for one extremum. The programme minimises f, or −f if `upper`."""

    def __init__(self, lemma: Lemma, f: Expr, upper: bool, digits: int, boxes: int) -> None:
        self.lemma, self.f, self.upper, self.digits, self.boxes = lemma, f, upper, digits, boxes
        self.sign = -1 if upper else 1
        self.law: Example | None = None
        self.inner: Exact | None = None  #: f under that law
        self.proof: LemmaProof | None = None
        self.is_exact = False

    def search(self) -> None:
        # No law can refute this lemma, so the attempt only proves.
        self.attempt = Attempt(replace(self.lemma, claims=(formula(0) >= 0,)), self.boxes)
        if is_probability(self.f):
            self.proof = self.attempt.checked(self._claim(Fraction(self.upper)), [])
        for moments in samples(Shape(self.lemma, -self.f if self.upper else self.f), 1):
            programme = Programme(moments)
            programme.refine(max(self.digits, 10))
            runs_away = self._settle(programme)
            if programme.is_feasible:
                self._find_law(programme, runs_away=runs_away)
                if not runs_away:
                    self._prove(programme)
        if self.law is None:
            self.attempt.refuse_if_empty()

    def _settle(self, programme: Programme) -> bool:
        """Refine until the value stands still. True if it seems to run off to −∞ instead."""
        while True:
            earlier = programme.value
            programme.refine(programme.digits + 4)
            if programme.is_feasible and programme.value < 2 * earlier < -1:
                return True
            change = earlier - programme.value
            is_still = change < self._unit(programme.value) / 10**self.digits
            if is_still or programme.digits > self.digits + 16:
                return False

    def _unit(self, value: Fraction) -> Fraction:
        """What digits are counted against."""
        return abs(value) if abs(value) > Fraction(1, 10 ** (self.digits + 2)) else Fraction(1)

    def _find_law(self, programme: Programme, *, runs_away: bool) -> None:
        close = programme.value + self._unit(programme.value) / 10 ** (self.digits + 1)
        for example in examples_near(programme):
            with suppress(NoValue, Invalid):
                value = Evaluation(example.values, example.laws[0])(self.f)
                score = self.sign * near(value)
                is_better = self.inner is None or score < self.sign * near(self.inner)
                if is_better and example.meets():
                    self.law, self.inner = example, value
                    if score <= (programme.value / 1000 if runs_away else close):
                        return

    def _claim(self, constant: Exact) -> Lemma:
        claim = Relation(self.f, "<=" if self.upper else ">=", as_expr(constant))
        return replace(self.lemma, claims=(claim,))

    def _prove(self, programme: Programme) -> None:
        if self.inner is None:
            return
        unit = self._unit(programme.value)
        with suppress(Invalid):
            value = simplified(self.inner)
            is_reached = self.sign * near(value) <= programme.value + unit / 10**60
            if is_reached and len(str(value)) <= _SHORT:
                tight = Attempt(self.lemma, _TIGHT_BOXES)
                for form in touching(programme, -value if self.upper else value):
                    if proof := tight.checked(self._claim(value), [form.as_step()]):
                        self.proof, self.inner, self.is_exact = proof, value, True
                        return
        for digits in dict.fromkeys([self.digits, min(self.digits, 6), min(self.digits, 3)]):
            place = unit / 10 ** (digits + 1)
            floor = programme.value - place
            level = Fraction(_decimal(floor, digits, up=False))
            if self.proof and level <= -self.upper:  # As much is known of any probability.
                return
            for step in self.attempt.above(programme, level):
                if proof := self.attempt.checked(self._claim(self.sign * level), [step]):
                    self.proof = proof
                    return

    def extremum(self) -> Extremum:
        far = "inf" if self.upper else "-inf"
        outer = far
        if self.proof:
            outer = _decimal(self.proof.lemma.claims[0].rhs, self.digits, up=self.upper)
        inner = "-inf" if self.upper else "inf"
        if self.inner is not None:
            inner = _decimal(self.inner, self.digits, up=not self.upper)
        sharp = False
        if self.proof and self.inner is not None:
            gap = abs(Fraction(outer) - Fraction(inner))
            size = abs(Fraction(inner)) if Fraction(outer) * Fraction(inner) > 0 else 1
            sharp = gap <= size * Fraction(10) ** (2 - self.digits)
        low, high = (inner, outer) if self.upper else (outer, inner)
        exact = as_expr(self.inner) if self.is_exact and self.inner is not None else None
        return Extremum(low, high, self.law, self.proof, sharp, exact)


def _decimal(x: Exact, digits: int, *, up: bool) -> str:
    """Rounded up or down. A short decimal stays as it is."""
    tree = folded(as_expr(x))
    if tree.op == "num":
        context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR)
        return decimal(Fraction(context.divide(*tree.value.as_integer_ratio())))
    low, high = enclosure(tree, (), 2048)
    return rounded(high if up else low, digits, up=up)
