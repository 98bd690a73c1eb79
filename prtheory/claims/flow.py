"""A statement about the time that the flow of a drift takes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..formula import Expr, Operand, Relation, evaluate, formula
from ..simulate.limits import euler, ode
from ..simulate.state import State
from .evidence import Context, Evidence, Outcome, Strength, Table
from .sampled import Start, shown, starts_text, words
from .statement import Statement

_SLACK = 1e-6  # The integrator's relative error in a time is well below this.


@dataclass(frozen=True)
class Phase:
    """It ends when `until` holds, and lasts at most `time`: a formula in r and s at its start."""

    until: Relation
    time: Operand


@dataclass(frozen=True)
class Flow(Statement):
    """From each start, the ODE of the drift (ᾱ, β̄) passes through the phases in time.

    With a dimension `d`, it is the Euler path with the step 1/d that does.
    """

    drift: Sequence[Expr]
    phases: Sequence[Phase]
    starts: Sequence[Start]
    d: int | None = None

    def _lines(self, typeset: bool) -> list[str]:
        path = "The flow" if self.d is None else f"The Euler path with step 1/{self.d}"
        lines = [words(f"{path} of the drift reaches", typeset)]
        for i, phase in enumerate(self.phases):
            lines += [
                words("and then " * (i > 0), typeset) + shown(phase.until, typeset),
                words("within the time ", typeset) + shown(phase.time, typeset),
            ]
        if any(formula(phase.time).variables for phase in self.phases):
            lines.append(words("with each time taken at the start of its phase", typeset))
        return lines

    def latex(self) -> str:
        return r" \\ ".join(self._lines(True))

    def text(self) -> str:
        return "\n".join(self._lines(False))

    def scope(self) -> str:
        return f"from (r², s) = {starts_text(self.starts)}"

    def check(self, context: Context) -> Evidence:
        columns, rows = ["start (r², s)", "phase", "time", "bound"], []
        how = f"Integrated in floating point, with a relative slack of {_SLACK:g} on each time."
        for start in self.starts:
            state = State.at(*start)
            for i, phase in enumerate(self.phases, 1):
                bound = float(evaluate(formula(phase.time), **state.values))
                if not np.isfinite(bound):
                    where = starts_text([start])
                    return Evidence(Outcome.ERROR, None, f"`{phase.time}` is {bound} from {where}.")
                time, state = self._passage(state, phase.until, bound * (1 + _SLACK))
                taken = "longer" if time is None else f"{time:.6g}"
                rows.append([starts_text([start]), str(i), taken, f"{bound:.6g}"])
                if time is None:
                    witness = dict(zip(columns, rows[-1], strict=True))
                    return Evidence(Outcome.REFUTED, Strength.TESTED, how, witness)
        if not rows:
            return Evidence(Outcome.INCONCLUSIVE, None, "There is no start, or no phase.")
        return Evidence(Outcome.HOLDS, Strength.TESTED, how, table=Table(columns, rows))

    def _passage(self, state: State, until: Relation, limit: float) -> tuple[float | None, State]:
        """When and where the path first meets `until`, if it does within the limit."""
        if self.d is None:
            path = ode(self.drift, state, limit + _SLACK, until=until)
            # The path ends on the boundary, on either side by rounding, or else at the limit.
            met = evaluate(until.margin, **path.states.values) >= -1e-12
            met[:-1] = False
        else:
            path = euler(self.drift, state, self.d, int(limit * self.d))
            met = evaluate(until.margin, **path.states.values) >= 0
        first = int(np.argmax(met))
        time = float(path.at[first])
        return time if met[first] and time <= limit else None, path.states[first]
