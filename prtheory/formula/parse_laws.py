"""Text with functionals in it, such as `P(X - E[X] >= a) <= Var[X]/a^2`.

The plain parser knows none of these names, so the checker never reads one.
"""

from collections.abc import Callable
from typing import Any

from .functionals import COMPARISONS, as_node, expectation, indicator_of, probability, variance
from .parse import BRACKETS, Parser
from .tree import Expr

#: For each name, which of its arguments are events, and how its tree is built.
_CALLS: dict[str, tuple[tuple[bool, ...], Callable[..., Expr]]] = {
    "E": ((False,), expectation),
    "Var": ((False,), variance),
    "P": ((True,), probability),
    "indicator": ((True,), indicator_of),
    "gap": ((False, False), lambda X, Y: Expr("gap", X, Y)),
    "distance": ((False, False), lambda X, Y: Expr("distance", X, Y)),
    "quantile": ((False, False), lambda X, u: Expr("quantile", X, u)),
    "ever": ((True,), lambda event: Expr("ever", as_node(event))),
    "mean_time": ((True,), lambda event: Expr("mean_time", as_node(event))),
    "mean_at": ((False, True), lambda f, event: Expr("mean_at", f, as_node(event))),
}
_SPELLINGS = {"Pr": "P", "Prob": "P"}


class LawParser(Parser):
    def __init__(self, source: str) -> None:
        super().__init__(source.replace("ℙ", "P"))

    def called_at(self, position: int) -> str | None:
        """The name of the functional whose call starts at a token, if one does."""
        text = self.tokens[position].text
        name = _SPELLINGS.get(text, text)
        return name if name in _CALLS and self.tokens[position + 1].text in BRACKETS else None

    def named(self) -> Expr:
        name = self.called_at(self.position)
        if name is None:
            return super().named()
        self.take()
        self.closers.append(BRACKETS[self.take().text])
        are_events, build = _CALLS[name]
        args: list[Any] = []
        for is_event in are_events:
            if args:
                self.expect(",")
            args.append(self.either() if is_event else self.sum())
        if self.next.text == ",":
            self.refuse(f"`{name}` has an argument too many. Join events with `and`.")
        self.expect(self.closers.pop())
        return build(*args)

    def expect(self, text: str) -> None:
        if text == "|" and self.next.text != "|":
            self.refuse("Expected `|` here. For a conditional P(A | B), write P(A and B)/P(B).")
        if not text and self.next.text == "," and not self.comma_in_number(self.position):
            self.refuse("Unexpected `,`. Join conditions with `and`, or give each by itself.")
        super().expect(text)

    def brackets_a_condition(self) -> bool:
        """A comparison inside a functional does not count."""
        calls: list[bool] = []  # for each open bracket, whether it is a functional's
        for i in range(self.position, len(self.tokens)):
            text = self.tokens[i].text
            if text in BRACKETS:
                calls.append(i > self.position and self.called_at(i - 1) is not None)
            elif calls and text in BRACKETS.values():
                calls.pop()
            if not calls:
                return False
            if text in COMPARISONS and not any(calls):
                return True
        return False
