"""The checker of lemmas. It derives every inequality anew, and reads only its proof."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...certify.kernel import checker
from ...certify.kernel.goal import Invalid
from ...certify.kernel.problem import Problem
from ...certify.kernel.rules.step import require
from ...errors import InputError
from ...formula.logic import parts_of
from ...formula.tree import Relation
from .knowledge import Discharge, Knowledge
from .lemma import Lemma
from .rules import Step, apply

FORMAT = "prtheory-lemma/1"


def hypotheses(lemma: Lemma, discharge: Discharge) -> Knowledge:
    """What is known before the first step."""
    known = Knowledge(lemma, discharge).with_names(lemma.box)
    known.suppose(*lemma.on_parameters)
    if not lemma.state:
        known = known.with_a_draw()
        known.admit(*lemma.claims, assumed=True)
    return known


def derive(lemma: Lemma, steps: Iterable[Step], discharge: Discharge) -> Knowledge:
    known = hypotheses(lemma, discharge)
    apply(known, steps)
    for claim in lemma.claims:
        known.show(claim)
    return known


def check(certificate: Mapping[str, Any]) -> Knowledge:
    """What a certificate proves, with its `lemma`. Raises `Invalid` if it does not prove that."""

    def discharge(known: Knowledge, claim: Relation) -> None:
        part = next(parts, None)
        if part is None:
            raise Invalid(f"it has no proof of {claim}")
        problem = known.problem(claim, part["using"])
        stated = {"format": checker.FORMAT, "problem": problem.to_data()}
        try:
            proved = checker.check({**stated, "point": part["point"], "proof": part["proof"]})
        except Invalid as error:
            raise Invalid(f"its proof of {claim} fails: {error}") from None
        require(proved == as_read(problem), "a formula does not read back as it was written")

    try:
        require(certificate["format"] == FORMAT, f"its format is not {FORMAT}")
        parts = iter(certificate["proof"])
        known = derive(Lemma.from_data(certificate["lemma"]), certificate["steps"], discharge)
        require(next(parts, None) is None, "it has a proof that no step needs")
    except InputError as error:
        raise Invalid(f"a formula in it is bad: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise Invalid(f"it is damaged ({type(error).__name__}: {error})") from None
    return known


def as_read(problem: Problem) -> Problem:
    """With each `and` at the top taken apart, as the checker of inequalities reads it."""
    parts = (part for each in problem.inequalities for part in parts_of(each, "and"))
    return Problem(tuple(parts), problem.box)
