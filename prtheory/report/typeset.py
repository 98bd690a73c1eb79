"""LaTeX as HTML and MathML that wraps like text.

Only presentation elements get through, and all text is escaped. A statement's LaTeX may come from
a user, so nothing in it can become a link or a script.
"""

import re
from functools import lru_cache
from html import escape, unescape
from itertools import groupby
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ..formula.printing import LIKE_A_DIGIT
from .wrapping import NARROW, WIDE, element, is_fence, is_operator, opened, pieces, width

_TAGS = re.compile(
    r"m(row|i|n|o|text|space|frac|sqrt|root|su[bp]|subsup|under|over|underover|style|table|tr|td|padded|phantom)"
)
_ATTRIBUTES = {
    "mathvariant",
    "stretchy",
    "fence",
    "form",
    "accent",
    "width",
    "displaystyle",
    "scriptlevel",
    "linethickness",
    "minsize",
    "maxsize",
}
_TEXT = re.compile(r"\\text\{((?:\\text[a-z]+\{\}|\\.|[^\\{}])*)\}")
#: The end of a line that only breaks a long sentence, which a browser does better.
_WRAPPED = re.compile(r"(\\text\{[^\\{}]{55,}(?<![.:]))\} \\\\ \\text\{(?=[^\\{}]*\}(?: \\\\ |$))")
_ESCAPES = {r"\textbackslash{}": "\\", r"\textasciicircum{}": "^", r"\textasciitilde{}": "~"}
_TALL = ("mfrac", "msqrt", "munder", "munderover", "mtable")
_BOLD = str.maketrans("0123456789", "𝟎𝟏𝟐𝟑𝟒𝟓𝟔𝟕𝟖𝟗")  # Chromium ignores mathvariant="bold".
#: Records of earlier releases have only a thin space before an indicator.
_MISSING_DOT = re.compile(rf"(?<=\d)\\,(?={LIKE_A_DIGIT.pattern})")


@lru_cache(maxsize=4096)
def mathml(latex: str, fallback: str = "", *, display: bool = True) -> Markup:
    r"""Each line of the LaTeX as a block, or with `display=False` as part of a line of text.

    >>> print(mathml("x", display=False))
    <math><mi>x</mi></math>
    >>> print(mathml(r"\left(", "what cannot be read"))
    <pre>what cannot be read</pre>
    """
    try:
        lines = [_at_both_widths(line, display) for line in _lines(latex)]
    except Exception:  # The converter has no common type for what it cannot read.
        return Markup("<pre>{}</pre>" if display else "<code>{}</code>").format(fallback or latex)
    if display:
        return Markup("".join(f'<div class="math">{line}</div>' for line in lines))
    return Markup(" ".join(lines))


def breakable(text: str) -> Markup:
    r"""Text in which a number too long for any line may wrap, with a mark that says so.

    >>> breakable("12.57"), breakable("1" * 31).count("\N{SOFT HYPHEN}")
    (Markup('12.57'), 3)
    """

    def in_groups(number: re.Match[str]) -> str:
        return "\N{SOFT HYPHEN}".join(re.findall(".{1,10}", number[0]))

    return Markup.escape(re.sub(r"[\d.]{21,}", in_groups, text))


def _lines(latex: str) -> list[Element]:
    words: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        words.append(
            re.sub(r"\\text[a-z]+\{\}|\\(.)", lambda m: m[1] or _ESCAPES.get(m[0], ""), match[1])
        )
        return rf"\text{{WORDS{len(words) - 1}}}"

    def cleaned(node: Element) -> Element:
        tag = node.tag if _TAGS.fullmatch(node.tag) else "mrow"
        text = unescape(node.text or "")
        kept = {key: value for key, value in node.attrib.items() if key in _ATTRIBUTES}
        if tag == "mtext" and (place := re.fullmatch(r"WORDS(\d+)", text)):
            text = words[int(place[1])]
        if tag == "mn" and kept.get("mathvariant") == "bold":
            text = text.translate(_BOLD)
        if tag == "mo" and not kept.keys() & {"fence", "stretchy", "minsize"}:
            kept["stretchy"] = "false"
        children = list(map(cleaned, node))
        if tag == "msup" and _is_primed(children[1]):
            return _primed(*children)
        return element(tag, text, *(_spaced(children) if tag == "mrow" else children), **kept)

    while _WRAPPED.search(latex):
        latex = _WRAPPED.sub(r"\1 ", latex)
    source = _MISSING_DOT.sub(r" \\cdot ", _TEXT.sub(set_aside, latex))
    return [cleaned(convert_to_element(line)) for line in source.split(r" \\ ")]


def _is_primed(script: Element) -> bool:
    return next(filter(None, script.itertext()), "")[:1] in tuple("′″‴⁗")


def _primed(base: Element, script: Element) -> Element:
    """A prime is raised already, so as a superscript Chromium makes it too small to count."""
    primes, *rest = list(script) if script.tag == "mrow" else [script]
    shown = element("mpadded", "", base, element("mi", "".join(primes.itertext())))
    return element("msup", "", shown, element("mrow", "", *rest)) if rest else shown


def _spaced(row: list[Element]) -> list[Element]:
    """With the spacing that TeX gives to signs, bars and the names of functions.

    Each operator is told its form, so that it keeps its spacing when a line begins with it.
    """
    found: list[Element] = []
    is_tall = any(each.tag in _TALL for node in row for each in node.iter())
    for before, node, after in zip([None, *row], row, [*row[1:], None], strict=False):
        if is_operator(node):
            is_sign = node.text in tuple("+−±") and (before is None or _awaits_operand(before))
            node.set("form", "prefix" if is_sign else "infix")
        elif is_fence(node) and not is_tall:
            node.set("stretchy", "false")
        elif node.tag == "mo" and node.text in tuple("|‖/"):
            node.attrib |= {"lspace": "0", "rspace": "0"}
        if not _is_function(node):
            found.append(node)
            continue
        if node.tag == "mo":
            node = element("mi", node.text or "")
        if before is not None and (before.tag not in ("mo", "mspace") or before.text == ")"):
            found.append(element("mspace", width="0.167em"))
        found.append(node)
        if after is not None and next(after.itertext(), "") not in ("(", "["):
            found.append(element("mspace", width="0.167em"))
    return found


def _awaits_operand(node: Element) -> bool:
    opens = node.text in tuple("([{,") or node.get("form") == "prefix"
    return opens or is_operator(node) or node.tag == "mtext"


def _is_function(node: Element) -> bool:
    return node.tag in ("mi", "mo") and bool(re.fullmatch("[A-Za-z]{2,}", node.text or ""))


def _at_both_widths(line: Element, display: bool) -> str:
    """The style sheet shows one of the two, where a narrow page needs a form of its own."""
    wide = _html(opened(line, WIDE), display)
    if width(line) <= NARROW or (narrow := _html(opened(line, NARROW), display)) == wide:
        return wide
    return f'<span class="narrow">{narrow}</span><span class="wide">{wide}</span>'


def _html(nodes: list[Element], display: bool) -> str:
    """Words are plain text, and each piece of a formula is an element that a line may end after."""

    def is_text(node: Element) -> bool:
        return node.tag == "mtext" or (node.tag == "mn" and width(node) > NARROW)

    start = '<math displaystyle="true">' if display else "<math>"
    parts: list[str] = []
    for as_text, run in groupby(nodes, is_text):
        if as_text:
            words = "".join(node.text or "" for node in run).replace("\N{NO-BREAK SPACE}", " ")
            parts.append(f'<span class="words">{breakable(words)}</span>')
        else:
            cut = (f"{start}{''.join(map(_xml, each))}</math>" for each in pieces(list(run)))
            parts.append("<wbr>".join(cut))
    return "".join(parts)


def _xml(node: Element) -> str:
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in node.attrib.items())
    text = escape(node.text or "").replace(" ", "\N{NO-BREAK SPACE}")
    return f"<{node.tag}{attributes}>{text}{''.join(map(_xml, node))}</{node.tag}>"
