"""Notation of other languages that people paste, and what to write in its place."""

import re

from .tokens import refuse

_AFTER_OPERAND = r"(?:[\w|]\s+|[)\]}]\s*)"
_CASES = "Write the cases with min, max, abs or sign."

#: The group that matches is the notation. None of them can occur in a formula.
_ADVICE = {
    r"\b([A-Za-z]\w+\.)(?=[A-Za-z])": "Leave out the prefix, as in exp(x), max(x, y) or pi.",
    r"(?<![0-9])(\.[*/^])|[A-Za-z_][0-9]+(\.[*/^])": "Leave out the dot: * / and ^ need none.",
    r"(\\[dt]?frac)": r"This is not LaTeX: for \frac{a}{b} write (a)/(b).",
    r"(\\[A-Za-z]*|\$|_\{)": "This is not LaTeX: write as in sqrt(x_1)*sin(pi*x) <= 1.",
    r"^[^|<>≤≥]*[<>≤≥][^|]*(\|\|)[^|]*$": "Write `or`.",
    r"(¬|~(?!=)|\bnot(?=\s+[\w|(]|\())": "Write the opposite comparison.",
    rf"(\?)|{_AFTER_OPERAND}\b(if|else)\b": _CASES,
    rf"(∈)|{_AFTER_OPERAND}\b(for|in|where)\b": "Give ranges and conditions apart from a formula.",
    r"(%|//)": "Write a quotient with /. There are no remainders, and 5% is 0.05.",
    r"(=<|=>)": "The comparisons are <=, <, =, >= and >.",
    r"(≠|!=|~=|<>)": "For a ≠ b write abs(a - b) > 0, or `a < b or a > b`.",
    r"(!)": "For n! write Gamma(n + 1).",
    r"(['′])": "Write out the derivative, or choose a name such as x1.",
}


def refuse_foreign(source: str) -> None:
    """Raise an `InputError` with advice if the text holds notation of another language."""
    for pattern, advice in _ADVICE.items():
        if found := re.search(pattern, source):
            group = found.lastindex or 0
            refuse(source, found.start(group), f"`{found[group]}` is not supported. {advice}")
