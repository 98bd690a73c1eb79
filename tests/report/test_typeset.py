"""Typesetting and wrapping change how a formula looks, and never what it says."""

import re
from html import unescape

import pytest

from prtheory.formula import latex, var
from prtheory.report.markup import markdown
from prtheory.report.prose import prose
from prtheory.report.typeset import mathml

LONG = " + ".join(f"{n}.1*x" for n in range(1, 9))
READ = LONG.replace(" ", "").replace("*", "")


def read(html):
    return unescape(re.sub(r"<.*?>", "", str(html)))


def narrow(formula):
    return re.search('class="narrow">(.*)</span><span class="wide"', mathml(latex(formula)))[1]


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        (f"y*(({LONG})/(1 + y))", f"y·[({READ})/(1+y)]"),
        (f"sqrt({LONG})", f"√({READ})"),
        (f"2^({LONG})", f"2^({READ})"),
        (f"({LONG})^2", f"({READ})2"),
    ],
)
def test_what_is_too_wide_is_opened_with_brackets(formula, reading):
    assert read(narrow(formula)) == reading
    assert narrow(formula).count("<math") > 2


def test_an_indicator_is_not_a_digit():
    written = latex(2 * var("A"), {"A": r"\mathbf{1}_{\mathcal{A}}"})
    assert written == r"2 \cdot \mathbf{1}_{\mathcal{A}}"
    for each in (mathml(written), mathml(r"2\,\mathbf{1}_{\mathcal{A}}"), prose("2*1_𝒜")):
        assert re.fullmatch("2[·⋅]𝟏𝒜", read(each))


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("0 <= n <= 10, abs(n) >= 1", "□, □"),
        (
            "every d ≥ 2, r > 0 and |s| ≤ r, where it is defined",
            "every □, □ and □, where it is defined",
        ),
        ("sin(2*theta) → -sin(2*theta)", "□ → □"),
        ("only at (r, s) = (3/2, 0.3) with d = 3", "only at (□, □) = (□, 0.3) with □"),
        ("E[max(X, 0)] <= 1", "□"),
        ("a burn-in, and/or a well-kept fence", "a burn-in, and/or a well-kept fence"),
        ("1/2x", "1/2x"),
        ("They differ by -2.00000, in phase-2.", "They differ by −2.00000, in phase-2."),
        (
            "X = Process([Law({0: 1})], 2)",
            "□ = a process of 2 steps, each drawn from one of {0 with chance 1}",
        ),
        (
            "Kernel({0: Law({0: 1}), 1: Law({0: 1})})",
            "the kernel from 0 to {0 with chance 1}, from 1 to {0 with chance 1}",
        ),
        ("9**9**9 ((( ]", "9**9**9 ((( ]"),
    ],
)
def test_formulas_are_found_in_text_and_words_are_left(text, rest):
    assert read(re.sub("(<math.*?</math>(<wbr>)?)+", "□", str(prose(text)))) == rest


def test_markdown_holds_no_link_image_or_html():
    hostile = r"[a](http://x) ![b](c) <img src=x> <http://x> $\href{http://x}{y}$ $$\text{<b>}$$"
    tags = set(re.findall(r"<(\w+)", markdown(hostile)))
    assert not tags & {"a", "img", "b"} and 'href="' not in markdown(hostile)
