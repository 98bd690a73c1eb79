"""A proof in two variables as a picture: its boxes, coloured by how each is settled."""

from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from ..certify import Proof, value
from ..certify.kernel.rules import apply
from ..certify.prover import replay
from ..certify.search.box_bound import size
from ..errors import InputError

_KINDS = {
    "enclose": "interval arithmetic",
    "mean": "mean-value form",
    "bernstein": "Taylor model",
    "outside": "outside the region",
}
_COLOURS = dict(
    zip([*_KINDS.values(), "calculus and algebra"], ("C5", "C2", "C0", "0.88", "C4"), strict=True)
)


def draw_paving(proof: Proof, axes: Axes) -> None:
    """The boxes into which the proof of the last inequality cuts its region.

    >>> from matplotlib.figure import Figure
    >>> from prtheory.certify import prove
    >>> axes = Figure().add_subplot()
    >>> draw_paving(prove("exp(x*y) <= 3", on={"x": (0, 1), "y": (0, 1)}), axes)
    >>> axes.get_xlabel(), axes.get_ylabel()
    ('x', 'y')
    """
    box = proof.problem.box
    if (
        proof.certificate is None
        or len(box) != 2
        or not all(each.low and each.high for each in box)
    ):
        raise InputError("Only a proof on a bounded box in two variables can be drawn.")
    steps = iter(proof.certificate["proof"])
    for root in (*proof.problem.domain_goals(), *proof.problem.truth_goals()):
        trace = list(replay(root, steps))
    pending, kinds = {root}, []
    for goal, step in trace:
        if goal not in pending:
            continue
        parts = [part for part in apply(goal, step) if part.f.variables]
        # A step that only rewrites the formula is followed, as is one that cuts the box.
        rewrites = step[0] in ("precision", "factor", "branch") and parts
        if step[0] == "split" or (rewrites and (step[0] == "factor" or len(parts) == 1)):
            pending.update(parts if step[0] == "split" else [max(parts, key=lambda g: size(g.f))])
            continue
        kinds.append(_KINDS.get(step[0], "calculus and algebra"))
        (x0, x1), (y0, y1) = ([value(end or 0) for end in each[1:]] for each in goal.box)
        axes.add_patch(
            Rectangle((x0, y0), x1 - x0, y1 - y0, fc=_COLOURS[kinds[-1]], ec="white", lw=0.6)
        )
    axes.autoscale(tight=True)
    axes.set(xlabel=box[0].name, ylabel=box[1].name)
    handles = [
        Patch(color=colour, label=kind) for kind, colour in _COLOURS.items() if kind in kinds
    ]
    axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, -0.15), ncols=2)
