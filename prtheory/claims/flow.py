"""A statement about the time that the flow of a drift takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Annotated

import numpy as np

from ..formula import Expr, Operand, Relation, formula, maximum, minimum, sqrt, variables
from ..formula.logic import Compound, Word, joined
from ..formula.parse import relation
from ..outcome import Outcome
from ..simulate.fields import drift_of
from ..simulate.limits import euler, ode
from ..simulate.state import State
from .evidence import Context, Evidence, Strength, Table
from .fields import Parsed, parsed
from .notation import Printer
from .starts import start_text, starts_text
from .statement import Written

_SLACK = 1e-6  # The integrator's relative error in a time is well below this.
_ODE_ERROR, _EULER_ERROR = Fraction(1, 10**10), Fraction(1, 10**13)  # relative, in r² and in s
r, r2, s, t, Psi = variables("r r2 s t Psi")


@dataclass(frozen=True)
class Phase(Parsed):
    """It ends when `until` holds, and lasts at most `time`: a formula in r and s at its start."""

    until: Annotated[Relation, relation]
    time: Annotated[Operand, parsed]


@dataclass(frozen=True)
class Flow(Written):
    """From each start, the ODE of the drift (ᾱ, β̄) passes through the phases in time.

    With a dimension `d`, it is the Euler path with the step 1/d that does.
    """

    drift: Annotated[Sequence[Expr], parsed]
    phases: Sequence[Phase]
    starts: Annotated[Sequence[tuple[Operand, Operand]], parsed]
    d: int | None = None

    def lines(self, show: Printer) -> list[str]:
        path = "The flow" if self.d is None else f"The Euler path with step 1/{self.d}"
        lines = [show.words(f"{path} of the drift reaches")]
        for i, phase in enumerate(self.phases):
            lead = show.words("and then ") if i else ""
            lines += [lead + show(phase.until), show.words("within the time ") + show(phase.time)]
        if any(formula(phase.time).variables for phase in self.phases):
            lines.append(show.words("with each time taken at the start of its phase"))
        return lines

    def scope(self) -> str:
        return f"from {starts_text(self.starts)}"

    def check(self, context: Context) -> Evidence:
        columns, rows = ["start (r², s)", "phase", "time", "bound"], []
        how = f"Integrated in floating point, with a relative slack of {_SLACK:g} on each time."
        for start in self.starts:
            state = drift_of(self.drift, start, self.d or np.inf).start(start)
            for i, phase in enumerate(self.phases, 1):
                bound = float(state.evaluate(formula(phase.time)))
                if not np.isfinite(bound):
                    where = start_text(start)
                    return Evidence(Outcome.ERROR, None, f"`{phase.time}` is {bound} from {where}.")
                surely, possibly = self._allowing_for_error(state, phase.until)
                limit = bound * (1 + _SLACK)
                time, end = self._passage(state, surely, limit)
                if time is None and self._passage(state, possibly, limit)[0] is not None:
                    reason = (
                        f"From {start_text(start)} the path comes within its rounding error of "
                        f"`{phase.until}`, and no nearer in time. Leave the phase some room."
                    )
                    return Evidence(Outcome.INCONCLUSIVE, None, reason)
                state = end
                taken = "longer" if time is None else f"{time:.6g}"
                rows.append([start_text(start), str(i), taken, f"{bound:.6g}"])
                if time is None:
                    witness = dict(zip(columns, rows[-1], strict=True))
                    return Evidence(Outcome.REFUTED, Strength.TESTED, how, witness)
        if not rows:
            return Evidence(Outcome.INCONCLUSIVE, None, "There is no start, or no phase.")
        return Evidence(Outcome.HOLDS, Strength.TESTED, how, table=Table(columns, rows))

    def _allowing_for_error(self, state: State, until: Relation) -> tuple[Relation, Relation]:
        """The relation at all states within the path's error, and at some of them."""
        if state.meets(until):
            return until, until
        return self._with_error(until)

    def _with_error(self, until: Relation) -> tuple[Relation, Relation]:
        if isinstance(until, Compound):  # part by part, so that `ode` sees where each one turns
            surely, possibly = zip(*map(self._with_error, until.parts), strict=True)
            word: Word = "or" if until.word == "or" else "and"
            return joined(word, *surely), joined(word, *possibly)
        size, margins = _ODE_ERROR if self.d is None else _EULER_ERROR, []
        for error in (size, -size):
            more = error * r2
            across = {r2: r2 + more, r: sqrt(r2 + more), t: sqrt(maximum(t**2 + more, 0))}
            margins.append(until.margin.subs({**across, Psi: maximum(Psi + more, 0)}))
            margins.append(until.margin.subs({s: s + error * s}))
        least, most = reduce(minimum, margins), reduce(maximum, margins)
        return (least > 0, most > 0) if until.strict else (least >= 0, most >= 0)

    def _passage(self, state: State, until: Relation, limit: float) -> tuple[float | None, State]:
        """When and where the path first meets `until`, if it does within the limit."""
        if state.meets(until):
            return 0.0 if limit >= 0 else None, state
        if self.d is None:
            path = ode(self.drift, state, limit + _SLACK, until=until)
            first, met = -1, path.reached
        else:
            path = euler(self.drift, state, self.d, int(limit * self.d))
            margins = np.broadcast_to(path.states.evaluate(until.margin), path.at.shape)
            holds = margins > 0 if until.strict else margins >= 0
            first, met = int(np.argmax(holds)), bool(holds.any())
        time = float(path.at[first])
        return time if met and time <= limit else None, path.states[first]
