"""Text to tree, by recursive descent. The text is never run as Python.

either  = both ("or" both)*
both    = chain ("and" chain)*
chain   = sum (("<=" | "<" | "=" | ">=" | ">") sum)+ | "(" either ")"
sum     = product (("+" | "-") product)*
product = signed (("*" | "/") signed | power)*       the last is 2x
signed  = ("+" | "-") signed | power
power   = atom superscript? ("^" signed)?
atom    = number | name | function "(" sum ("," sum)* ")" | "(" sum ")" | "|" sum "|" | "√" atom

A name before a bracket may be a call, an index or a factor. It is read as a factor only where the
text shows it to be a number: a letter that also stands by itself, as in x(1 - x).
`and` and `or` join only after an operand. Elsewhere they are names, as stored formulas may have.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NoReturn, cast

from ..errors import InputError
from .defined import ARGUMENTS, DEFINED
from .foreign import refuse_foreign
from .functionals import COMPARISONS
from .logic import equal, joined, parts_of
from .tokens import GREEK, Token, refuse, tokenize
from .tree import FUNCTIONS, Expr, Operand, Relation, as_expr, hyp2f1, pi, sqrt, var

MAX_LENGTH = 100_000  #: characters in a formula
MAX_NESTING = 100  #: levels of brackets, signs and powers
MAX_DIGITS = 1_000  #: digits in a number, and the size of its decimal exponent
MAX_EXPONENT = 10_000  #: size of a constant exponent

BRACKETS = {"(": ")", "[": "]", "{": "}"}
_AND, _OR = ("and", "AND", "∧", "&", "&&"), ("or", "OR", "∨")
_ARGUMENTS = {**FUNCTIONS, **{name: len(ARGUMENTS[name]) for name in DEFINED}, "hyp2f1": 4}
#: Names that are functions before a bracket, and variables elsewhere. Most are Mathematica's.
_UNRESERVED = {
    **dict.fromkeys(["hyp2f1", "Hypergeometric2F1"], "hyp2f1"),
    **{name: name for name in DEFINED},
    **{"arctan2": "atan2", "log_2": "log2", "log_10": "log10"},
    **{name.capitalize(): name for name in (*FUNCTIONS, *DEFINED)},
    **{f"Arc{name.capitalize()}": f"a{name}" for name in ("sin", "cos", "tan")},
}


def formula(source: str | Operand, language: "type[Parser] | None" = None) -> Expr:
    """The tree of a formula such as `"2x/π + √(1 − x²)"`. Trees and numbers pass through.

    >>> formula("2x/π + √(1 − x²)")
    2*x/pi + sqrt(1 - x^2)
    """
    parser: Callable[[str], Parser] = language or Parser
    return _parsed(source, parser) if isinstance(source, str) else as_expr(source)


@lru_cache(maxsize=1024)  # A proof names the same few numbers many times.
def _parsed(source: str, language: "Callable[[str], Parser]") -> Expr:
    parser = language(source)
    result = parser.sum()
    parser.finish()
    return result


def relation(source: str | Relation, language: "type[Parser] | None" = None) -> Relation:
    """An inequality, an equation, a chain, or several that `and` and `or` join."""
    if isinstance(source, Relation):
        return source
    if not isinstance(source, str):
        raise InputError(
            f"{source!r} is not an inequality. Compare two sides with <=, <, >= or >, "
            "or write equal(a, b) for an equation."
        )
    parser = (language or Parser)(source)
    result = parser.either()
    parser.finish()
    return result


def relations(source: str | Relation) -> tuple[Relation, ...]:
    """The conditions that must all hold: `"0 <= s <= r"` gives two, and `"s < 0 or r > 1"` one.

    >>> [str(each) for each in relations("0 <= s <= r")]
    ['0 <= s', 's <= r']
    """
    return parts_of(relation(source), "and")


def compares(source: str) -> bool:
    """Whether the text is meant as an inequality, and not as a formula."""
    return any(token.text in COMPARISONS for token in tokenize(source[:MAX_LENGTH]))


class Parser:
    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise InputError(
                f"The formula has {len(source):,} characters, and the limit is {MAX_LENGTH:,}. "
                "Split it into parts."
            )
        refuse_foreign(source)
        self.source, self.tokens = source, tokenize(source)
        self.position = self.depth = 0
        self.closers: list[str] = []
        self.ambiguity = ""  # the operator whose reach a following `2x` would leave in doubt
        self.before_bracket: list[Token] = []  # letters that were read as factors, as in x(1 - x)
        # Names that are surely variables: the usual ones, and those with no bracket after them.
        self.alone = set("pyzrsdx")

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

    def finish(self) -> None:
        self.expect("")
        for name in self.before_bracket:
            if name.text not in self.alone:
                self.refuse_call(name)

    def expect(self, text: str) -> None:
        found = self.next.text
        if found == text:
            self.take()
        elif self.comma_in_number(self.position):
            self.refuse_comma(self.position)
        elif found == ",":
            self.refuse("Unexpected `,`. Only min, max, atan2 and hyp2f1 take several arguments.")
        elif text:
            self.refuse(f"Expected `{text}` here.")
        elif found in COMPARISONS:
            self.refuse(f"Expected a formula with no comparison. Leave out `{found}` and one side.")
        elif found in (*_AND, *_OR):
            self.refuse(f"`{found}` joins inequalities, and a formula was expected here.")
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
            f"or `{a}, {b}` for two arguments.",
            comma,
        )

    @contextmanager
    def nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.refuse(f"The formula nests deeper than {MAX_NESTING} levels. Flatten it.")
        yield
        self.depth -= 1

    def either(self) -> Relation:
        parts = [self.both()]
        while self.next.text in _OR:
            self.take()
            parts.append(self.both())
        return joined("or", *parts)

    def both(self) -> Relation:
        parts = [self.chain()]
        while self.next.text in _AND:
            self.take()
            parts.append(self.chain())
        return joined("and", *parts)

    def chain(self) -> Relation:
        if self.brackets_a_condition():
            with self.nested():
                closer, inner = BRACKETS[self.take().text], self.either()
            self.end_condition(closer)
            return inner
        left, links = self.sum(), []
        while self.next.text in COMPARISONS:
            op, right = self.take().text, self.sum()
            links.append(equal(left, right) if op == "=" else Relation(left, cast(Any, op), right))
            left = right
        if not links:
            if self.next.text not in (*_AND, *_OR, *BRACKETS.values()):
                self.finish()
            self.refuse("This is not an inequality. Compare two sides with <=, <, >= or >.")
        return joined("and", *links)

    def brackets_a_condition(self) -> bool:
        """Whether a bracket comes next, with a comparison in it."""
        depth = 0
        for i in range(self.position, len(self.tokens)):
            text = self.tokens[i].text
            depth += (text in BRACKETS) - (text in BRACKETS.values())
            if depth <= 0 or text in COMPARISONS:
                break
        return depth > 0 and text in COMPARISONS

    def end_condition(self, closer: str) -> None:
        self.expect(closer)
        if self.next.text not in ("", *_AND, *_OR, *BRACKETS.values()):
            self.refuse("An inequality in brackets is no number. Join it with `and` or `or`.")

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
                self.refuse_index()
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
        if self.next.text in (*_AND, *_OR):
            return False
        return self.next.kind == "name" or self.next.text in (*BRACKETS, "√")

    def holds_one_token(self) -> bool:
        """Whether the bracket that comes next holds just a name or a number, as in (t) or [-1]."""
        inside = [token.text for token in self.tokens[self.position + 1 : self.position + 4]]
        closer = BRACKETS[self.next.text]
        return inside[1:2] == [closer] or (inside[:1] == ["-"] and inside[2:] == [closer])

    def refuse_index(self) -> None:
        after_number = self.tokens[self.position - 1].kind in ("number", "fraction")
        if self.next.text in ("[", "{") and self.holds_one_token() and not after_number:
            self.refuse("A formula has no indices. For a product put * before the bracket.")

    def refuse_call(self, name: Token) -> NoReturn:
        self.refuse(
            f"`{name.text}` is not a function. For a product write {name.text}*(…), and for an "
            f"index a name such as {name.text}_1. The functions are {', '.join(_ARGUMENTS)}.",
            name,
        )

    def after_variable(self, name: Token) -> None:
        """Refuse what follows a variable, or its power, if it may be an argument or an index."""
        argument = self.next.text in BRACKETS or (name.text not in GREEK and self.starts_factor())
        if name.text in DEFINED and argument:
            self.refuse(f"Write {name.text}(…) for the function, and {name.text}(…)^n.", name)
        if self.next.text in BRACKETS:
            letter = name.stop - name.start == 1
            if not letter or self.next.text != "(" or self.holds_one_token():
                self.refuse_call(name)
            self.before_bracket.append(name)
            return
        word = len(name.text) > 1 and name.text.isalpha() and name.text not in GREEK
        if word and self.starts_factor():  # relu p
            self.refuse_call(name)
        self.alone.add(name.text)

    def signed(self) -> Expr:
        if self.next.text not in ("+", "-"):
            return self.power()
        with self.nested():
            return -self.signed() if self.take().text == "-" else self.signed()

    def power(self) -> Expr:
        first = self.next
        result = base = self.atom()
        if self.next.kind == "superscript":
            result = result ** self.exponent(self.next, self.number())
        if self.next.text == "^":
            self.take()
            with self.nested():
                result = result ** self.exponent(self.next, self.signed())
            last = self.tokens[self.position - 1]
            touching = last.stop == self.next.start and last.text not in BRACKETS.values()
            self.ambiguity = "^" if touching else ""
        if first.kind == "name" and base.op == "var":
            if result is base or result.args[1].is_integer:  # h²(p) may be a call too
                self.after_variable(first)
            else:
                self.alone.add(first.text)
        return result

    def exponent(self, first: Token, exponent: Expr) -> Expr:
        size = exponent.value
        if exponent.op != "num" and not exponent.variables:
            from .numeric import evaluate

            size = evaluate(exponent)
        if abs(size) > MAX_EXPONENT:
            self.refuse(f"An exponent must be a number of size at most {MAX_EXPONENT:,}.", first)
        return exponent

    def atom(self) -> Expr:
        token, ambiguity = self.next, ""
        with self.nested():
            if token.kind in ("number", "fraction"):
                result = self.number()
            elif token.kind == "name":
                result = self.named()
            elif token.text in (*BRACKETS, "|"):
                self.closers.append(BRACKETS.get(self.take().text, "|"))
                result = self.sum()
                self.expect(self.closers.pop())
                result = abs(result) if token.text == "|" else result
            elif token.text == "√":
                self.take()
                ambiguity = "" if self.next.text in BRACKETS else "√"
                operand, inner = self.next, self.atom()
                if operand.kind == "name" and inner.op == "var":
                    self.after_variable(operand)
                result = sqrt(inner)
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
        name = token.text
        if name in _UNRESERVED:
            if self.next.text in BRACKETS:
                return self.call(_UNRESERVED[name], token)
        elif name in FUNCTIONS:
            return self.call(name, token)
        if name == "pi":
            return pi
        if name == "inf":
            self.refuse("`inf` can only be the end of a range, as in x=0:inf.", token)
        return var(name)

    def call(self, name: str, function: Token) -> Expr:
        power = None
        if self.next.text == "^" or self.next.kind == "superscript":  # sin²(x)
            if self.next.text == "^":
                self.take()
            if not self.next.text.isdecimal():
                self.refuse(f"This power is ambiguous. Write {name}(x)^n, or name the inverse.")
            power = self.exponent(self.next, self.number())
        if self.next.text not in BRACKETS:
            self.refuse(f"`{name}` needs brackets around its argument: {name}(…).")
        self.closers.append(BRACKETS[self.take().text])
        args, commas = [self.sum()], []
        while self.next.text == ",":
            commas.append(self.position)
            self.take()
            args.append(self.sum())
        self.expect(self.closers.pop())
        in_numbers = [comma for comma in commas if self.comma_in_number(comma)]
        if in_numbers and len(args) > _ARGUMENTS[name]:
            self.refuse_comma(in_numbers[0])
        result = self.applied(name, args, function)
        return result if power is None else result**power

    def applied(self, name: str, args: list[Expr], function: Token) -> Expr:
        if name in ("min", "max"):
            if len(args) < 2:
                self.refuse(f"`{name}` takes two or more arguments.", function)
            return reduce(lambda a, b: Expr(name, a, b), args)
        if name == "hyp2f1":
            if len(args) != 4:
                self.refuse("`hyp2f1` takes four arguments: hyp2f1(a, b, c, x).", function)
            return hyp2f1(*args)
        if len(args) != _ARGUMENTS[name]:
            count = "two arguments: atan2(y, x)" if name == "atan2" else "one argument"
            self.refuse(f"`{name}` takes {count}.", function)
        return DEFINED[name](*args) if name in DEFINED else Expr(name, *args)
