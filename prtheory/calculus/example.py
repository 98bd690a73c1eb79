"""A lemma at one choice of parameters and of finite laws, in exact arithmetic.

It shares no reasoning with the rules, so it is both a witness and a second opinion.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import product
from math import prod
from typing import Any

from ..certify import prove
from ..certify.kernel.goal import Box, Range
from ..certify.region import ranges_of
from ..certify.values import approximately, describe
from ..errors import InputError
from ..formula import Expr, Relation, var
from ..formula.functionals import (
    OF_A_PROCESS,
    as_event,
    by_signs,
    free_indicators,
    free_names,
    functionals,
    outer_functionals,
)
from ..formula.logic import Compound
from ..formula.tree import as_expr, folded
from ..probability import Law
from ..probability.exact import Exact, apply, exact_function, has_value, mean_of, order, total
from .kernel.lemma import Lemma

Values = Mapping[str, Exact]
MAX_STEPS = 200
_ZERO, _ONE = Fraction(0), Fraction(1)


class NoValue(InputError):
    """A formula is undefined in an example, or two numbers are too close to tell apart."""


@dataclass(frozen=True)
class JointLaw:
    """Finitely many points, each with a probability. All are exact, and may be irrational."""

    names: tuple[str, ...]
    atoms: tuple[tuple[tuple[Exact, ...], Exact], ...]

    @staticmethod
    def of(laws: Mapping[str, Law]) -> JointLaw:
        """Independent variables."""
        rows = product(*laws.values())
        atoms = ((tuple(x for x, _ in row), Fraction(prod(p for _, p in row))) for row in rows)
        return JointLaw(tuple(laws), tuple(atoms))

    @cached_property
    def draws(self) -> list[tuple[Values, Exact]]:
        return [(dict(zip(self.names, point, strict=True)), p) for point, p in self.atoms]

    def to_data(self) -> dict[str, dict[str, str]]:
        atoms = {", ".join(map(str, point)): str(p) for point, p in self.atoms}
        return {", ".join(self.names): atoms}

    def __str__(self) -> str:
        def bracketed(parts: Iterable[object]) -> str:
            text = ", ".join(map(_place, parts))
            return f"({text})" if len(self.names) > 1 else text

        atoms = ", ".join(f"{bracketed(point)}: {_brief(p)}" for point, p in self.atoms)
        return f"{bracketed(self.names)} ~ {{{atoms}}}"


def _brief(x: object) -> str:
    """A long number is shown rounded. `to_data` has it whole."""
    is_long = isinstance(x, Fraction | Expr) and len(str(x)) > (24 if isinstance(x, Expr) else 16)
    return f"≈{approximately(as_expr(x), digits=9)}" if is_long else str(x)  # type: ignore[arg-type]


def _place(x: object) -> str:
    """An atom just beside a short decimal shows on which side, as that may decide an event."""
    if isinstance(x, Fraction) and len(str(x)) > 16:
        short = Fraction(approximately(as_expr(x), digits=4))
        if 0 < abs(x - short) < abs(short) / 10**7:
            return f"{short} {'+' if x > short else '-'} {float(abs(x - short)):.2g}"
    return _brief(x)


def compared(x: Exact, y: Exact = _ZERO) -> int:
    is_symbolic = (isinstance(x, Expr) and x.variables) or (isinstance(y, Expr) and y.variables)
    if is_symbolic or (sign := order(x, y)) is None:
        raise NoValue(f"{x} and {y} are too close to tell apart.")
    return sign


@lru_cache(maxsize=4096)
def _apart(expr: Expr) -> tuple[Expr, dict[str, Expr]]:
    """The formula with a name for each outer functional and indicator, and what the names mean."""
    parts = [*outer_functionals(expr), *free_indicators(expr)]
    plain = expr.subs({part: var(f"#{i}") for i, part in enumerate(parts)})
    return plain, {f"#{i}": part for i, part in enumerate(parts) if f"#{i}" in plain.variables}


class Evaluation:
    """Formulas under one law. `values` are those of the names that are not random."""

    def __init__(self, values: Values, law: JointLaw | None = None) -> None:
        self.values, self.draws = values, law.draws if law else []
        self.known: dict[Expr, Exact] = {}
        self.marginals: dict[Expr, list[tuple[Exact, Exact]]] = {}
        #: the names that stand for themselves, so that a result is a formula in them
        self.unknowns = {name for name, x in values.items() if isinstance(x, Expr) and x.variables}

    def __call__(self, expr: Expr, draw: Values | None = None) -> Exact:
        plain, parts = _apart(expr)
        inner = {name: self._part(part, draw) for name, part in parts.items()}
        try:
            found = exact_function(plain)({**self.values, **(draw or {}), **inner})
        except ZeroDivisionError:
            raise NoValue(f"`{expr}` divides by 0.") from None
        if isinstance(found, Expr) and not found.variables and not has_value(found):
            raise NoValue(f"`{expr}` is undefined.")
        return found

    def holds(self, relation: Relation, draw: Values | None = None) -> bool:
        if isinstance(relation, Compound):
            parts = (self.holds(part, draw) for part in relation.parts)
            return any(parts) if relation.word == "or" else all(parts)
        return compared(self(_margin(relation), draw)) >= relation.strict

    def surely(self, relation: Relation) -> bool:
        return all(self.holds(relation, draw) for draw, _ in self.draws)

    def is_within(self, of: Range, x: Exact) -> bool:
        above = of.low is None or compared(x, self(of.low)) >= 0
        return above and (of.high is None or compared(x, self(of.high)) <= 0)

    def _part(self, node: Expr, draw: Values | None) -> Exact:
        if node.op == "indicator":
            event = _event(node.args[0])
            if self.unknowns & event.variables:
                return self(by_signs(event), draw)
            return Fraction(self.holds(event, draw))
        if node not in self.known:
            self.known[node] = self._functional(node)
        return self.known[node]

    def _marginal(self, f: Expr) -> list[tuple[Exact, Exact]]:
        """The values of a formula, with their probabilities."""
        if f not in self.marginals:
            weights: dict[Exact, list[Exact]] = defaultdict(list)
            for draw, p in self.draws:
                weights[self(f, draw)].append(p)
            self.marginals[f] = [(x, total(parts)) for x, parts in weights.items()]
        return self.marginals[f]

    def _functional(self, node: Expr) -> Exact:
        X = self._marginal(node.args[0])
        if node.op == "E":
            return mean_of(X)
        if node.op == "quantile":
            u = self(node.args[1])
            if not (compared(u) > 0 and compared(u, _ONE) < 0):
                raise NoValue(f"`{node}` needs a level between 0 and 1.")
            high_enough = (z for z, _ in X if compared(_cdf(X, z), u) >= 0)
            return reduce(lambda a, b: a if compared(a, b) <= 0 else b, high_enough)
        Y = self._marginal(node.args[1])
        gaps = [apply("sub", _cdf(X, z), _cdf(Y, z)) for z, _ in (*X, *Y)]
        sizes = gaps if node.op == "gap" else [apply("abs", each) for each in gaps]
        return reduce(lambda a, b: apply("max", a, b), sizes)  # At the top atom it is 0.


_event = lru_cache(maxsize=1024)(as_event)


@lru_cache(maxsize=4096)
def _margin(relation: Relation) -> Expr:
    return relation.margin


def _cdf(atoms: list[tuple[Exact, Exact]], z: Exact) -> Exact:
    return total(p for x, p in atoms if compared(x, z) <= 0)


@dataclass(frozen=True)
class Example:
    """Values of the parameters, and one finite law.

    For a process there may be several laws. It takes up to `steps` steps, each by a law that meets
    the hypotheses at its state, and ends if none does. If the claims have one functional, the
    choices make that greatest. Otherwise the first such law is taken.
    """

    lemma: Lemma
    values: Values
    laws: tuple[JointLaw, ...]
    steps: int = 1

    def __post_init__(self) -> None:
        if self.steps > MAX_STEPS:
            raise InputError(f"An example takes at most {MAX_STEPS} steps. Take fewer.")

    def meets(self, *, screen: bool = False) -> bool:
        """Whether the hypotheses hold, and a process can take a step.

        With `screen`, those for every value of a name are only tried at a few values.
        """
        lemma, numbers = self.lemma, Evaluation(self.values)
        return (
            all(numbers.is_within(each, self.values[each.name]) for each in lemma.box)
            and all(map(numbers.holds, lemma.on_parameters))
            and bool(_Run(self, screen).choices(self._start))
        )

    def put_in(self, claim: Relation, *, screen: bool = False) -> Relation:
        """A claim as a relation between constants."""
        found = outer_functionals(claim)
        if self.lemma.state:
            run = _Run(self, screen)
            numbers = {each: run.value(each, self._start, self.steps) for each in found}
        else:
            numbers = {each: self._under_the_law(each) for each in found}
        return claim.subs({**self.values, **numbers})

    def broken(self) -> Relation | None:
        """A claim that is certainly false here, where the hypotheses certainly hold."""

        def fails(claim: Relation, screen: bool) -> bool:
            holds = Evaluation({}).holds
            return self.meets(screen=screen) and not holds(self.put_in(claim, screen=screen))

        try:
            return next((c for c in self.lemma.claims if fails(c, True) and fails(c, False)), None)
        except NoValue:
            return None

    @cached_property
    def _under_the_law(self) -> Evaluation:
        return Evaluation(self.values, self.laws[0])

    @cached_property
    def _start(self) -> tuple[Exact, ...]:
        return tuple(Evaluation(self.values)(each.start) for each in self.lemma.state)

    def to_data(self) -> dict[str, Any]:
        numbers = {name: str(x) for name, x in self.values.items()}
        if self.lemma.state:
            return {**numbers, "laws": [law.to_data() for law in self.laws], "steps": self.steps}
        return {**self.laws[0].to_data(), **numbers}

    def __str__(self) -> str:
        laws = " or ".join(map(str, self.laws))
        steps = f" for up to {self.steps} step{'s' * (self.steps != 1)}" if self.lemma.state else ""
        return laws + steps + (f", {describe(self.values)}" if self.values else "")

    __repr__ = __str__


class _Run:
    """Backward induction over the states of an example's process."""

    def __init__(self, example: Example, screen: bool) -> None:
        self.example, self.lemma, self.screen = example, example.lemma, screen
        self.allowed: dict[tuple[Exact, ...], list[JointLaw]] = {}
        self.values: dict[tuple[Expr, tuple[Exact, ...], int], Exact] = {}
        self.uses_state = any(h.variables & self.lemma.moving for h in self.lemma.given)
        found = functionals(*self.lemma.claims)
        self.is_free = sum(each.op in OF_A_PROCESS for each in found) == 1

    def at(self, state: tuple[Exact, ...]) -> Values:
        names = (each.name for each in self.lemma.state)
        return {**self.example.values, **dict(zip(names, state, strict=True))}

    def choices(self, state: tuple[Exact, ...]) -> list[JointLaw]:
        key = state if self.uses_state else ()
        if key not in self.allowed:
            laws = [law for law in self.example.laws if self._admits(law, self.at(state))]
            self.allowed[key] = laws if self.is_free else laws[:1]
        return self.allowed[key]

    def value(self, functional: Expr, state: tuple[Exact, ...], left: int) -> Exact:
        key = functional, state, left
        if key not in self.values:
            here, best = Evaluation(self.at(state)), None
            if here.holds(_event(functional.args[-1])):
                is_at = functional.op == "mean_at"
                best = here(functional.args[0]) if is_at else Fraction(functional.op == "ever")
            elif left:
                for law in self.choices(state):
                    gain: Exact = Fraction(functional.op == "mean_time")
                    for draw, p in law.draws:
                        after = tuple(here(each.next, draw) for each in self.lemma.state)
                        later = self.value(functional, after, left - 1)
                        gain = apply("add", gain, apply("mul", p, later))
                    best = gain if best is None or compared(gain, best) > 0 else best
            self.values[key] = _ZERO if best is None else best
        return self.values[key]

    def _admits(self, law: JointLaw, values: Values) -> bool:
        lemma, under = self.lemma, Evaluation(values, law)
        weights = [p for _, p in law.atoms]
        return (
            all(compared(p) > 0 for p in weights)
            and compared(total(weights), _ONE) == 0
            and all(under.is_within(x, draw[x.name]) for x in lemma.laws for draw, _ in law.draws)
            and all(map(under.surely, lemma.on_the_law))
            and all(self._for_every(each, law, values) for each in lemma.quantified)
        )

    def _for_every(self, hypothesis: Relation, law: JointLaw, values: Values) -> bool:
        numbers = Evaluation(values)
        ends = {x.name: [end and numbers(end) for end in x[1:]] for x in self.lemma.every}
        if any(None not in pair and compared(*pair) > 0 for pair in ends.values()):  # type: ignore[arg-type]
            return True  # It is for no value at all.
        for corner in product(*([x for x in pair if x is not None] for pair in ends.values())):
            at = dict(zip(ends, corner, strict=True))
            if not Evaluation({**values, **at}, law).surely(hypothesis):
                return False
        if self.screen:
            return True
        symbolic = Evaluation({**values, **{name: var(name) for name in ends}}, law)
        means = {each: symbolic(each) for each in outer_functionals(hypothesis)}
        draws = [draw for draw, _ in law.draws] if free_names(hypothesis) & {*law.names} else [{}]
        claims = [hypothesis.subs({**values, **draw, **means}) for draw in draws]
        box = (Range(x, *(e if e is None else folded(as_expr(e)) for e in ends[x])) for x in ends)
        verdict = _verdict(tuple(claims), tuple(box))
        if verdict == "unknown":
            raise NoValue(f"`{hypothesis}` is not decided for {law}.")
        return verdict == "proved"


@lru_cache(maxsize=64)
def _verdict(claims: tuple[Relation, ...], box: Box) -> str:
    return prove(claims, on=ranges_of(box), boxes=20_000).verdict
