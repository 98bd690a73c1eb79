"""Typed or pasted text as tokens, each with its place in the text."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NoReturn

from ..errors import InputError

#: Greek letters by the names that stand for them in a tree.
GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "  # noqa: SIM905
        "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega".split(),
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΣΦΨΩ",
        strict=True,
    )
)
_SPELLINGS = {
    "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧",
    "-": "− – ‐ ‑ ‒",
    "*": "× · ⋅ ∗ ∙",
    "/": "÷ ∕ ⁄",
    "^": "** ˆ",
    "|": "∣",
    "=": "==",
    "log": "ln",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "abs": "Abs",
    "sign": "sgn",
    "min": "Min",
    "max": "Max",
    "inf": "∞",
}
_PLAIN = {other: plain for plain, others in _SPELLINGS.items() for other in others.split()}
_LETTER_NAMES = {letter: name for name, letter in GREEK.items()}
_TOKEN = re.compile(
    r"""(?P<space>[\s\u200b\u2060\ufeff]+)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
      | (?P<fraction>[¼-¾⅐-⅞])
      | (?P<superscript>⁻?[⁰¹²³⁴-⁹]+)
      | (?P<name>(?:[A-Za-z][A-Za-z0-9]*|[µΑ-ϵ][0-9]*)(?:_[A-Za-z0-9]+|[₀-₉])*|∞)
      | (?P<symbol><=|>=|==|&&|\*\*|.)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Token:
    kind: str  #: number, fraction, superscript, name, symbol or end
    text: str  #: in its plain spelling
    start: int
    stop: int


def tokenize(source: str) -> list[Token]:
    tokens = []
    upright = re.sub("[ℎ𝐀-𝟿]", lambda c: unicodedata.normalize("NFKC", c[0]), source)  # from a PDF
    for match in _TOKEN.finditer(upright):
        kind = str(match.lastgroup)
        text = _PLAIN.get(match[0]) or unicodedata.normalize("NFKC", match[0])
        if kind == "name":
            text = _LETTER_NAMES.get(text[0], text[0]) + text[1:]
        if kind != "space":
            tokens.append(Token(kind, text.replace("−", "-").replace("⁄", "/"), *match.span()))
    return [*tokens, Token("end", "", len(source), len(source))]


def plain_name(name: str) -> str:
    """A name as the parser reads it, so `λ` is `lambda`. Any other text stays as it is."""
    if name.isascii():
        return name
    first, *rest = tokenize(name)
    return first.text if first.kind == "name" and len(rest) == 1 else name


def refuse(source: str, place: int, message: str) -> NoReturn:
    """Raise an `InputError` that points at a place in the text."""
    start = max(0, place - 40)
    excerpt = "".join(c if c.isprintable() else " " for c in source[start : place + 30])
    raise InputError(f"{message}\n  {excerpt}\n  {' ' * (place - start)}^")
