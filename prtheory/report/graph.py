"""A claim and all its ancestors as a graph with one row for each, as a history of commits is drawn.

Each claim has a lane. Its line runs down that lane, and branches right to each claim that it uses.
So an edge has one bend, and never passes through another claim.
"""

from dataclasses import dataclass

from ..claims.running.record import Run

_ROOM, _PITCH, _MARGIN = 84, 16, 7  # pixels: for all lanes, at most for one, and on each side


@dataclass(frozen=True)
class Line:
    """A user's line, as it crosses one row."""

    x: float
    colour: int
    branches: bool  #: to this row's claim
    ends: bool


@dataclass(frozen=True)
class Row:
    id: str
    x: float
    colour: int
    uses: list[str]
    lines: list[Line]


@dataclass(frozen=True)
class Graph:
    width: float
    rows: list[Row]


def ancestry(run: Run, id: str) -> Graph:
    """Every claim comes below all those that use it, and to their right."""
    uses = {claim.id: claim.uses for claim in run.claims}
    order = _users_first(id, uses)
    lanes: dict[str, int] = {}
    waiting: dict[str, set[str]] = {}  # For each line that is under way, where it has yet to go.
    crossing = []
    for each in order:
        crossing.append([(user, each in left, left == {each}) for user, left in waiting.items()])
        # To the right of every line, so that a branch to it crosses as few as it can.
        lanes[each] = 1 + max((lanes[user] for user in waiting), default=-1)
        waiting = {user: left - {each} for user, left in waiting.items() if left != {each}}
        if uses.get(each):
            waiting[each] = set(uses[each])
    pitch = min(_PITCH, _ROOM / max(*lanes.values(), 1))
    x = {each: round(_MARGIN + lane * pitch, 1) for each, lane in lanes.items()}
    rows = [
        Row(
            each,
            x[each],
            lanes[each],
            uses.get(each, []),
            [Line(x[user], lanes[user], branches, ends) for user, branches, ends in lines],
        )
        for each, lines in zip(order, crossing, strict=True)
    ]
    return Graph(max(x.values()) + _MARGIN, rows)


def _users_first(id: str, uses: dict[str, list[str]]) -> list[str]:
    """Depth first, which keeps lines short."""
    seen, finished = {id}, []
    path = [(id, reversed(uses.get(id, [])))]
    while path:
        parent = next((each for each in path[-1][1] if each not in seen), None)
        if parent is None:
            finished.append(path.pop()[0])
        else:
            seen.add(parent)
            path.append((parent, reversed(uses.get(parent, []))))
    return finished[::-1]
