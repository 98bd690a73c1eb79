"""The overlaps of runs against time, for a state that has no plane."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..model import StateSpace
from ..model.space import Entry
from ..simulate.results import Path

_AMONG = "0.65"  # the colour of an overlap between two vectors


def groups_of(space: StateSpace) -> dict[str, list[Entry]]:
    """The free numbers of the state in each panel, by the label of its axis."""
    pairs = zip(space.variables, space.entries, strict=True)
    free = [entry for name, entry in pairs if name not in space.fixed]
    if space.single:
        return {"overlap $s$": free}
    groups = {
        r"$q_{ij} = \langle x_i, x_j \rangle$": [x for x in free if x.b in space.p],
        r"$s_{ij} = \langle x_i, x^*_j \rangle$": [x for x in free if x.b in space.y],
    }
    return {label: entries for label, entries in groups.items() if entries}


def draw_histories(axes: Sequence[Axes], paths: list[Path], flow: Path, d: int) -> list[Line2D]:
    """Every run if there is one overlap. Else the first run, with a colour for each vector."""
    space, keys = paths[0].states.space, {}
    shown = paths if space.single else paths[:1]
    until, limit = max(path.at[-1] for path in shown) / d, flow.states.values
    for panel, (label, entries) in zip(axes, groups_of(space).items(), strict=False):
        for path in shown:
            values = path.states.values
            for entry in entries:
                colour, name = _key(space, entry)
                panel.plot(path.at / d, values[entry.name], color=colour, lw=0.9, alpha=0.9)
                keys[name] = Line2D([], [], color=colour, label=name)
        # A run or the ODE that blows up leaves the panel.
        most = 10 * max(1, *shown[0].states[0].r2.flat)
        low, high = (min(max(end, -most), most) for end in panel.get_ylim())
        for entry in entries:
            panel.plot(flow.at, limit[entry.name], "k--", lw=0.8)
        panel.set(xlim=(0, until or 1), ylim=(low, high), xlabel="time $k/d$", ylabel=label)
        panel.set_title("" if space.single else "the first run")
    return [keys[name] for name in sorted(keys)]


def _key(space: StateSpace, entry: Entry) -> tuple[str, str]:
    if space.single:
        return "C0", "runs"
    if entry.b in space.p and entry.b is not entry.a:
        return _AMONG, r"between $x_i$ and $x_j$"
    i = space.p.index(entry.a)
    return f"C{i}", f"$x_{i + 1}$"
