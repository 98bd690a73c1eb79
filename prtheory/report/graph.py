"""A claim and its ancestors as a graph with a row for each, as a history of commits is drawn.

An edge leaves a claim sideways, turns down at a dot, and runs along a lane to the claim that is
used. All edges to one claim share its lane, and none passes through another claim.
"""

from dataclasses import dataclass
from itertools import chain, count

from ..claims.running.record import Run


@dataclass(frozen=True)
class Row:
    id: str
    lane: int
    uses: list[str]
    above: list[int]  #: the lanes that come into the row
    turns: list[int]  #: those that this claim's edges turn into
    below: list[int]  #: those that leave it


@dataclass(frozen=True)
class Graph:
    rows: list[Row]
    lanes: int

    @property
    def centres(self) -> list[str]:
        """Of the lanes, as shares of the picture's width."""
        return [f"{(lane + 0.5) / self.lanes:.1%}" for lane in range(self.lanes)]


def ancestry(run: Run, id: str) -> Graph:
    """Every claim comes below all those that use it."""
    uses = {claim.id: claim.uses for claim in run.claims}
    lanes: dict[str, int] = {}  # of the claims that an edge is on its way to
    rows = []
    for each in _users_first(id, uses):
        above, own, parents = list(lanes.values()), lanes.pop(each, 0), uses.get(each, [])
        for parent in parents:
            free = (lane for lane in chain([own], count()) if lane not in lanes.values())
            lanes.setdefault(parent, next(free))
        turns = [lanes[parent] for parent in parents]
        rows.append(Row(each, own, parents, above, turns, list(lanes.values())))
    return Graph(rows, 1 + max(row.lane for row in rows))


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
