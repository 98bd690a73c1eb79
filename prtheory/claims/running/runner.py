"""Running a suite: its claims are shared among workers, and their results make the record."""

import platform
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from math import inf
from time import monotonic
from typing import get_args

from ...errors import InputError
from ...workers import count
from ..claim import Suite
from ..evidence import Context, Effort
from ..numbered import numbered
from .checking import Checker
from .record import FORMAT, Result, Run
from .sharing import on_cluster, on_this_machine

#: The probability that a run of true claims fails, or passes a false one, through bad luck.
FALSE_ALARM = 1e-6
_LIBRARIES = (
    "prtheory",
    "hypothesis",
    "llvmlite",
    "mpmath",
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
    check_timeout: float | None = None,
    timeout: float | None = None,
    progress: Callable[[int], None] | None = None,
) -> Run:
    """Check the claims that match `patterns`, or all. `progress` is told of each that finishes.

    A claim's result depends on the suite, the effort and the seed, and not on the patterns or on
    the workers. A check is inconclusive if it takes more than `check_timeout` seconds, whose
    default depends on the effort, or is not done `timeout` seconds after the run began.

    >>> from prtheory.claims import Claim, Inequality, Suite
    >>> parabola = Inequality("x*(1 - x) <= c", on={"x": (0, 1)})
    >>> claim = Claim("top", statement=parabola, constants={"c": 0.25}, mutants=[{"c": 0.24}])
    >>> run = verify(Suite("A parabola", [claim]), jobs=1)
    >>> run.ok, run["top"].verdict
    (True, 'proved')
    """
    _require_time(timeout)
    deadline = monotonic() + (timeout or inf)
    checker, size = checker_for(suite, effort, seed, check_timeout), count(jobs)
    claims = suite.select(*patterns, quick=effort == "quick")
    results = {}

    def done(result: Result) -> None:
        results[result.id] = result
        if progress:
            progress(1)

    if scheduler is None:
        on_this_machine(claims, checker, size, deadline, done)
    else:
        on_cluster(claims, checker, scheduler, deadline, done)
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
        setting=suite.setting,
        numbered=numbered(suite.claims, suite.results),
    )


def checker_for(suite: Suite, effort: Effort, seed: int, check_timeout: float | None) -> Checker:
    """Every check of the suite gets an equal share of the false alarms."""
    if effort not in get_args(Effort):
        raise InputError(f"There is no effort `{effort}`. Choose quick, standard or deep.")
    if seed < 0:
        raise InputError(f"The seed {seed} is negative. Give a whole number from 0 up.")
    _require_time(check_timeout)
    checks = sum(1 + len(claim.mutants) for claim in suite.claims)
    return Checker(Context(effort, seed, false_alarm=FALSE_ALARM / checks), check_timeout)


def _require_time(seconds: float | None) -> None:
    if seconds is not None and not seconds > 0:
        raise InputError(f"A time limit of {seconds} s leaves no time. Give a positive number.")
