"""The picture of some runs with their ODE: a phase portrait, or the overlaps against time."""

from pathlib import Path as File
from textwrap import shorten

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..errors import InputError
from ..files import check_output, write
from ..marks import PLOT
from ..model import Model
from ..simulate.fields import Given, drift_of
from ..simulate.limits import ode
from ..simulate.results import Path, Runs
from ..symbolic import derive
from .figures import METADATA, STYLE, image_of
from .histories import draw_histories, groups_of
from .plane import RUN, draw_plane, has_phases, has_plane, shade_phases


def portrait(runs: Runs, drift: Given | None = None, figure: Figure | None = None) -> Figure:
    """The kept paths and their errors in time, with the ODE of a drift, by default the model's.

    A state with two free numbers is drawn in its plane. Any other has its overlaps against time.

    >>> from prtheory.simulate.chain import simulate
    >>> runs = simulate("amplitude", d=20, runs=2, paths=2, jobs=1)
    >>> len(portrait(runs).axes)
    2
    """
    if not runs.paths:
        raise InputError("These runs kept no paths. Simulate with paths=8.")
    model, space = runs.model, runs.model.space
    paths = [_finite(path) for path in runs.paths]
    start, time = paths[0].states[0], max(path.at[-1] for path in paths) / runs.d
    if drift is None:
        drift = derive(model.in_dimension(runs.d).at(design="limit"))
    field = drift_of(drift, start, runs.d)
    flow = ode(drift, start, time, d=runs.d, accuracy=1e-8)
    name = "ODE from the same start" if model.design.invariant else "ODE of Gaussian measurements"
    if field.rough and not space.planar:
        name += " (rough)"
    has_error = runs.final.symmetry.error is not None
    count = f"{len(paths)} of {runs.steps.size} runs"

    with matplotlib.style.context(STYLE):
        panels = (1 if has_plane(space) else len(groups_of(space))) + has_error
        figure = figure or Figure(figsize=(13 if panels > 2 else 10, 4.6))
        axes = list(figure.subplots(1, panels, squeeze=False)[0])
        keys: list[Artist] = []
        if has_error:
            _draw_errors(axes[-1], paths, flow, runs.d, rough=field.rough)
        if has_plane(space):
            draw_plane(axes[0], paths, flow, field)
            keys += [Line2D([], [], label=count, **RUN), Line2D([], [], color="C1", label=name)]
            if has_phases(field):
                keys += shade_phases(axes[0], axes[-1], runs.final.symmetry)
        else:
            keys += draw_histories(axes, paths, flow, runs.d)
            keys.append(Line2D([], [], color="k", ls="--", lw=1, label=name))
            if has_error:
                axes[-1].set_title(count)
                axes[-1].lines[-1].set(color="k", ls="--", lw=1)
        figure.legend(handles=keys, loc="outside lower center", ncols=9, columnspacing=1.2)
        figure.suptitle(_title(model, runs.d), parse_math=False)
    return figure


def _finite(path: Path) -> Path:
    kept = (abs(path.states.factor) < 1e50).all(axis=(1, 2))
    return Path(path.at[kept], path.states[kept])


def _draw_errors(axes: Axes, paths: list[Path], flow: Path, d: int, *, rough: bool) -> None:
    for path in paths:
        axes.plot(path.at / d, np.maximum(path.states.psi, 1e-32), **RUN)
    axes.set(yscale="log", xlabel="time $k/d$", ylabel=r"squared error $\Psi$")
    axes.set_ylim(axes.get_ylim())
    errors = flow.states.psi
    resolved = errors > (1e-4 if rough else 1e-6)  # Below this the integrator's error shows.
    axes.plot(flow.at, np.where(resolved, errors, np.nan), "C1")


def _title(model: Model, d: int) -> str:
    gradients = ", ".join(f"{name} = {g}" for name, g in model.labelled.items())
    rule = model.name or (gradients if model.loss is None else f"loss {model.loss}")
    design = [] if model.design.invariant else [str(model.design)]
    setting = [f"eta = {model.eta}", *model.extras, *design, f"d = {d:,}"]
    return ", ".join([shorten(rule, 70, placeholder=" …"), *setting])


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
