"""Checking one claim: its statement, then its mutants, each on a worker and within a time limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from flint import ctx
from mpmath import mp

from ...exposition import Exposition
from ...formula import evaluate, formula, latex
from ...outcome import Outcome
from ...workers import DeadlinePassed, Routine, TaskTimedOut, Worker, WorkerDied
from ..claim import Claim, id_of
from ..evidence import Context, Evidence
from ..fields import substitute
from .record import Constant, MutantResult, Mutants, Result, as_stored

T = TypeVar("T")

#: The seconds that one check may take, by effort. A claim marked `slow` has ten times as long.
CHECK_SECONDS = {"quick": 45, "standard": 600, "deep": 6 * 3600}
RUN_OUT_OF_TIME = Evidence(
    Outcome.INCONCLUSIVE, None, "The run's time limit passed first. Give it more with --timeout."
)
KILLED_ITS_WORKER = Evidence(Outcome.ERROR, None, "The check killed its worker process.")
SEARCHED_ANEW = "A stored certificate did not fit, so a new search was made."
_NOT_TRIED = Evidence(Outcome.INCONCLUSIVE, None, "Not tried, as the claim's check did not finish.")


@dataclass(frozen=True)
class _Wording:
    """How a claim reads. Finding out can take a derivation, so that is a worker's task too."""

    text: str = ""
    latex: str = ""
    scope: str = ""
    constants: Sequence[Constant] = ()
    exposition: Exposition | None = None


class _Unfinished(Exception):
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence


@dataclass(frozen=True)
class Checker:
    """What all the checks of a run have in common, on whichever machine they run."""

    context: Context
    timeout: float | None = None  #: for each check, in the place of `CHECK_SECONDS`
    #: Of Arb and of mpmath. Each check starts with the caller's, whatever the one before it left.
    bits: tuple[int, int] = field(default_factory=lambda: (ctx.prec, mp.prec))

    def check(self, claim: Claim, worker: Worker) -> Routine[Result]:
        claim = replace(claim, uses=claim.parents)  # It travels without its ancestors.
        wording = _Wording()
        try:
            worded = yield from self._on(worker, _wording, claim)
            if isinstance(worded, Evidence):
                return unfinished(claim, worded)
            wording = worded
            evidence = yield from self._on(worker, partial(_evidence, self.context, None), claim)
        except _Unfinished as stop:  # Its mutants would most likely end in the same way.
            return unfinished(claim, stop.evidence, wording)
        mutants = []
        for i in range(len(claim.mutants)):
            try:
                found = yield from self._on(worker, partial(_evidence, self.context, i), claim)
            except _Unfinished as stop:
                found = stop.evidence
            mutants.append(found)
        return _result(claim, wording, evidence, mutants)

    def limit(self, claim: Claim) -> float:
        return self.timeout or CHECK_SECONDS[self.context.effort] * (10 if claim.slow else 1)

    def _on(
        self, worker: Worker, step: Callable[[Claim], T], claim: Claim
    ) -> Routine[T | Evidence]:
        limit = self.limit(claim)
        try:
            return (yield from worker.call(partial(self._attempt, step, claim), limit))
        except TaskTimedOut:
            why = f"The check ran out of time at {limit:g} s. Give it more with --check-timeout."
            raise _Unfinished(Evidence(Outcome.INCONCLUSIVE, None, why)) from None
        except DeadlinePassed:
            raise _Unfinished(RUN_OUT_OF_TIME) from None
        except WorkerDied:
            raise _Unfinished(KILLED_ITS_WORKER) from None

    def _attempt(self, step: Callable[[Claim], T], claim: Claim) -> T | Evidence:
        try:
            with ctx.workprec(self.bits[0]), mp.workprec(self.bits[1]):
                return step(claim)
        except (Exception, SystemExit) as error:
            return error_of(error)


def error_of(error: BaseException) -> Evidence:
    return Evidence(Outcome.ERROR, None, f"{type(error).__name__}: {error}")


def unfinished(claim: Claim, evidence: Evidence, wording: _Wording | None = None) -> Result:
    """The result of a claim whose own check came to no end, for the reason in `evidence`."""
    return _result(claim, wording or _Wording(), evidence, [_NOT_TRIED] * len(claim.mutants))


def _evidence(context: Context, mutant: int | None, claim: Claim) -> Evidence:
    """Check the claim's statement, or the mutant of that number."""
    if mutant is None:
        own = replace(context, key=claim.id, stored=claim.certificates)
        return as_stored(_telling_of_a_search(_with_a_second_opinion(own, claim), claim))
    statement = claim.all_mutants()[mutant].apply(claim.statement, claim.constants)
    return as_stored(statement.check(replace(context, key=f"{claim.id}#{mutant}")))


def _telling_of_a_search(evidence: Evidence, claim: Claim) -> Evidence:
    if claim.certificates and any(x not in claim.certificates for x in evidence.certificates):
        return replace(evidence, summary=f"{evidence.summary} {SEARCHED_ANEW}")
    return evidence


def _with_a_second_opinion(context: Context, claim: Claim) -> Evidence:
    if claim.second_opinion is None:
        return claim.checked_statement().check(context)
    context = replace(context, false_alarm=context.false_alarm / 2)
    if not (first := claim.checked_statement().check(context)):
        return first
    if not (second := substitute(claim.second_opinion, claim.constants).check(context)):
        return replace(second, summary=f"The second opinion: {second.summary}")
    return replace(first, summary=f"{first.summary}\nA second opinion: {second.summary}")


def _wording(claim: Claim) -> _Wording:
    statement = claim.checked_statement()
    constants = [
        Constant(
            str(name),
            str(value),
            latex(name),
            latex(value),
            "" if value.variables else f"{evaluate(value):.10g}",
        )
        for name, value in zip(claim.constants, map(formula, claim.constants.values()), strict=True)
    ]
    words = str(statement.text()), str(statement.latex()), str(statement.scope())
    return _Wording(*words, constants, statement.exposition())


def _result(claim: Claim, wording: _Wording, evidence: Evidence, found: list[Evidence]) -> Result:
    mutants = [
        MutantResult(mutant.description, each.outcome, each.summary, each.witness)
        for mutant, each in zip(claim.all_mutants(), found, strict=True)
    ]
    return Result(
        id=claim.id,
        section="",
        title=claim.title or claim.id,
        source=claim.source,
        provenance=claim.provenance,
        statement=wording.text,
        latex=wording.latex,
        scope=wording.scope,
        expected=claim.expected,
        outcome=evidence.outcome,
        strength=evidence.strength,
        uses=claim.parents,
        constants=list(wording.constants),
        corrected_by=id_of(claim.corrected_by) if claim.corrected_by else None,
        note=claim.note,
        on_paper=claim.on_paper,
        asymptotic=claim.asymptotic,
        derivation=list(claim.derivation),
        evidence=evidence,
        mutants=Mutants(len(mutants), sum(m.outcome == Outcome.REFUTED for m in mutants), mutants),
        correction=claim.correction,
        exposition=wording.exposition,
    )
