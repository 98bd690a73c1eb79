"""Text to tree, by recursive descent. The text is never run as Python.

chain   = sum (("<=" | "<" | ">=" | ">") sum)+
sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*       the last is 2x
signed  = ("+" | "-") signed | power
power   = atom superscript? ("^" signed)?
atom    = number | name | function "(" sum ("," sum)* ")" | "(" sum ")" | "|" sum "|" | "√" atom
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any, NoReturn, cast

from ..errors import InputError
from .tokens import Token, refuse, tokenize
from .tree import FUNCTIONS, Expr, Operand, Relation, as_expr, pi, sqrt, var

MAX_LENGTH = 20_000  #: characters in a formula
MAX_NESTING = 100  #: levels of brackets, signs and powers
MAX_DIGITS = 1_000  #: digits in a number, and the size of its decimal exponent
MAX_EXPONENT = 10_000  #: size of a constant exponent

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_COMPARISONS = ("<=", "<", ">=", ">")
_INSTEAD = {
    "=": "The comparisons are <=, <, >= and >. For a = b, put b in the place of a.",
    "≠": "For a ≠ b write abs(a - b) > 0.",
    "!": "For n! write Gamma(n + 1), and for a != b write abs(a - b) > 0.",
}


def formula(source: str | Operand) -> Expr:
    """The tree of a formula such as `"2x/π + √(1 − x²)"`. Trees and numbers pass through."""
    if not isinstance(source, str):
        return as_expr(source)
    parser = _Parser(source)
    result = parser.sum()
    parser.expect("")
    return result


def relations(source: str | Relation) -> tuple[Relation, ...]:
    """The links of an inequality or a chain: `"0 <= s <= r"` gives two."""
    if isinstance(source, Relation):
        return (source,)
    if not isinstance(source, str):
        raise InputError(f"{source!r} is not an inequality. Compare two sides with <=, <, >= or >.")
    parser = _Parser(source)
    left, links = parser.sum(), []
    while parser.next.text in _COMPARISONS:
        op, right = parser.take().text, parser.sum()
        links.append(Relation(left, cast(Any, op), right))
        left = right
    parser.expect("")
    if not links:
        parser.refuse("This is not an inequality. Compare two sides with <=, <, >= or >.")
    return tuple(links)


class _Parser:
    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise InputError(
                f"The formula has {len(source):,} characters, and the limit is {MAX_LENGTH:,}. "
                "Split it into parts."
            )
        self.source, self.tokens = source, tokenize(source)
        self.position = self.depth = 0
        self.closers: list[str] = []
        self.ambiguity = ""  # the operator whose reach a following `2x` would leave in doubt

    @property
    def next(self) -> Token:
        return self.tokens[min(self.position, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def refuse(self, message: str, at: Token | None = None) -> NoReturn:
        refuse(self.source, (at or self.next).start, message)

    def since(self, first: Token) -> str:
        return self.source[first.start : self.tokens[self.position - 1].stop]

    def expect(self, text: str) -> None:
        found = self.next.text
        if found == text:
            self.take()
        elif self.comma_in_number(self.position):
            self.refuse_comma(self.position)
        elif found in _INSTEAD:
            self.refuse(f"`{found}` is not supported. {_INSTEAD[found]}")
        elif text:
            self.refuse(f"Expected `{text}` here.")
        elif found in _COMPARISONS:
            self.refuse(f"Expected a formula with no comparison. Leave out `{found}` and one side.")
        else:
            self.refuse(f"Unexpected `{found}`. Remove it, or put an operator before it.")

    def comma_in_number(self, position: int) -> bool:
        comma = self.tokens[position]
        around = self.source[max(comma.start - 1, 0) : comma.stop + 1]
        return bool(re.fullmatch(r"[0-9],[0-9]", around))

    def refuse_comma(self, position: int) -> NoReturn:
        left, comma, right = self.tokens[position - 1 : position + 2]
        a, b = left.text, right.text
        self.refuse(
            f"`{a},{b}` is ambiguous. Write {a}.{b} for a decimal, {a}{b} for one whole number, "
            f"or `{a}, {b}` for two arguments of min or max.",
            comma,
        )

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.refuse(f"The formula nests deeper than {MAX_NESTING} levels. Flatten it.")
        yield
        self.depth -= 1

    def sum(self) -> Expr:
        result = self.product()
        while self.next.text in ("+", "-"):
            result = result + self.product() if self.take().text == "+" else result - self.product()
        return result

    def product(self) -> Expr:
        first, result, divided = self.next, self.signed(), False
        while True:
            if self.next.text in ("*", "/"):
                divided = self.take().text == "/"
                result = result / self.signed() if divided else result * self.signed()
            elif self.starts_factor():
                doubt = self.ambiguity or ("/" if divided else "")
                left, second = self.since(first), self.next
                result = result * self.power()
                if doubt:
                    head, _, tail = left.replace("**", "^").rpartition(doubt)
                    right = self.since(second)
                    self.refuse(
                        f"`{self.since(first)}` is ambiguous. "
                        f"Write ({left})*{right} or {head}{doubt}({tail}*{right}).",
                        second,
                    )
            else:
                return result

    def starts_factor(self) -> bool:
        if self.next.text == "|":
            return self.closers[-1:] != ["|"]
        return self.next.kind == "name" or self.next.text in (*_BRACKETS, "√")

    def signed(self) -> Expr:
        if self.next.text not in ("+", "-"):
            return self.power()
        with self.nested():
            return -self.signed() if self.take().text == "-" else self.signed()

    def power(self) -> Expr:
        result = self.atom()
        if self.next.kind == "superscript":
            result = result ** self.exponent(self.next, self.number())
        if self.next.text == "^":
            self.take()
            with self.nested():
                result = result ** self.exponent(self.next, self.signed())
            last = self.tokens[self.position - 1]
            touching = last.stop == self.next.start and last.text not in _BRACKETS.values()
            self.ambiguity = "^" if touching else ""
        return result

    def exponent(self, first: Token, exponent: Expr) -> Expr:
        from .numeric import evaluate

        if not exponent.variables and abs(evaluate(exponent)) > MAX_EXPONENT:
            self.refuse(f"An exponent must be a number of size at most {MAX_EXPONENT:,}.", first)
        return exponent

    def atom(self) -> Expr:
        token, ambiguity = self.next, ""
        with self.nested():
            if token.kind in ("number", "fraction"):
                result = self.number()
            elif token.kind == "name":
                result = self.named()
            elif token.text in (*_BRACKETS, "|"):
                self.closers.append(_BRACKETS.get(self.take().text, "|"))
                result = self.sum()
                self.expect(self.closers.pop())
                result = abs(result) if token.text == "|" else result
            elif token.text == "√":
                self.take()
                ambiguity = "" if self.next.text in _BRACKETS else "√"
                result = sqrt(self.atom())
            else:
                found = f"`{token.text}`" if token.text else "the end"
                self.refuse(f"Expected a number, a name or a bracket, and found {found}.")
        self.ambiguity = ambiguity
        return result

    def number(self) -> Expr:
        digits, _, exponent = self.next.text.lower().partition("e")
        if max(len(digits), len(exponent)) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DIGITS:
            self.refuse(
                f"A number may have up to {MAX_DIGITS:,} digits, "
                f"and a decimal exponent up to {MAX_DIGITS:,} in size."
            )
        return as_expr(Fraction(self.take().text))

    def named(self) -> Expr:
        token = self.take()
        name, called = token.text, self.next.text == "("
        if name in FUNCTIONS and (called or name != "Gamma"):
            return self.call(token)
        if name == "pi":
            return pi
        if name == "inf":
            self.refuse("`inf` can only be the end of a range, as in x=0:inf.", token)
        if called and (self.source[token.start : token.stop] != name[0] or name in "fg"):
            self.refuse(
                f"`{name}` is not a function. Write it out with {', '.join(FUNCTIONS)}. "
                f"For a product write {name}*(…).",
                token,
            )
        return var(name)

    def call(self, function: Token) -> Expr:
        name, power = function.text, None
        if self.next.text == "^" or self.next.kind == "superscript":  # sin²(x)
            self.position += self.next.text == "^"
            if not self.next.text.isdecimal():
                self.refuse(f"This power is ambiguous. Write {name}(x)^n, or name the inverse.")
            power = self.exponent(self.next, self.number())
        if self.next.text not in _BRACKETS:
            self.refuse(f"`{name}` needs brackets around its argument: {name}(…).")
        self.closers.append(_BRACKETS[self.take().text])
        args, commas = [self.sum()], []
        while self.next.text == ",":
            commas.append(self.position)
            self.take()
            args.append(self.sum())
        self.expect(self.closers.pop())
        if len(args) > FUNCTIONS[name]:
            for comma in filter(self.comma_in_number, commas):
                self.refuse_comma(comma)
        if (len(args) == 1) != (FUNCTIONS[name] == 1):
            wanted = "one argument" if FUNCTIONS[name] == 1 else "two or more arguments"
            self.refuse(f"`{name}` takes {wanted}.", function)
        result = (
            Expr(name, *args) if len(args) == 1 else reduce(lambda a, b: Expr(name, a, b), args)
        )
        return result if power is None else result**power
