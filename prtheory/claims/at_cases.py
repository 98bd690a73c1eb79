"""Inequalities between computed quantities, at listed cases: exactly, or by simulation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import Parameter, signature
from textwrap import wrap
from typing import Annotated, Any

import numpy as np

from ..errors import InputError
from ..formula import Expr, Operand, Relation, formula, relations, var
from ..formula.functionals import functionals, is_plain
from ..formula.tokens import plain_name
from ..outcome import Outcome
from .cases.case import Case, Sides, brief, weakest
from .cases.draws import Sample
from .evidence import Context, Evidence, Plot, Series, Strength, Table
from .fields import parsed
from .notation import Printer
from .quantities import Definition, Quantity
from .statement import Written


def _links(items: Any) -> list[Relation]:
    many = items if isinstance(items, list | tuple) else [items]
    return [link for item in many for link in relations(item)]


def name_of(key: Any) -> str:
    """The name that a variable, or text for one, stands for."""
    return plain_name(str(key).strip())


def stored(cases: Sequence[Mapping[Any, Any]]) -> list[dict[str, Any]]:
    """Cases as people write them: text is a formula, and a float is the decimal that was typed."""
    if isinstance(cases, Mapping) or not all(isinstance(case, Mapping) for case in cases):
        raise InputError("Give the cases as a list of dictionaries, such as [{x: 1, y: 2}].")
    return [
        {name_of(key): formula(x) if isinstance(x, str | float) else x for key, x in case.items()}
        for case in cases
    ]


def _definitions(where: Mapping[Any, Any]) -> dict[str, Definition]:
    for name, item in where.items():
        if callable(item):
            raise InputError(f'Write {name} as Quantity(function, [X, ...], "words about #1").')
    return {
        name_of(name): item if isinstance(item, Quantity) else formula(item)
        for name, item in where.items()
    }


@dataclass(frozen=True)
class Bound(Written):
    """What the statements about cases share: inequalities, definitions and hypotheses."""

    relation: Annotated[Any, _links]  #: an inequality, a chain as text, or a list of them
    _: KW_ONLY
    about: str = ""  #: in words, what the names stand for
    #: a quantity or a formula by name
    where: Annotated[Mapping[Any, Any], _definitions] = field(default_factory=dict)
    given: Annotated[Any, _links] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.relation:
            raise InputError("The statement has no inequality. Give at least one.")

    def require(self, names: Iterable[str], place: str) -> None:
        """Refuse a name that is used before it has a value, or is given two.

        This waits for the check, because a claim's constants are put in after construction.
        """
        known = set(names)
        for name, item in [*self.where.items(), *(("", r) for r in self.relation + self.given)]:
            if unknown := item.variables - known:
                raise InputError(
                    f"`{min(unknown)}` has no value in `{item}`. "
                    f"Give it one in {place}, or define it earlier in where={{...}}."
                )
            if name and name in known:
                raise InputError(f"`{name}` is both in {place} and in where={{...}}. Drop one.")
            known.add(name)

    def admits(self, case: Case) -> bool:
        """Whether the case certainly meets the hypotheses."""
        return all(case.meets(condition) for condition in self.given)

    def refutation(self, case: Case, relation: Relation, found: str) -> Evidence:
        sides = case.sides(relation)
        summary = (
            f"{found} breaks {self.plain(relation)}: the side that should be the smaller is "
            f"{brief(sides.small)}, and the other is {brief(sides.large)}."
        )
        return Evidence(Outcome.REFUTED, case.strength, summary, case.describe())

    def lines(self, show: Printer) -> list[str]:
        lines = [show(relation) for relation in self.relation]
        if self.about:
            lines += map(show.words, wrap(f"for {self.about}", 70))
        if self.given:
            lines.append(show.words("given ") + show.listed(map(show, self.given)))
        for i, (name, item) in enumerate(self.where.items()):
            meaning = item.written(show) if isinstance(item, Quantity) else show(item)
            lines.append(f"{show.words('and ' if i else 'with ')}{show(var(name))} = {meaning}")
        return lines


def parameters(function: Callable[..., Any]) -> list[str]:
    """The names for which a function needs values."""
    found = signature(function).parameters.values()
    named = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    return [p.name for p in found if p.default is p.empty and p.kind in named]


@dataclass(frozen=True)
class AtCases(Bound):
    """Inequalities that hold at each listed case. As strong as the weakest quantity in them."""

    cases: Annotated[Sequence[Mapping[Any, Any]], stored]
    _: KW_ONLY
    #: plot both sides against this, on logarithmic axes
    against: Annotated[Expr | str | None, formula] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.cases:
            raise InputError("The statement has no cases. List at least one.")

    def drawn(self) -> Sequence[str]:
        """The names that get their values from elsewhere than the list."""
        return ()

    def prepare(self, index: int, context: Context) -> Case:
        return Case(self.cases[index], self.where)

    def lines(self, show: Printer) -> list[str]:
        return [*super().lines(show), show.words("at the listed cases")]

    def method(self, context: Context, strength: Strength) -> str:
        return {
            Strength.EXACT: "Each listed case was computed in rational arithmetic.",
            Strength.CERTIFIED: "Each listed case was enclosed in interval arithmetic.",
        }.get(strength, "Each listed case was computed in floating point.")

    def labels(self) -> list[str]:
        described = (Case(case, {}).describe() for case in self.cases)
        return [", ".join(f"{name} = {x}" for name, x in case.items()) for case in described]

    def scope(self) -> str:
        return f"only at {'; '.join(self.labels())}"

    def check(self, context: Context) -> Evidence:
        for listed in self.cases:
            self.require([*listed, *self.drawn()], "every case")
        found: list[tuple[Case, list[Sides]]] = []
        rows = []
        for i, label in enumerate(self.labels()):
            case = self.prepare(i, context)
            if not self.admits(case):
                raise InputError(f"The case {label} does not meet the hypotheses. Drop it.")
            found.append((case, [case.sides(relation) for relation in self.relation]))
            for relation, sides in zip(self.relation, found[-1][1], strict=True):
                if sides.holds is False:
                    return self.refutation(case, relation, "A listed case")
                rows.append([label, self.plain(relation), brief(sides.small), brief(sides.large)])
        strength = weakest(*(case.strength for case, _ in found))
        summary = self.method(context, strength)
        if undecided := sum(any(sides.holds is None for sides in row) for _, row in found):
            summary += f" At {undecided} the sides overlap."
        return Evidence(
            Outcome.INCONCLUSIVE if undecided else Outcome.HOLDS,
            strength,
            summary,
            table=Table(["Case", "Inequality", "Smaller side", "Larger side"], rows),
            plot=self._plot(found),
        )

    def _plot(self, found: Sequence[tuple[Case, list[Sides]]]) -> Plot | None:
        if self.against is None:
            return None
        x = [float(case.value(formula(self.against))) for case, _ in found]
        series = {}
        for side in (side for r in self.relation for side in (r.lhs, r.rhs)):
            y = [float(case.value(side)) for case, _ in found]
            item = self.where.get(side.name, side)
            measured = isinstance(item, Quantity) or not is_plain(item)
            series[side] = Series(self.plain(side), x, y, line=not measured)
        positive = all(y > 0 for each in series.values() for y in each.y)
        return Plot(str(self.against), "value", list(series.values()), min(x) > 0, positive)


@dataclass(frozen=True)
class Simulated(AtCases):
    """Inequalities about simulated variables, decided on confidence intervals at listed cases.

    `draw(rng, n, ...)` returns one array of n independent runs for each name in `variables`. Its
    other parameters name numbers of the case, and get them as floats. `chance` and `gap` of the
    variables are confidence intervals, and an inequality holds only if it holds all over them.
    """

    _: KW_ONLY
    draw: Callable[..., Any]
    variables: Sequence[Expr | str]
    #: at quick effort; standard takes 4 times as many, and deep 32 times
    runs: Annotated[Operand | str, parsed]

    def drawn(self) -> Sequence[str]:
        return [name_of(name) for name in self.variables]

    def prepare(self, index: int, context: Context) -> Case:
        fixed = Case(self.cases[index], self.where)
        n = int(float(fixed.value(formula(self.runs)))) * context.pick(1, 4, 32)
        if n < 1:
            raise InputError(f"`runs` comes to {n}. Give at least 1.")
        columns = self._draw(fixed, n, context.rng(index))
        definitions = [*self.where.values(), *self.cases[index].values()]
        quantities = [item for item in definitions if isinstance(item, Quantity)]
        formulas = [item for item in definitions if isinstance(item, Expr)]
        formulas += [*self.relation, *self.given, *(x for item in quantities for x in item.args)]
        intervals = len(quantities) + len(functionals(*formulas))
        miss = context.false_alarm / (len(self.cases) * max(intervals, 1))
        samples = {name: Sample(var(name), {name: x}, miss) for name, x in columns.items()}
        case = Case({**self.cases[index], **samples}, self.where)
        case.strength = weakest(fixed.strength, Strength.STATISTICAL)
        return case

    def _draw(self, fixed: Case, n: int, rng: np.random.Generator) -> dict[str, Any]:
        """An array for each variable, of the type in which `draw` gave it."""
        wanted = parameters(self.draw)[2:]
        if missing := set(map(name_of, wanted)) - {*fixed.chosen, *self.where}:
            raise InputError(f"`draw` needs `{min(missing)}`. Give it a value in every case.")
        draws = self.draw(rng, n, **{name: float(fixed[name_of(name)]) for name in wanted})
        table = np.atleast_2d(np.asarray(draws, dtype=float))
        if table.shape != (len(self.variables), n) or not np.isfinite(table).all():
            raise InputError(
                f"`draw` gave the shape {table.shape} for n = {n}. Return n finite numbers for "
                f"each of {', '.join(self.drawn())}."
            )
        rows = map(np.asarray, draws if np.ndim(draws[0]) else [draws])
        columns = (row.astype(int) if row.dtype == bool else row for row in rows)
        return dict(zip(self.drawn(), columns, strict=True))

    def method(self, context: Context, strength: Strength) -> str:
        return (
            "Each listed case was simulated. The confidence intervals are finite-sample ones, and "
            f"together they miss with probability at most {context.false_alarm:.1e}."
        )
