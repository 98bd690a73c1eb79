"""The layout of the dependency graph: a band for each section, with users right of the used."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from ..claims.running.record import Result, Run

_HEIGHT, _GAP, _ALLEY, _HEADING, _LETTER, _LONGEST = 20, 8, 26, 24, 6.4, 28


@dataclass(frozen=True)
class Node:
    claim: Result
    label: str
    x: float
    y: float
    width: float
    height: float = _HEIGHT


@dataclass(frozen=True)
class Graph:
    width: float
    height: float
    bands: list[tuple[str, float, int]]  #: title, top and height
    nodes: list[Node]
    edges: list[tuple[str, str, str]]  #: the claim that is used, its user, and an SVG path


def layout(run: Run) -> Graph:
    claims = {claim.id: claim for claim in run.claims}
    labels = {id: id if len(id) <= _LONGEST else id[: _LONGEST - 1] + "…" for id in claims}
    width = max(map(len, labels.values())) * _LETTER + 12

    @cache
    def depth(id: str) -> int:
        """Within the claim's own section, which keeps the picture narrow."""
        section = claims[id].section
        near = [p for p in claims[id].uses if p in claims and claims[p].section == section]
        return 1 + max(map(depth, near), default=-1)

    nodes, bands, top, columns = {}, [], 0.0, 5
    for title, group in groupby(run.claims, lambda claim: claim.section):
        members, filled = list(group), Counter[int]()
        rows, placed = -(-len(members) // columns), dict[str, int]()
        for claim in sorted(members, key=lambda claim: depth(claim.id)):
            # To the right of what it uses, in the first column with room.
            first = min(1 + max((placed.get(p, -1) for p in claim.uses), default=-1), columns - 1)
            column = min(range(first, columns), key=lambda c: (max(filled[c], rows - 1), c))
            y = top + _HEADING + filled[column] * (_HEIGHT + _GAP)
            nodes[claim.id] = Node(
                claim, labels[claim.id], _ALLEY + column * (width + _ALLEY), y, width
            )
            placed[claim.id] = column
            filled[column] += 1
        height = _HEADING + max(filled.values()) * (_HEIGHT + _GAP)
        bands.append((title, top, height))
        top += height + 4

    edges = [
        (parent, id, _route(nodes[parent], node))
        for id, node in nodes.items()
        for parent in node.claim.uses
        if parent in nodes
    ]
    return Graph(columns * (width + _ALLEY) + _ALLEY, top, bands, list(nodes.values()), edges)


def _route(start: Node, end: Node) -> str:
    """From the right of one box to the left of another, between the boxes and never behind one."""
    lane = 5 + int(start.y) // (_HEIGHT + _GAP) * 4 % (_ALLEY - 10)
    right, middle = start.x + start.width, _HEIGHT / 2
    moves = [("M", right, start.y + middle), ("H", right + lane)]
    if not 0 < end.x - right < _ALLEY + 1:
        moves += [("V", start.y + _HEIGHT + _GAP / 2), ("H", end.x - _ALLEY + lane)]
    moves += [("V", end.y + middle), ("H", end.x)]
    return "".join(f"{move[0]}{' '.join(f'{n:.0f}' for n in move[1:])}" for move in moves)
