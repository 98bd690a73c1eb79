"""The phase portrait of a state with two free numbers: (s, r²), or on the sphere (s₁₁, s₁₂)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from ..model import StateSpace
from ..model.gram import Array, Gram
from ..model.symmetry import Symmetry
from ..simulate.fields import Field
from ..simulate.results import Path
from ..simulate.state import PLANE, State

RUN: dict[str, Any] = {"color": "C0", "lw": 0.9, "alpha": 0.7}
BAND, BASIN = 0.1, 0.2  #: phase 1 ends at |r² − 1| ≤ BAND, and phase 2 at Ψ ≤ BASIN
_PHASES = {
    r"phase 1: $|r^2 - 1| > 0.1$": "#f4f4f4",
    r"phase 2: $|r^2 - 1| \leq 0.1$": "#fbe9c6",
    r"phase 3: $\Psi \leq 0.2$": "#c8e8dc",
}
_TOP = 4.0  # The plane is drawn up to this r² at most. The panel of errors shows the rest.


def has_plane(space: StateSpace) -> bool:
    return len(space.names) - len(space.fixed) == 2


def draw_plane(axes: Axes, paths: list[Path], flow: Path, field: Field) -> None:
    """The paths over the stream lines of the drift."""
    space, first = paths[0].states.space, paths[0].states[0]
    if space.single:
        top = float(np.clip(1.1 * max(path.states.r2.max() for path in paths), 2, _TOP))
        across, up, edge = "s", "r2", np.sqrt(top)
        axes.set(xlim=(0 if space.complex else -edge, edge), ylim=(0, top))
        overlap = r"overlap $s = |\langle x, x^* \rangle|$" if space.complex else "overlap $s$"
        axes.set(xlabel=overlap, ylabel="squared norm $r^2$")
        signals = [-1, 1] if first.symmetric and not space.complex else [1]
        axes.plot(signals, np.ones_like(signals), "k*", ms=9, zorder=5)
    else:
        across, up = "s11", "s12"
        axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), xlabel="$s_{11}$", ylabel="$s_{12}$")
        axes.set_aspect("equal")

    def states(x: Array, y: Array) -> tuple[Array, Array]:
        """The overlaps at some points, and t², which is negative where there is no state."""
        named = {across: x, up: y}
        overlaps = np.stack([named.get(name, np.ones_like(x)) for name in space.names], axis=-1)
        return overlaps, Gram.of(space, overlaps).across[..., 0, 0]

    x, y = _grid(axes, 300, 300)
    axes.contour(x, y, states(x, y)[1], [0], colors="0.5", linewidths=0.8)
    x, y = _grid(axes, 41, 31)
    overlaps, room = states(x, y)
    inside = (room >= 0) & (overlaps[..., 0] > 0)
    drift = np.full(overlaps.shape, np.nan)
    drift[inside] = field(overlaps[inside])
    rightward, upward = (drift[..., space.names.index(name)] for name in (across, up))
    axes.streamplot(x, y, rightward, upward, color="0.7", linewidth=0.6, arrowsize=0.7)

    for path in paths:
        axes.plot(path.states.values[across], path.states.values[up], **RUN)
    x, y = flow.states.values[across], flow.states.values[up]
    axes.plot(x, y, "C1")
    axes.plot(x[-1], y[-1], "oC1")
    axes.grid(False)


def has_phases(field: Field) -> bool:
    """Whether the norm goes to 1 at every overlap, as the paper's three phases suppose."""
    if not field.space.single:
        return False
    on_one = field(np.array([[1, s] for s in (0, 0.3, 0.6, 0.9)]))[:, 0]
    return bool(abs(on_one).max() < -BAND * field(np.array([2, 0.5]))[0])


def shade_phases(plane: Axes, errors: Axes, symmetry: Symmetry) -> list[Patch]:
    """Colour the phases in both panels, and give their keys."""
    s, r2 = _grid(plane, 500, 500)
    psi = State.from_overlaps(PLANE, {"r2": r2, "s": s}, symmetry).psi
    phase = np.where(psi <= BASIN, 3, np.where(np.abs(r2 - 1) <= BAND, 2, 1))
    colours = list(_PHASES.values())
    states = np.ma.masked_where(s * s > r2, phase)
    plane.contourf(s, r2, states, [0, 1.5, 2.5, 4], colors=colours, zorder=0)
    low, high = errors.get_ylim()
    errors.axhspan(min(low, BASIN) / 10, BASIN, color=colours[2], lw=0, zorder=0)
    errors.set_ylim(min(low, BASIN / 2), max(high, 2 * BASIN))
    return [Patch(fc=colour, ec="0.8", label=name) for name, colour in _PHASES.items()]


def _grid(axes: Axes, columns: int, rows: int) -> tuple[Array, ...]:
    across, up = np.linspace(*axes.get_xlim(), columns), np.linspace(*axes.get_ylim(), rows)
    return tuple(np.meshgrid(across, up))
