"""Running a suite: every claim, then its mutants, each with its own seed and budget."""

import platform
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import get_args

import cloudpickle
from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky import BrokenProcessPool
from threadpoolctl import threadpool_limits

from ..errors import InputError
from ..formula import evaluate, formula, latex
from ..workers import workers
from .claim import Claim, Suite, id_of
from .evidence import Context, Effort, Evidence, Outcome
from .record import FORMAT, Constant, MutantResult, Mutants, Result, Run, as_stored
from .statement import Statement

#: The probability that a run of true claims fails, or passes a false one, through bad luck.
FALSE_ALARM = 1e-6
_LIBRARIES = (
    "prtheory",
    "hypothesis",
    "mpmath",
    "numba",
    "numpy",
    "python-flint",
    "scipy",
    "sympy",
)


def verify(
    suite: Suite,
    *patterns: str,
    effort: Effort = "standard",
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Check the claims that match `patterns`, or all. `progress` is told of each that finishes.

    A claim's result depends on the suite, the effort and the seed, and not on the patterns or on
    the workers.
    """
    if effort not in get_args(Effort):
        raise InputError(f"There is no effort `{effort}`. Choose quick, standard or deep.")
    if seed < 0:
        raise InputError(f"The seed {seed} is negative. Give a whole number from 0 up.")
    claims = suite.select(*patterns, quick=effort == "quick")
    checks = sum(1 + len(claim.mutants) for claim in suite.claims)
    context = Context(effort, seed, false_alarm=FALSE_ALARM / checks)
    results = {}
    with workers(jobs, scheduler):
        alone = scheduler is None and (jobs == 1 or len(claims) == 1)
        for result in (_check(c, context) for c in claims) if alone else _shared(claims, context):
            results[result.id] = result
            if progress:
                progress(1)
    return Run(
        format=FORMAT,
        suite=suite.title,
        description=suite.description,
        arguments=[],
        patterns=list(patterns),
        left_out=[claim.id for claim in suite.claims if not patterns and claim not in claims],
        seed=seed,
        effort=effort,
        false_alarm=FALSE_ALARM,
        versions={"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
        claims=[
            replace(results[claim.id], section=section.title)
            for section in suite.sections
            for claim in section.claims
            if claim.id in results
        ],
    )


def _shared(claims: Sequence[Claim], context: Context) -> Iterator[Result]:
    """Check claims on the workers, in any order."""
    waiting = {}
    for claim in reversed(claims):  # Later claims tend to be longer, and long ones should go first.
        try:
            waiting[claim.id] = claim, cloudpickle.dumps(replace(claim, uses=claim.parents))
        except Exception:  # It holds something that cannot travel, such as an open file.
            yield _check(claim, context)
    try:
        tasks = [delayed(_check_packed)(packed, context) for _, packed in waiting.values()]
        # Neighbours share derivations and compiled chains, so a long suite goes out in short runs.
        together = 1 + len(tasks) // (12 * effective_n_jobs(None))
        for result in Parallel(return_as="generator_unordered", batch_size=together)(tasks):
            del waiting[result.id]
            yield result
    except BrokenProcessPool:  # A worker died. Find the claim that kills it by going one at a time.
        for claim, packed in waiting.values():
            try:
                yield from Parallel()([delayed(_check_packed)(packed, context)])
            except BrokenProcessPool:
                death = Evidence(Outcome.ERROR, None, "The check killed its worker process.")
                yield _result(claim, death, [])


def _check_packed(packed: bytes, context: Context) -> Result:
    return _check(cloudpickle.loads(packed), context)


def _check(claim: Claim, context: Context) -> Result:
    def attempt(key: str, statement: Callable[[], Statement]) -> Evidence:
        try:
            return as_stored(statement().check(replace(context, key=key)))
        except (Exception, SystemExit) as error:
            return Evidence(Outcome.ERROR, None, f"{type(error).__name__}: {error}")

    with threadpool_limits(1):  # BLAS sums in another order on more threads.
        evidence = attempt(claim.id, claim.checked_statement)
        mutants = []
        for i, mutant in enumerate(claim.all_mutants()):
            found = attempt(
                f"{claim.id}#{i}", partial(mutant.apply, claim.statement, claim.constants)
            )
            mutants.append(
                MutantResult(mutant.description, found.outcome, found.summary, found.witness)
            )
    return _result(claim, evidence, mutants)


def _result(claim: Claim, evidence: Evidence, mutants: list[MutantResult]) -> Result:
    try:
        statement = claim.checked_statement()
        text, typeset, scope = statement.text(), statement.latex(), statement.scope()
    except Exception as error:
        text = typeset = scope = ""
        evidence = Evidence(Outcome.ERROR, None, f"{type(error).__name__}: {error}")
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
    return Result(
        id=claim.id,
        section="",
        title=claim.title or claim.id,
        source=claim.source,
        provenance=claim.provenance,
        statement=text,
        latex=typeset,
        scope=scope,
        expected=claim.expected,
        outcome=evidence.outcome,
        strength=evidence.strength,
        uses=claim.parents,
        constants=constants,
        corrected_by=id_of(claim.corrected_by) if claim.corrected_by else None,
        note=claim.note,
        on_paper=claim.on_paper,
        asymptotic=claim.asymptotic,
        derivation=list(claim.derivation),
        evidence=evidence,
        mutants=Mutants(len(mutants), sum(m.outcome == Outcome.REFUTED for m in mutants), mutants),
    )
