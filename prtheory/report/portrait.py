"""The phase portrait: runs of the chain over the flow of its drift."""

from collections.abc import Sequence
from pathlib import Path as File

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import InputError
from ..files import check_output, write
from ..marks import PLOT
from ..simulate.limits import Field, field_of, ode
from ..simulate.results import Path, Runs
from .figures import METADATA, STYLE, image_of

BAND, BASIN = 0.1, 0.2  #: phase 1 ends at |r² − 1| ≤ BAND, and phase 2 at Ψ ≤ BASIN
_PHASES = {
    r"phase 1: $|r^2 - 1| > 0.1$": "#f4f4f4",
    r"phase 2: $|r^2 - 1| \leq 0.1$": "#fbe9c6",
    r"phase 3: $\Psi \leq 0.2$": "#c8e8dc",
}
_TOP = 4.0  # The plane is drawn up to this r² at most. The second panel shows the rest.


def portrait(runs: Runs, drift: Field, figure: Figure | None = None) -> Figure:
    """The kept paths in the plane (s, r²) and their errors in time, with the ODE and phases."""
    if not runs.paths:
        raise InputError("These runs kept no paths. Simulate with paths=8.")
    with matplotlib.style.context(STYLE):
        figure = figure or Figure(figsize=(10, 4.6))
        plane, errors = figure.subplots(1, 2)
        paths = [_finite(path) for path in runs.paths]
        time = max(path.at[-1] for path in paths) / runs.d
        flow = ode(drift, paths[0].states[0], time, d=runs.d, accuracy=1e-8)
        highest = max(path.states.r2.max() for path in paths)
        _background(
            plane, drift, runs.d, float(np.clip(1.1 * highest, 2, _TOP)), runs.final.symmetric
        )
        for i, path in enumerate(paths):
            label = f"{len(paths)} of {runs.steps.size} runs" if i == 0 else None
            style = {"color": "C0", "lw": 0.9, "alpha": 0.7}
            plane.plot(path.states.s, path.states.r2, label=label, **style)
            errors.plot(path.at / runs.d, np.maximum(path.states.psi, 1e-32), **style)
        plane.plot(flow.states.s, flow.states.r2, "C1", label="ODE from the same start")
        plane.plot(flow.states.s[-1], flow.states.r2[-1], "oC1")
        errors.set(yscale="log", xlabel="time $k/d$", ylabel=r"squared error $\Psi$")
        low, high = errors.get_ylim()
        resolved = flow.states.psi > 1e-6  # Below this the integrator's error shows.
        errors.plot(flow.at[resolved], flow.states.psi[resolved], "C1")
        errors.axhspan(low / 10, BASIN, color=list(_PHASES.values())[2], lw=0, zorder=0)
        errors.set_ylim(min(low, BASIN / 2), max(high, 2 * BASIN))
        phases = [Patch(fc=colour, ec="0.8", label=name) for name, colour in _PHASES.items()]
        handles = [*plane.get_legend_handles_labels()[0], *phases]
        figure.legend(handles=handles, loc="outside lower center", ncols=5, columnspacing=1.2)
        model = runs.model.name or f"g = {runs.model.gradient}"
        figure.suptitle(f"{model[:70]}, d = {runs.d:,}", parse_math=False)
    return figure


def _finite(path: Path) -> Path:
    with np.errstate(over="ignore"):
        kept = path.states.r2 < 1e100
    return Path(path.at[kept], path.states[kept])


def _background(axes: Axes, drift: Field, d: int, top: float, symmetric: bool) -> None:
    """The phases and the stream lines, on the states |s| ≤ r."""
    edge = np.sqrt(top)
    s, r2 = np.meshgrid(np.linspace(-edge, edge, 500), np.linspace(0, top, 500))
    psi = r2 - 2 * (np.abs(s) if symmetric else s) + 1
    phase = np.where(psi <= BASIN, 3, np.where(np.abs(r2 - 1) <= BAND, 2, 1))
    colours: Sequence[str] = list(_PHASES.values())
    axes.contourf(s, r2, np.ma.masked_where(s * s > r2, phase), [0, 1.5, 2.5, 4], colors=colours)
    axes.plot(s[0], s[0] ** 2, color="0.5", lw=0.8)

    s, r2 = np.meshgrid(np.linspace(-edge, edge, 41), np.linspace(0, top, 31))
    inside = (s * s <= r2) & (r2 > 0)
    field = np.full((2, *s.shape), np.nan)
    field[:, inside] = field_of(drift, d)(r2[inside], s[inside])
    axes.streamplot(s, r2, field[1], field[0], color="0.7", linewidth=0.6, arrowsize=0.7)
    signals = [-1, 1] if symmetric else [1]
    axes.plot(signals, np.ones_like(signals), "k*", ms=9, zorder=5)
    axes.set(xlim=(-edge, edge), ylim=(0, top), xlabel="overlap $s$", ylabel="squared norm $r^2$")
    axes.grid(False)


def _format_of(path: str | File) -> str:
    if (suffix := File(path).suffix.lower()[1:]) not in METADATA:
        raise InputError(f"A plot cannot be saved as {path}. End its name in .png, .svg or .pdf.")
    return suffix


def check_plot_path(path: str | File) -> None:
    """Refuse a path that `save` would refuse. Call it before the work."""
    _format_of(path)
    check_output(path, PLOT)


def save(figure: Figure, path: str | File) -> None:
    write(path, image_of(figure, _format_of(path)), PLOT)
