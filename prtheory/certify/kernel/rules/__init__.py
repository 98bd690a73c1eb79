"""The rules of inference. Each takes a goal and returns goals that together imply it.

A step is a rule's name and its arguments, as JSON holds them. A rule that does not apply raises
`Invalid`. See `Goal` for what a goal asserts: nothing, at a point where its formula is undefined.
"""

from ..goal import Goal
from . import closing, comparisons, functions, identities, plain, regions, rewriting, slopes  # noqa: F401  (They fill RULES.)
from .step import RULES, Step, require

__all__ = ["RULES", "Step", "apply"]


def apply(goal: Goal, step: Step) -> list[Goal]:
    require(step[0] in RULES, f"there is no rule {step[0]}")
    return RULES[step[0]](goal, *step[1:])
