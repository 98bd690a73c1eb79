"""What to do about a solution that did not converge. An option is tried before it is named."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .problem import Problem
from .solution import MIX, NOISIEST, SQUARED, USEFUL_ERROR, Solution, rounded_up


def on_large_error(problem: Problem, solution: Solution) -> str:
    """For an x that fits and is determined, but not closely enough."""
    if problem.tolerance is not None:
        cause, mend = "Noise as large as the tolerance", "Lower the tolerance, if b is more exact."
    elif problem.rounding > 1e-10:
        cause, mend = "The rounding of the data", "Measure or compute them in double precision."
    elif problem.rows.matrix.is_complex:  # Rows that barely link the parts of x are a cause too.
        cause, mend = "The rounding of the data", f"{MIX} Use columns that are less alike."
    else:
        cause, mend = "The rounding of the data", "Use columns that are less alike, or fewer."
    note = (
        f"{cause} can move x by {solution.error_bound:.2g} of its norm, as A is conditioned. {mend}"
    )
    if solution.error_bound <= USEFUL_ERROR:
        enough = {"max_error": rounded_up(solution.error_bound)}
        note += f" Or accept that error with {_spelled(enough)}."
    return note


@dataclass(frozen=True)
class _Trial:
    """The problem solved under another view of b: the view in words, and the options it takes."""

    problem: Problem
    solution: Solution
    causes: tuple[str, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)

    def again(self, cause: str, **options: Any) -> "_Trial":
        problem = replace(self.problem, **options)
        return _Trial(problem, problem.solved(), (*self.causes, cause), self.options | options)


def on_no_fit(problem: Problem, failed: Solution) -> str:
    """Why no x was found that fits."""
    trial = _best_reading(_Trial(problem, failed))
    residual = trial.solution.residual
    if trial.solution.tolerance < residual < NOISIEST:
        # The fit has absorbed as many of the m dimensions of the noise as it has unknowns.
        rows = problem.rows
        unknowns = 2 * rows.rank - 1 if rows.matrix.is_complex else rows.rank
        noise = residual / np.sqrt(1 - unknowns / (rows.count + 1))
        cause = f"b looks noisy or rounded: the best fit leaves {residual:.2g} of it unexplained."
        trial = trial.again(cause, tolerance=rounded_up(1.2 * noise))

    found, options, words = trial.solution, dict(trial.options), list(trial.causes)
    if found.converged or found.error_bound <= USEFUL_ERROR:
        if not found.converged:
            options["max_error"] = rounded_up(found.error_bound)
        if options:
            lead = "If you expect that much, solve" if "tolerance" in options else "Solve"
            words.append(f"{lead} again with {_spelled(options)}.")
        return " ".join(words)
    # The same noise moves a complex x further, so that it passes the useful error sooner.
    near = 0.15 if found.complex and found.determined else 0.01
    if residual < near and found.residual <= found.tolerance and not found.skipped:
        if found.determined:
            words.append(
                f"As A is conditioned, that can move x by {found.error_bound:.2g} of its norm."
            )
            return " ".join([*words, "Measure b more exactly."])
        return " ".join([*words, *found.notes])
    hint = "" if failed.complex else " If x may be complex, try --complex."
    return (
        "No attempt came near a fit. Check that b holds |Ax| for these rows, in their order, with "
        "few entries wrong. If so, add rows: the algorithm wants about "
        f"{problem.rows.wanted} random ones, and more if b is noisy.{hint}"
    )


def _best_reading(given: _Trial) -> _Trial:
    """b may hold the magnitudes, their squares, or the products with their signs."""
    problem = given.problem
    if given.solution.residual < 1e-3:  # A wrong reading is never that near.
        return given
    if problem.squared:
        cause = "b does not look squared: it fits far better than its square roots do."
    else:
        cause = SQUARED
    others = [given.again(cause, squared=not problem.squared)]
    if problem.b.min() < 0 and others[0].solution.residual > given.solution.tolerance:
        signless = replace(problem, b=np.abs(problem.b), squared=False)
        cause = "b has negative entries, and their sizes fit far better. Pass abs(b)."
        options = {"squared": False} if problem.squared else {}
        others.append(_Trial(signless, signless.solved(), (cause,), options))
    best = min(others, key=lambda trial: trial.solution.residual)
    return best if best.solution.residual < given.solution.residual / 2 else given


def _spelled(options: dict[str, Any]) -> str:
    """The options as the command takes them, and as `solve` does."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(flag if value else f"no {flag}")
        else:
            flags.append(f"{flag} {value}")
    keywords = ", ".join(f"{name}={value}" for name, value in options.items())
    return f"{' '.join(flags)} ({keywords} in Python)"
