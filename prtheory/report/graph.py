"""The layout of the dependency graph: a band for each section, and a column for each depth."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from ..claims.record import Result, Run

_HEIGHT, _GAP, _HEADING, _LETTER, _LONGEST = 20, 4, 24, 6.4, 26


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
            nodes[claim.id] = Node(claim, labels[claim.id], 8 + column * (width + 26), y, width)
            placed[claim.id] = column
            filled[column] += 1
        height = _HEADING + max(filled.values()) * (_HEIGHT + _GAP) + 4
        bands.append((title, top, height))
        top += height + 4

    edges = []
    for node in nodes.values():
        for start in (nodes[parent] for parent in node.claim.uses if parent in nodes):
            x0, y0, x1, y1 = start.x + width, start.y + _HEIGHT / 2, node.x, node.y + _HEIGHT / 2
            curve = " ".join(f"{n:.0f}" for n in (x0 + 24, y0, x1 - 24, y1, x1, y1))
            path = f"M{x0:.0f} {y0:.0f}C{curve}"
            edges.append((start.claim.id, node.claim.id, path))
    return Graph(columns * (width + 26) - 6, top, bands, list(nodes.values()), edges)
