"""What a rule is. A step is a rule's name and its arguments, as JSON holds them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from ....certify.kernel.rules.step import require
from ....formula.tree import Relation
from ..knowledge import Knowledge

Step = Sequence[Any]
#: It has its obligations shown, and returns the facts that follow, or raises `Invalid`.
Inference = Callable[..., list[Relation]]


class Rule(NamedTuple):
    infer: Inference
    textbook: str  #: the result that it takes on trust, or nothing for a rule of logic


RULES: dict[str, Rule] = {}


def rule(textbook: str = "") -> Callable[[Inference], Inference]:
    def register(infer: Inference) -> Inference:
        RULES[infer.__name__] = Rule(infer, textbook)
        return infer

    return register


def apply(known: Knowledge, steps: Iterable[Step]) -> None:
    for name, *args in steps:
        require(name in RULES, f"there is no rule {name}")
        facts = RULES[name].infer(known, *args)
        known.learn(*facts)
        known.log.append((name, facts))
