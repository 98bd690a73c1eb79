"""Lemmas for every law or every process. One statement is typeset, proved and tested."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any

from ..calculus import Hint, LemmaProof, as_lemma
from ..calculus.hints import as_hints
from ..calculus.kernel.lemma import Lemma
from ..calculus.kernel.rules import RULES
from ..calculus.prover import BOXES, decide
from ..calculus.statement import States, as_events, as_states
from ..certify.region import Ranges, Relations
from ..errors import InputError
from ..formula import var
from ..formula.parse_laws import LawParser
from ..outcome import Outcome
from .at_cases import stored
from .attack import EXAMPLE, Attack, as_typed, examples_of
from .evidence import Context, Evidence, Strength, Table
from .identity import as_ranges, region_parts
from .notation import Printer
from .statement import Written

_WIDTH = 64  # characters of text in a typeset line


@dataclass(frozen=True)
class ForEveryLaw(Written):
    """A claim for every joint law of the variables in `law`, and all parameters in `on`.

    It holds only with a certificate. Generated laws then attack it all the same.
    """

    language = LawParser

    claim: Annotated[Relations, as_events]
    law: Annotated[Ranges, as_ranges]
    _: KW_ONLY
    on: Annotated[Ranges, as_ranges] = field(default_factory=dict)
    given: Annotated[Relations, as_events] = ()
    #: names for each value of which the hypotheses with them hold
    every: Annotated[Ranges, as_ranges] = field(default_factory=dict)
    by: Annotated[Sequence[Hint], as_hints] = ()  #: the steps of the proof, if it needs any
    boxes: int = BOXES
    over: Mapping[Any, Any] | None = None  #: strategies as in a `Property`, for the default ones
    witnesses: Annotated[Sequence[Mapping[Any, Any]], stored] = ()
    examples: tuple[int, int, int] = (50, 500, 5000)  #: at quick, standard and deep effort

    @property
    def lemma(self) -> Lemma:
        return as_lemma(self.claim, self.law, self.on, self.given, self.every)

    def scope(self) -> str:
        return "every law that meets the hypotheses" if self._is_restricted else "every law"

    @property
    def _is_restricted(self) -> bool:
        lemma = self.lemma
        ranges = any(each.low or each.high for each in (*lemma.laws, *lemma.box))
        return bool(ranges or lemma.given or lemma.assumed_finite)

    def attack(self) -> Attack:
        lemma = self.lemma
        over = self.over or {EXAMPLE: examples_of(lemma)}
        return Attack(lemma.claims, over, lemma=lemma, examples=self.examples, names=self.names)

    def check(self, context: Context) -> Evidence:
        attack = self.attack()
        known = attack.at(self.witnesses)
        if known.finding is not None:
            return known.finding
        proved = self._as_evidence(decide(self.lemma, self.by, self.boxes, stored=context.stored))
        if proved.outcome in (Outcome.REFUTED, Outcome.ERROR):
            return proved
        tested = attack.against(known, context)
        if tested.outcome in (Outcome.REFUTED, Outcome.ERROR):
            return tested
        return replace(proved, summary=f"{proved.summary} {tested.summary}")

    def _as_evidence(self, proof: LemmaProof) -> Evidence:
        if proof.witness:
            witness = as_typed(proof.witness)
            return Evidence(Outcome.REFUTED, Strength.CERTIFIED, proof.reason, witness)
        if not proof.certificate:
            outcome = Outcome.ERROR if proof.verdict == "undefined" else Outcome.INCONCLUSIVE
            return Evidence(outcome, None, proof.reason)
        rows = [
            [name, self.plain(fact), RULES[name].textbook or "logic"]
            for name, facts in proof.steps
            for fact in facts
        ]
        return Evidence(
            Outcome.HOLDS,
            Strength.CERTIFIED,
            proof.reason,
            table=Table(["Step", "Gives", "By"], rows) if rows else None,
            certificates=[proof.certificate],
        )

    def lines(self, show: Printer) -> list[str]:
        lemma = self.lemma
        draw = show.listed(show(var(each.name)) for each in lemma.laws)
        law = show.words(f"{'joint ' if len(lemma.laws) > 1 else ''}law of ") + draw
        bounded = tuple(each for each in lemma.laws if each.low or each.high)
        hypotheses = region_parts(bounded, lemma.on_the_law, show)
        lines = list(map(show, lemma.claims))
        if lemma.state:
            starts = [f"{show(var(x))} = {show(start)}" for x, start, _ in lemma.state]
            arrow = show.either(" → ", r" \to ")
            steps = [f"{show(var(x))}{arrow}{show(following)}" for x, _, following in lemma.state]
            lines += _listed(show, "for every process that starts at ", starts)
            lines += _listed(show, "steps by ", steps)
            lines.append(show.words("and may end at any stopping time"))
            lines.append(show.words("(and must where no law meets the hypotheses),"))
            lines.append(show.words("each step having, given the past, any ") + law)
        else:
            lines.append(show.words("for every ") + law)
        lines += _listed(show, "with ", hypotheses)
        if lemma.quantified:
            lines += _listed(
                show, "and " if hypotheses else "with ", list(map(show, lemma.quantified))
            )
            lines += _listed(show, "whenever ", region_parts(lemma.every, (), show))
        lines += _listed(show, "for ", region_parts(lemma.box, lemma.on_parameters, show))
        return [*lines, *_listed(show, "assumed finite: ", list(map(show, lemma.assumed_finite)))]


@dataclass(frozen=True, kw_only=True)
class ForEveryProcess(ForEveryLaw):
    """A claim for every process whose steps, given the past, have laws that meet the hypotheses.

    `state` gives each variable its first value, and its value after a step.
    """

    state: Annotated[States, as_states]

    @property
    def lemma(self) -> Lemma:
        if not self.state:
            raise InputError("A process needs a state, such as state={S: (0, S + X)}.")
        return as_lemma(self.claim, self.law, self.on, self.given, self.every, self.state)

    def scope(self) -> str:
        return "every process that meets the hypotheses"


def _listed(show: Printer, words: str, parts: Sequence[str]) -> list[str]:
    """The words and the parts, in lines that are not too long."""
    rows: list[list[str]] = []
    for part in parts:
        if not rows or sum(map(len, [*rows[-1], part])) > _WIDTH * (2 if show.typeset else 1):
            rows.append([])
        rows[-1].append(part)
    lines = [show.listed(row) + ("" if row is rows[-1] else ",") for row in rows]
    return [show.words(words) + line if i == 0 else line for i, line in enumerate(lines)]
