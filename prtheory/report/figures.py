"""The one style of all figures, and the drawing of a claim's plot."""

from io import BytesIO
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..claims import Plot
from ..files import write_atomically

STYLE = Path(__file__).with_name("prtheory.mplstyle")


def use_style() -> None:
    """Give every later figure the project's style."""
    matplotlib.style.use(STYLE)


def draw(plot: Plot, axes: Axes) -> None:
    """Draw the plot of a claim's evidence."""
    for i, series in enumerate(plot.series):
        y = np.asarray(series.y)
        bars = np.abs([y - series.low, series.high - y]) if len(series.low) else None
        marks = "-" if series.line else "o"
        axes.errorbar(series.x, y, bars, fmt=marks, color=f"C{i}", label=series.label)
    axes.set_xscale("log" if plot.log_x else "linear")
    axes.set_yscale("log" if plot.log_y else "linear")
    legend = axes.legend()
    for label in (
        axes.set_xlabel(plot.x_label),
        axes.set_ylabel(plot.y_label),
        *legend.get_texts(),
    ):
        label.set_parse_math(False)


def save_plot(plot: Plot, path: Path) -> None:
    with matplotlib.style.context(STYLE):
        figure, image = Figure(figsize=(7, 3.4)), BytesIO()
        draw(plot, figure.add_subplot())
        figure.savefig(
            image, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    write_atomically(path, image.getvalue())
