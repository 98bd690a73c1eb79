"""A statement about every law, or about every process, and its form in a certificate."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...certify.kernel.goal import Box, Range
from ...certify.kernel.problem import describe_region
from ...errors import InputError
from ...formula.functionals import (
    OF_A_LAW,
    OF_A_PROCESS,
    free_indicators,
    free_names,
    functionals,
    is_plain,
    is_probability,
)
from ...formula.logic import all_of
from ...formula.parse import formula, relation
from ...formula.parse_laws import LawParser
from ...formula.tree import Expr, Relation, var


class State(NamedTuple):
    """A variable of a process, with its first value and its value after a step."""

    name: str
    start: Expr
    next: Expr


@dataclass(frozen=True)
class Lemma:
    """The claims hold for all parameters in `box` and joint laws on `laws` that meet `given`.

    Each E[…] in the statement is assumed finite. A hypothesis with a random variable outside every
    functional holds almost surely. One with a name of `every` holds for each value in its range.

    With a `state`, the random variables are drawn anew at each step. A hypothesis that is not about
    parameters alone is then met by their law given the past, at each step that is taken. The
    process may go on for ever, or end at any stopping time. It ends where no law meets them.
    """

    claims: tuple[Relation, ...]
    laws: Box
    box: Box = ()
    given: tuple[Relation, ...] = ()
    every: Box = ()  #: its ends may be formulas in the parameters
    state: tuple[State, ...] = ()

    def __post_init__(self) -> None:
        names = self.names
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"`{twice}` is declared twice. Give each variable one role.")
        if not self.claims or not self.laws:
            raise InputError("Give an inequality, and a random variable as in --law X=0:inf.")
        for end in _ends((*self.laws, *self.box)):
            self._require_plain(end, frozenset(), "the end of a range")
        for end in _ends(self.every):
            self._require_plain(end, self.parameters, "the end of a range")
        for _, start, following in self.state:
            self._require_plain(start, self.parameters, "a first value")
            self._require_plain(following, self.parameters | self.moving | self.random, "a step")
        for hypothesis in self.given:
            self._require_known(hypothesis, frozenset(names), OF_A_LAW)
            if free_indicators(hypothesis):
                raise InputError(f"In `{hypothesis}`, write the indicator's cases with `or`.")
        for claim in self.claims:
            self._check_claim(claim)

    def _check_claim(self, claim: Relation) -> None:
        inside = self.moving if self.state else self.random
        self._require_known(
            claim, self.parameters | inside, OF_A_PROCESS if self.state else OF_A_LAW
        )
        if loose := free_names(claim) & inside:
            mend = "ever(…), mean_time(…) or mean_at(…)" if self.state else "E[…] or P(…)"
            raise InputError(f"`{min(loose)}` is random. Put it inside {mend}.")

    def _require_known(self, item: Relation, names: frozenset[str], ops: tuple[str, ...]) -> None:
        if unknown := item.variables - set(self.names):
            name = min(unknown)
            raise InputError(
                f"The variable `{name}` has no range. Give one, as in --on {name}=0:1 for a "
                f"parameter, or --law {name}=0:1 for a random variable."
            )
        misplaced = [*sorted(item.variables - names)]
        misplaced += [str(each) for each in functionals(item) if each.op not in ops]
        if misplaced:
            raise InputError(
                f"`{misplaced[0]}` cannot stand in `{item}`. A claim about a process is about its "
                "state, a hypothesis is about one draw, and only a hypothesis may use `every`."
            )

    def _require_plain(self, expr: Expr, names: frozenset[str], what: str) -> None:
        if not is_plain(expr) or not expr.variables <= names:
            allowed = f"a formula in {', '.join(sorted(names))}" if names else "a constant"
            raise InputError(f"`{expr}` cannot be {what}. Give {allowed}, with no E or P in it.")

    @property
    def names(self) -> list[str]:
        parts: list[Range | State] = [*self.laws, *self.box, *self.every, *self.state]
        return [each.name for each in parts]

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset(each.name for each in self.box)

    @property
    def random(self) -> frozenset[str]:
        return frozenset(each.name for each in self.laws)

    @property
    def moving(self) -> frozenset[str]:
        return frozenset(each.name for each in self.state)

    @property
    def on_parameters(self) -> list[Relation]:
        return [h for h in self.given if h.variables <= self.parameters and is_plain(h)]

    @property
    def quantified(self) -> list[Relation]:
        """The hypotheses that hold for every value of some name."""
        return [h for h in self.given if h.variables & {each.name for each in self.every}]

    @property
    def on_the_law(self) -> list[Relation]:
        others = (*self.on_parameters, *self.quantified)
        return [h for h in self.given if h not in others]

    @property
    def assumed_finite(self) -> list[Expr]:
        found = functionals(*self.claims, *self.given)
        return [each for each in found if each.op == "E" and not is_probability(each)]

    def to_data(self) -> dict[str, Any]:
        return {
            "claims": list(map(str, self.claims)),
            "law": box_as_data(self.laws),
            "on": box_as_data(self.box),
            "given": list(map(str, self.given)),
            "every": box_as_data(self.every),
            "state": [list(map(str, each)) for each in self.state],
        }

    @staticmethod
    def from_data(data: dict[str, Any]) -> Lemma:
        return Lemma(
            tuple(relation(text, LawParser) for text in data["claims"]),
            box_from_data(data["law"]),
            box_from_data(data["on"]),
            tuple(relation(text, LawParser) for text in data["given"]),
            box_from_data(data["every"]),
            tuple(State(as_name(x), formula(a), formula(b)) for x, a, b in data["state"]),
        )

    def setting(self) -> str:
        """All of the statement but its claims."""
        draw = ", ".join(each.name for each in self.laws)
        law = f"{'joint ' if len(self.laws) > 1 else ''}law of {draw}"
        bounded = tuple(each for each in self.laws if each.low or each.high)
        hypotheses = describe_region(bounded, (*self.on_the_law, *self.quantified))
        if self.quantified:
            hypotheses += f", the last {len(self.quantified)}" if len(self.quantified) > 1 else ""
            hypotheses += f" whenever {describe_region(self.every)}"
        if self.state:
            starts = ", ".join(f"{name} = {start}" for name, start, _ in self.state)
            steps = ", ".join(f"{name} → {following}" for name, _, following in self.state)
            restriction = f"has {hypotheses}" if hypotheses else "is arbitrary"
            words = (
                f"for every process that starts at {starts}, steps by {steps} and may end at any "
                "stopping time (and must where no law meets the hypotheses), "
                f"where the {law} given the past {restriction}"
            )
        else:
            words = f"for every {law}" + (f" with {hypotheses}" if hypotheses else "")
        if self.box or self.on_parameters:
            words += f"; for {describe_region(self.box, tuple(self.on_parameters))}"
        if self.assumed_finite:
            words += f"; assumed finite: {', '.join(map(str, self.assumed_finite))}"
        return words

    def __str__(self) -> str:
        return f"{all_of(self.claims)} {self.setting()}"


def _ends(box: Iterable[Range]) -> list[Expr]:
    return [end for each in box for end in (each.low, each.high) if end]


def as_name(text: str) -> str:
    if formula(text) is not var(text):
        raise InputError(f"`{text}` cannot name a variable. Give a name such as x or x_1.")
    return text


def box_as_data(box: Box) -> list[list[str]]:
    return [[name, str(low or "-inf"), str(high or "inf")] for name, low, high in box]


def box_from_data(data: Iterable[list[str]]) -> Box:
    def end(text: str, infinite: str) -> Expr | None:
        return None if text == infinite else formula(text)

    return tuple(Range(as_name(x), end(low, "-inf"), end(high, "inf")) for x, low, high in data)
