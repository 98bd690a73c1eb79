"""The one style of all figures, and the drawing of a claim's plot."""

from io import BytesIO
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..claims import Plot
from ..marks import BLANK_SEAL, sealed

STYLE = Path(__file__).with_name("prtheory.mplstyle")
#: For each format of image, the metadata that holds the seal and leaves out the date.
METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": BLANK_SEAL},
    "svg": {"Creator": BLANK_SEAL, "Date": None, "Type": None, "Format": None},
    "pdf": {"Creator": BLANK_SEAL, "CreationDate": None},
}


def use_style() -> None:
    """Give every later figure the project's style.

    >>> with matplotlib.rc_context():
    ...     use_style()
    ...     matplotlib.rcParams["axes.spines.top"]
    False
    """
    matplotlib.style.use(STYLE)


def draw(plot: Plot, axes: Axes) -> None:
    """Draw the plot of a claim's evidence.

    >>> from prtheory.claims import Series
    >>> axes = Figure().add_subplot()
    >>> draw(Plot("d", "steps", [Series("mean", [10, 100], [50, 900])], log_x=True), axes)
    >>> axes.get_xscale()
    'log'
    """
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


def image_of(figure: Figure, format: str) -> bytes:
    """The figure as the content of a file, which prtheory will know as its own."""
    image = BytesIO()
    with matplotlib.style.context(STYLE):
        figure.savefig(image, format=format, dpi=150, metadata=METADATA[format])
    return sealed(image.getvalue())


def svg_of(plot: Plot) -> bytes:
    with matplotlib.style.context(STYLE):
        figure = Figure(figsize=(7, 3.4))
        draw(plot, figure.add_subplot())
    return image_of(figure, "svg")
