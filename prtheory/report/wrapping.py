"""A formula in pieces that each fit on a line. Browsers do not break MathML themselves.

Widths are in em, and are estimates that err on the large side.
"""

from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

NARROW, WIDE = 12, 32  #: the most that one piece may take on a phone, and on a desktop
#: A line begins with one of these if it can, and the earlier the group the better.
_OPERATORS = ("=≤≥<>≈→∈∼⪰≠", "+−±", "·⋅×")
_OPENING, _CLOSING = tuple("([{⟨⌊⌈"), tuple(")]}⟩⌋⌉")
_SCRIPTS = {"msub": "_", "msup": "^", "msubsup": "_^", "munder": "_", "munderover": "_^"}


def element(tag: str, text: str = "", *children: Element, **attributes: str) -> Element:
    found = Element(tag, attributes)
    found.text = text
    found.extend(children)
    return found


def is_operator(node: Element) -> bool:
    return node.tag == "mo" and node.text in tuple("".join(_OPERATORS))


@lru_cache(maxsize=4096)
def width(node: Element) -> float:
    parts = list(map(width, node))
    if is_operator(node):
        return 1.35
    if node.tag in ("mi", "mn", "mo", "mtext"):
        return sum(0.85 if c.isupper() or c in "mw" else 0.58 for c in node.text or "")
    if node.tag == "mspace":
        return 2 if node.get("width") in ("1em", "2em") else 0.2
    if node.tag in ("mfrac", "mover", "mtable"):
        return max(parts, default=0) + 0.3
    if node.tag in _SCRIPTS and len(parts) > 1:
        return parts[0] + 0.75 * max(parts[1:])
    return sum(parts) + (1 if node.tag in ("msqrt", "mroot") else 0)


def opened(node: Element, limit: float) -> list[Element]:
    """The node as a row of nodes, none of them wider than the limit if that can be helped.

    A fraction that is too wide becomes a quotient in brackets, and a root likewise.
    """

    def row(*nodes: Element) -> list[Element]:
        return [part for each in nodes for part in opened(each, limit)]

    def bracketed(*nodes: Element) -> list[Element]:
        inside = row(*nodes)
        is_one = len(inside) == 1 and inside[0].tag in ("mi", "mn")
        return inside if is_one else [_plain("("), *inside, _plain(")")]

    children, fits = list(node), width(node) <= limit
    if node.tag == "mrow" and not (fits and any(map(is_fence, children))):
        return row(*(_plain(each.text or "") if is_fence(each) else each for each in children))
    if fits:
        return [node]
    if node.tag == "mfrac":
        top, bottom = (bracketed(each) for each in children)
        if node.get("linethickness") == "0":
            return [*top, element("mtext", " choose "), *bottom]
        return [_plain("["), *top, _plain("/"), *bottom, _plain("]")]
    if node.tag == "msqrt":
        return [_plain("√"), *bracketed(*children)]
    if node.tag in _SCRIPTS:
        base, *scripts = children
        *front, last = row(base) or [base]
        if front and (base.tag != "mrow" or not is_fence(base[-1])):
            *front, last = bracketed(base)
        if width(attached := element(node.tag, "", last, *scripts)) <= limit:
            return [*front, attached]
        marked = zip(_SCRIPTS[node.tag], scripts, strict=True)
        return [
            *front,
            last,
            *(x for mark, each in marked for x in (_plain(mark), *bracketed(each))),
        ]
    if node.tag in ("mtable", "mtr"):
        joint = ";" if node.tag == "mtable" else ","
        return [x for each in children for x in (_plain(joint), *row(each))][1:]
    return row(*children) if node.tag in ("mtd", "mstyle", "mpadded") else [node]


def pieces(nodes: list[Element]) -> list[list[Element]]:
    """The row, cut where that does least harm: outside brackets, and before a weak operator."""
    if len(nodes) < 2 or sum(map(width, nodes)) <= NARROW:
        return [nodes]
    costs, depth = [], 0
    for before, after in pairwise(nodes):
        depth += (_symbol(before) in _OPENING) - (_symbol(before) in _CLOSING)
        kind = _kind_of_gap(before, after)
        costs.append((kind is None, depth, kind or 0))
    least = min(costs)
    cuts = [0, *(i for i, cost in enumerate(costs, 1) if cost == least), len(nodes)]
    return [piece for start, end in pairwise(cuts) for piece in pieces(nodes[start:end])]


def _kind_of_gap(before: Element, after: Element) -> int | None:
    """The lower, the better a place to end a line. None is the last resort."""
    if _symbol(before) in (",", ";"):
        return 0
    if is_operator(after) and after.get("form") != "prefix":
        return next(i for i, group in enumerate(_OPERATORS, 1) if _symbol(after) in group)
    if _symbol(after) == "/" or (before.tag == "mspace" and after.tag != "mspace"):
        return len(_OPERATORS) + 1
    return None


def _symbol(node: Element) -> str:
    """Of an operator or a bracket, with or without a script."""
    base = node[0] if node.tag in _SCRIPTS and len(node) else node
    return (base.text or "") if base.tag == "mo" else ""


def is_fence(node: Element) -> bool:
    """Whether it is one of a pair of brackets that grow with what is between them."""
    return node.tag == "mo" and node.get("fence") == "true"


def _plain(symbol: str) -> Element:
    return element("mo", symbol, stretchy="false", lspace="0", rspace="0")
