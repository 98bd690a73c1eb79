"""Inequalities for all cases of some kind, attacked by a search that steers towards the bound."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any

from ..errors import InputError
from ..outcome import Outcome
from .at_cases import Bound, name_of, parameters, stored
from .cases.case import Case
from .evidence import Context, Evidence, Strength, Table

_DRAWS_LITERALS = "hypothesis.internal.conjecture.providers.HypothesisProvider._maybe_draw_constant"


@dataclass
class Trials:
    """What became of the cases that were tried."""

    tried: int = 0  #: those that met the hypotheses
    undecided: int = 0  #: those at which the two sides agree to within the precision
    repeatable: bool = True  #: whether the seed alone decided which they were
    #: The last refutation or error, which after shrinking is the simplest.
    finding: Evidence | None = None
    #: For each inequality, by its index: the greatest `Sides.closeness`, and the case that had it.
    closest: dict[int, tuple[float, dict[str, str]]] = field(default_factory=dict)


class _Failed(Exception):
    """Tells Hypothesis to shrink the case."""


@dataclass(frozen=True)
class Property(Bound):
    """Inequalities that hold for every case that meets the hypotheses.

    `over` gives each name, or tuple of names, a Hypothesis strategy, or a function from earlier
    names to a strategy. The `witnesses` are tried first, so a mutant that one of them refutes is
    refuted at every seed. Finding no counterexample is only ever a test.
    """

    over: Mapping[Any, Any]
    _: KW_ONLY
    witnesses: Annotated[Sequence[Mapping[Any, Any]], stored] = ()
    examples: tuple[int, int, int] = (50, 500, 5000)  #: at quick, standard and deep effort

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.over, Mapping) or not self.over:
            raise InputError("Give each name its strategy, as in over={X: laws()}.")
        names: list[str] = []
        for key, source in self.over.items():
            if not (hasattr(source, "flatmap") or callable(source)):
                raise InputError(f"{source!r} is not a strategy. Give {key} one, such as laws().")
            needed = map(name_of, parameters(source) if callable(source) else ())
            if later := min(set(needed) - set(names), default=None):
                raise InputError(f"The strategy of {key} needs `{later}`. Put that first in over.")
            names += _names(key)
        for witness in self.witnesses:
            if set(witness) != set(names):
                raise InputError(
                    f"A witness has values for {', '.join(witness)}. "
                    f"Give it values for {', '.join(names)}."
                )

    def scope(self) -> str:
        return "generated cases"

    def check(self, context: Context) -> Evidence:
        self.require((name for key in self.over for name in _names(key)), "over={...}")
        known = self.at(self.witnesses)
        return self.against(known, context) if known.finding is None else known.finding

    def case(self, values: Mapping[str, Any]) -> Case:
        return Case(values, self.where)

    def at(self, witnesses: Sequence[Mapping[str, Any]]) -> Trials:
        known = Trials()
        for witness in witnesses:
            if known.finding is None:
                self._attempt(witness, known, "A stored case")
        return known

    def against(self, known: Trials, context: Context) -> Evidence:
        """The evidence from a search, after witnesses that found nothing."""
        found = self.search(context.pick(*self.examples), int(context.seeds().generate_state(1)[0]))
        if found.finding is not None:
            return found.finding
        if not found.tried:
            mend = "No generated case met the hypotheses. Generate cases that do."
            return Evidence(Outcome.INCONCLUSIVE, None, mend)
        rows = [
            [self.plain(relation), *_closest(found, i), _closest(known, i)[0]]
            for i, relation in enumerate(self.relation)
        ]
        reached = ", ".join(row[1] for row in rows)
        summary = (
            f"No counterexample in {found.tried} generated and {known.tried} stored cases. The "
            f"closest ratio of the two sides in the search, where 1 is equality: {reached}."
        )
        if found.undecided:
            summary += f" In {found.undecided} cases the sides agree to within the precision."
        if not found.repeatable:
            summary += " With this version of Hypothesis, the same seed may give other cases."
        informative = len(found.closest) == len(self.relation) and found.undecided < found.tried
        return Evidence(
            Outcome.HOLDS if informative else Outcome.INCONCLUSIVE,
            Strength.TESTED,
            summary,
            table=Table(["Inequality", "Closest generated", "At", "Closest stored"], rows),
        )

    def search(self, examples: int, seed: int, *, shrink: bool = True) -> Trials:
        """Let Hypothesis look for a counterexample, with no help from the witnesses."""
        import hypothesis
        from hypothesis import HealthCheck, Phase, Verbosity
        from hypothesis.errors import Flaky, Unsatisfiable

        found, phases = Trials(), [Phase.generate, Phase.target]
        if shrink:
            phases.append(Phase.shrink)

        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples,
            phases=phases,
            database=None,
            deadline=None,
            derandomize=False,
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @hypothesis.given(self._cases())
        def attack(values: dict[str, Any]) -> None:
            scores = self._attempt(values, found, "A generated case")
            if scores is None:
                raise _Failed
            hypothesis.assume(scores)
            for i, score in enumerate(scores):
                hypothesis.target(score, label=str(i))

        with _without_literals() as repeatable:
            found.repeatable = repeatable
            try:
                attack()
            except (_Failed, Unsatisfiable):  # `suppress` would reach into Flaky, which is a group.
                pass
            except Flaky:
                mend = "The same case gave two results. Keep randomness out of the quantities."
                found.finding = Evidence(Outcome.ERROR, None, mend)
        return found

    def _cases(self) -> Any:
        """The strategy for a value of each name."""
        from hypothesis import strategies

        sources = [(key, _names(key), _strategy_from(source)) for key, source in self.over.items()]

        def case(draw: Callable[[Any], Any]) -> dict[str, Any]:
            values: dict[str, Any] = {}
            for key, names, strategy in sources:
                drawn = draw(strategy(values))
                values.update(zip(names, drawn if type(key) is tuple else [drawn], strict=True))
            return values

        return strategies.composite(case)()

    def _attempt(self, values: Mapping[str, Any], log: Trials, kind: str) -> list[float] | None:
        """The closeness of each inequality; none if the case is excluded, and None if it fails."""
        case = self.case(values)
        try:
            if not self.admits(case):
                return []
            found = []
            for relation in self.relation:
                found.append(case.sides(relation))
                if found[-1].holds is False:
                    log.finding = self.refutation(case, relation, kind)
                    return None
        except Exception as error:  # The user's own function may raise anything.
            name = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            summary = f"{kind} could not be computed. {name}{error}"
            log.finding = Evidence(Outcome.ERROR, None, summary, case.describe())
            return None
        log.tried += 1
        log.undecided += any(sides.holds is None for sides in found)
        scores = [sides.closeness for sides in found]
        for i, (sides, score) in enumerate(zip(found, scores, strict=True)):
            if not sides.vacuous and (i not in log.closest or score > log.closest[i][0]):
                log.closest[i] = score, Case(values, {}).describe()
        return scores


@contextmanager
def _without_literals() -> Iterator[bool]:
    """Keep Hypothesis from drawing the literals of imported modules, and tell whether that worked.

    They differ between a worker and its caller, and so would the cases of one seed. Hypothesis has
    no public switch for them.
    """
    from unittest.mock import patch

    with ExitStack() as stack:
        try:
            stack.enter_context(patch(_DRAWS_LITERALS, lambda *_, **__: None))
            patched = True
        except (AttributeError, ImportError):
            patched = False
        yield patched


def _strategy_from(source: Any) -> Callable[[Mapping[str, Any]], Any]:
    """A strategy, or a function of earlier names, as a function of the values so far."""
    if not callable(source):
        return lambda _: source
    needed = {name: name_of(name) for name in parameters(source)}
    return lambda values: source(**{name: values[key] for name, key in needed.items()})


def _names(key: Any) -> list[str]:
    return [name_of(name) for name in (key if type(key) is tuple else [key])]


def _closest(search: Trials, i: int) -> tuple[str, str]:
    score, case = search.closest.get(i, (None, {}))
    if score is None or score < 0:
        return "none" if score is None else "0 = 0", ""
    return f"{score:.3f}", ", ".join(f"{name} = {value}" for name, value in case.items())
