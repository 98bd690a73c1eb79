"""LaTeX as MathML for the pages, and the table of constants as LaTeX."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from ..claims.running.record import Result, Run
from ..formula import latex_text

_TAGS = re.compile(
    r"m(ath|row|i|n|o|text|space|frac|sqrt|root|su[bp]|subsup|under|over|underover|style|table|tr|td|padded|phantom)"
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
_ESCAPES = {r"\textbackslash{}": "\\", r"\textasciicircum{}": "^", r"\textasciitilde{}": "~"}


def mathml(latex: str, fallback: str = "", *, display: bool = True) -> Markup:
    """Each line as MathML. Only presentation elements get through, and all text is escaped.

    A statement's LaTeX may come from a user, so nothing in it can become a link or a script.
    """
    words: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        words.append(
            re.sub(r"\\text[a-z]+\{\}|\\(.)", lambda m: m[1] or _ESCAPES.get(m[0], ""), match[1])
        )
        return rf"\text{{WORDS{len(words) - 1}}}"

    def write(element: Element) -> str:
        tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
        text = unescape(element.text or "")
        if tag == "mtext" and (place := re.fullmatch(r"WORDS(\d+)", text)):
            text = words[int(place[1])].replace(" ", "\N{NO-BREAK SPACE}")
        kept = "".join(f' {k}="{escape(v)}"' for k, v in element.attrib.items() if k in _ATTRIBUTES)
        if tag == "math" and display:
            kept += ' displaystyle="true"'
        if tag == "mo" and "fence" not in element.attrib and "stretchy" not in element.attrib:
            kept += ' stretchy="false"'
        return f"<{tag}{kept}>{escape(text)}{''.join(map(write, element))}</{tag}>"

    try:
        lines = [
            write(convert_to_element(line)) for line in _TEXT.sub(set_aside, latex).split(r" \\ ")
        ]
    except Exception:  # The converter has no common type for what it cannot read.
        return Markup("<pre>{}</pre>").format(fallback or latex)
    return Markup("".join(f'<div class="math">{line}</div>' if display else line for line in lines))


def constants_latex(run: Run) -> str:
    """A document that pdflatex compiles. Its table can be pasted into another."""

    def words(text: str) -> str:
        """pdflatex's default fonts stop at Latin-1, so other characters go by their code."""
        spelled = re.sub(r"[^ -~§À-ÏÑ-ÖØ-Ýß-ïñ-öø-ý]", lambda c: f"[U+{ord(c[0]):04X}]", text)
        return re.sub("[<>|]", lambda c: f"${c[0]}$", latex_text(spelled))

    def verdict(claim: Result) -> str:
        if claim.proved and "only at " in claim.brief_scope:
            return "proved at listed cases"
        return claim.verdict

    rows = [
        rf"{words(claim.id)} & {words(claim.source)} & ${constant.name_latex}$ & "
        rf"${constant.value_latex}$ & {words(verdict(claim))} \\"
        for claim in run.claims
        for constant in claim.constants
    ]
    return "\n".join(
        [
            r"\documentclass{article}",
            r"\usepackage[margin=2cm]{geometry}",
            r"\usepackage{amsmath,amssymb,longtable}",
            r"\begin{document}",
            r"\renewcommand{\arraystretch}{1.3}",
            r"\begin{longtable}{lllll}",
            r"Claim & Source & Constant & Value & Verdict \\ \hline \endhead",
            *rows,
            r"\end{longtable}",
            r"\end{document}",
            "",
        ]
    )
