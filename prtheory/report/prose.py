"""Plain text with its formulas typeset: scopes, mutants, witnesses and summaries.

A stretch of text counts as a formula only if the printer gives it back as it stands. So nothing is
read into anyone's words, and what does not parse stays text.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from markupsafe import Markup

from ..errors import InputError
from ..formula import Expr, Relation, formula, latex
from ..formula.parse import compares, relation
from ..formula.parse_laws import LawParser
from ..formula.tokens import GREEK
from .typeset import breakable, mathml

#: Names that statements show, and that the grammar does not have.
_NAMES = {
    "ᾱ": r"\bar\alpha",
    "β̄": r"\bar\beta",
    "1_𝒜": r"\mathbf{1}_{\mathcal{A}}",
    "∞": r"\infty",
}
_SPELLINGS = {"≤": "<=", "≥": ">=", "−": "-", "²": "^2", "·": "*"} | {
    letter: name for name, letter in GREEK.items()
}
_TOKEN = re.compile(r"[A-Za-z_][\w'’]*[(\[]?|\s+|.", re.S)
_SIGNS = {"<=": "≤", ">=": "≥"}
_JOINT = r"[\s=<>≤≥→.:+]*"
_LONGEST = 400  # characters of a formula that is still worth typesetting


@lru_cache(maxsize=4096)
def prose(text: str) -> Markup:
    """The text as HTML.

    >>> print(prose("only at <b>n</b>"))
    only at &lt;b&gt;n&lt;/b&gt;
    >>> print(prose("for x^2"))
    for <math><msup><mi>x</mi><mrow><mn>2</mn></mrow></msup></math>
    """
    return Markup("").join(
        _typeset(stretch) if is_candidate else breakable(stretch)
        for is_candidate, stretch in _stretches(_laws_in_words(text))
    )


def whole(text: str) -> Markup:
    """Text that is known to be one formula, as a block. A very long one stays text.

    >>> print(whole("x"))
    <div class="math"><math displaystyle="true"><mi>x</mi></math></div>
    """
    tree = _parsed(text)
    if tree is not None:
        return mathml(latex(tree))
    factors = map(breakable, re.split(r"(?=[*/])", text))
    return Markup('<pre class="formula">{}</pre>').format(Markup("<wbr>").join(factors))


def assigned(name: str, value: str) -> Markup:
    """One value of a witness. A long fraction comes with its size.

    >>> assigned("x", "12345/65536").endswith(" ≈ 0.18837")
    True
    >>> print(assigned("law", "Law({0: 1})"))
    law = {0 with chance 1}
    """
    shown = prose(f"{name} {value}" if value.startswith(("≤", "≥")) else f"{name} = {value}")
    if re.fullmatch(r"-?\d{1,300}/[1-9]\d{2,300}", value):
        shown += f" ≈ {float(Fraction(value)):.6g}"
    return shown


def _laws_in_words(text: str) -> str:
    """A record holds a law, a kernel or a process as the Python that makes it."""

    def atoms(law: re.Match[str]) -> str:
        return "{" + law[1].replace('"', "").replace(": ", " with chance ") + "}"

    def moves(kernel: re.Match[str]) -> str:
        return "the kernel from " + kernel[1].replace('"', "").replace(": ", " to ").replace(
            "}, ", "}, from "
        )

    def steps(process: re.Match[str]) -> str:
        count = "one step," if process[2] == "1" else f"{process[2]} steps, each"
        return f"a process of {count} drawn from one of {process[1]}"

    text = re.sub(r"\bLaw\(\{([^{}]*)\}\)", atoms, text)
    text = re.sub(r"\bKernel\(\{([^()]*)\}\)", moves, text)
    return re.sub(r"\bProcess\(\[([^\[\]]*)\], (\d+)\)", steps, text)


def _stretches(text: str) -> Iterator[tuple[bool, str]]:
    """The text in turn as what may be a formula, and as the words and punctuation between."""
    tokens: list[str] = _TOKEN.findall(text)
    between = _between_formulas(tokens)
    start = 0
    for i in sorted(between):
        yield True, "".join(tokens[start:i])
        yield False, tokens[i]
        start = i + 1
    yield True, "".join(tokens[start:])


def _between_formulas(tokens: list[str]) -> set[int]:
    """The places of words and punctuation, and of the brackets around any, but for a call's."""
    found: set[int] = set()
    brackets: list[int] = []
    for i, token in enumerate(tokens):
        before, after = "".join(tokens[max(i - 1, 0) : i]), "".join(tokens[i + 1 : i + 2])
        in_call = any(len(tokens[each]) > 1 for each in brackets)
        if token.endswith(("(", "[")):
            brackets.append(i)
        elif token in ")]" and brackets:
            if brackets.pop() in found:
                found.add(i)
        elif token == "-" and i - 1 in found and before.isalpha():  # a hyphen, as in "rank-2"
            found.add(i)
        elif not in_call and _is_between(token, before, after):
            found.update([i, *brackets])
    return found


def _is_between(token: str, before: str, after: str) -> bool:
    if token in (",", ".", ":"):
        return not after.strip()
    if token.isalpha() and token.isascii() and token not in GREEK:
        is_operand = bool({before, after} & set("*/^"))
        return not is_operand and (len(token) > 1 or token in "aAI")
    return token in ";→{}“”`" or "\n" in token


def _typeset(stretch: str) -> Markup:
    found = re.fullmatch(f"({_JOINT})(.*?)({_JOINT})", stretch[:_LONGEST], re.S)
    if found and len(stretch) <= _LONGEST and re.search(r"[^\d\s.,]", body := found[2]):
        names, source = {}, body
        for i, (name, shown) in enumerate(_NAMES.items()):
            names[f"name{i}"], source = shown, source.replace(name, f"name{i}")
        source = _plainly(source)
        if (tree := _parsed(source)) is not None and _gives_back(tree, source):
            return _text(found[1]) + mathml(latex(tree, names), display=False) + _text(found[3])
    return _text(stretch)


def _text(words: str) -> Markup:
    words = re.sub(r"(?<![^\s(\[])-(?=\d)", "−", words)
    return breakable(re.sub("[<>]=", lambda sign: _SIGNS[sign[0]], words))


def _plainly(source: str) -> str:
    """As the printer spells it."""
    source = "".join(_SPELLINGS.get(c, c) for c in source)
    source = re.sub(r"\|([^|]+)\|", r"abs(\1)", source)
    return re.sub(r"(?<=\d)\.0\b|(?<=\de-)0", "", source)


def _parsed(source: str) -> Expr | Relation | None:
    if len(source) > _LONGEST:
        return None
    try:
        return relation(source, LawParser) if compares(source) else formula(source, LawParser)
    except InputError:
        return None


def _gives_back(tree: Expr | Relation, source: str) -> bool:
    """A chain comes back as its links. Words joined by a slash are no quotient."""
    if isinstance(tree, Relation):
        printed = re.sub(r" ([<>]?=|[<>]) (.+?) and \2 ", r" \1 \2 ", str(tree))
        return source in (printed, str(tree))
    words = (name for name in tree.variables if name.isalpha() and name not in GREEK)
    return str(tree) == source and ("*" in source or all(len(word) == 1 for word in words))
