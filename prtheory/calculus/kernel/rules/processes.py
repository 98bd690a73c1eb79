"""From one step of a process to all of them.

Let τ be the first time, from 0 on, at which the state is in an event A. ever(A) is the probability
that it comes. mean_time(A) is the mean number of steps that are taken before it. mean_at(f, A) is
the mean of f at τ, which counts as 0 if τ never comes.
"""

from collections.abc import Sequence

from ....certify.kernel.goal import Range
from ....certify.kernel.rules.step import require
from ....formula.functionals import OF_A_PROCESS, as_event, indicator_of, is_plain
from ....formula.parse import formula, relation
from ....formula.parse_laws import LawParser
from ....formula.tree import Expr, Relation
from ..knowledge import ONE, ZERO, Knowledge
from .means import Terms, at_a_point, in_the_mean, read
from .step import Step, apply, rule


def at_the_start(known: Knowledge) -> dict[str, Expr]:
    return {each.name: each.start for each in known.lemma.state}


def after_a_step(known: Knowledge) -> dict[str, Expr]:
    return {each.name: each.next for each in known.lemma.state}


def one_step(
    known: Knowledge, invariant: Sequence[str], stop: Relation | None, steps: Sequence[Step]
) -> tuple[Knowledge, Knowledge]:
    """What is known at any state up to the stop, and in any step that is taken before it.

    The invariant holds at the start, and such a step keeps it. So it holds up to the stop.
    """
    require(known.lemma.state and not known.random, "this is not about a process")
    kept = [relation(str(text)) for text in invariant]
    state = known.with_names(Range(each.name, None, None) for each in known.lemma.state)
    state.learn(*kept)
    step = state.with_names(())
    if stop is not None:
        step.learn(stop.negation)
    step = step.with_a_draw()
    apply(step, steps)
    for scope, values in ((known, at_the_start(known)), (step, after_a_step(known))):
        scope.show_defined(*values.values())
        for each in kept:
            scope.show(each.subs(values))
    return state, step


def _of_the_process(text: str) -> tuple[Expr, Relation]:
    """A functional and its event."""
    found = formula(str(text), LawParser)
    require(found.op in OF_A_PROCESS, f"{found} is not about a process")
    require(all(map(is_plain, found.args)), f"{found} has another functional in it")
    return found, as_event(found.args[-1])


@rule("induction on the number of steps")
def induction(
    known: Knowledge, text: str, invariant: Sequence[str], other_text: str, steps: Sequence[Step]
) -> list[Relation]:
    """The invariant rules out an event A, for ever or until another event B comes."""
    chance, A = _of_the_process(text)
    other, B = _of_the_process(other_text) if other_text else (ZERO, None)
    require(chance.op == "ever" and other.op in ("ever", "num"), "it bounds only ever(…)")
    known.admit(other)
    state, _ = one_step(known, invariant, B, steps)
    state.show(A.negation if B is None else B | A.negation)
    if B is not None:  # After B nothing is known of the state, and A must still have a meaning.
        anywhere, _ = one_step(known, [], None, [])
        anywhere.show_defined(indicator_of(A))
    known.finite.append(chance)
    return [chance <= other]


@rule("optional stopping, for a non-negative supermartingale")
def stopping(
    known: Knowledge,
    text: str,
    V_text: str,
    invariant: Sequence[str],
    steps: Sequence[Step],
    constant: str,
    terms: Terms,
) -> list[Relation]:
    """Let V ≥ 0, let E[V'] + cost ≤ V before τ, and let 0 ≤ payoff ≤ V at τ.

    Then V plus the costs so far, stopped at τ, is a supermartingale. By Fatou's lemma, the mean of
    all costs and the payoff is at most the first V. For ever(A), that is Ville's inequality.
    """
    (functional, A), V = _of_the_process(text), formula(str(V_text))
    cost = ONE if functional.op == "mean_time" else ZERO
    payoff = {"ever": ONE, "mean_time": ZERO, "mean_at": functional.args[0]}[functional.op]
    state, step = one_step(known, invariant, A, steps)
    state.show(V >= 0)
    state.show(A.negation | (payoff <= V))
    if functional.op == "mean_at":
        state.show(A.negation | (payoff >= 0))
    above = read(step, constant, terms)
    step.show(V.subs(after_a_step(known)) <= at_a_point(above))
    step.show(in_the_mean(above) <= (V if cost is ZERO else V - cost))
    known.finite.append(functional)
    return [functional <= V.subs(at_the_start(known))]
