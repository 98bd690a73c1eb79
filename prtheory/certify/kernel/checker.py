"""The checker. It takes from a certificate only the problem, a point, and which rule to apply."""

from collections.abc import Mapping
from typing import Any

from ...errors import InputError
from ...formula.parse import formula
from .exact import in_region
from .goal import Invalid
from .problem import Problem
from .rules import apply

FORMAT = "prtheory-certificate/1"


def check(certificate: Mapping[str, Any]) -> Problem:
    """The problem that a certificate proves. Raises `Invalid` if it does not prove it."""
    try:
        if certificate["format"] != FORMAT:
            raise Invalid(f"its format is not {FORMAT}")
        problem = Problem.from_data(certificate["problem"])
        goals = [*problem.domain_goals(), *problem.truth_goals()][::-1]
        if not problem.inequalities:
            raise Invalid("it claims nothing")
        point = {name: formula(str(text)) for name, text in certificate["point"].items()}
        if not any(in_region(point, problem.box, facts) for facts in problem.cases):
            raise Invalid("its point does not show that the region is not empty")
        for n, step in enumerate(certificate["proof"], 1):
            if not goals:
                raise Invalid(f"step {n} comes after the end of the proof")
            try:
                goals += apply(goals.pop(), step)[::-1]
            except Invalid as error:
                raise Invalid(f"step {n} ({step[0]}) fails: {error}") from None
        if goals:
            raise Invalid("the proof stops with goals still open")
    except (InputError, NotImplementedError) as error:
        raise Invalid(f"a formula in it is bad: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Invalid(f"it is damaged ({type(error).__name__}: {error})") from None
    return problem
