"""A theorem: a model, what is stated about it, and the certificates that prove it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import msgspec

from ..certify import recheck
from ..certify.certificate import Certificate, Recheck, load_certificate
from ..certify.exclusive import exclusive
from ..certify.kernel.goal import Invalid
from ..errors import InputError
from ..files import write
from ..formula import Expr, formula
from ..formula.tree import folded
from ..marks import THEOREM
from ..model import Model
from ..symbolic import NoClosedForm
from .algebra import NotCovered
from .proving import Obligations, accepted, by_problem, prove_all
from .results.lower import LowerBound
from .results.mean import MeanTime
from .results.tails import Tails
from .results.wording import Result, meaning_of_error, spelt, statement

FORMAT = "prtheory-theorem/1"


@dataclass(frozen=True)
class Theorem:
    """Making or loading one checks no certificate. `recheck` does."""

    model: Model
    mean: MeanTime | None = None
    tails: Tails | None = None
    lower: LowerBound | None = None
    certificates: tuple[Certificate, ...] = field(default=(), repr=False, compare=False)

    def __post_init__(self) -> None:
        if len({each.setting.signed for each in self.results.values()}) != 1:
            raise NotCovered("A theorem needs a result, and all its results need the same error.")

    @property
    def results(self) -> dict[str, Result]:
        found = {"mean": self.mean, "tails": self.tails, "lower": self.lower}
        return {name: result for name, result in found.items() if result}

    def obligations(self) -> Obligations:
        """The inequalities from which the statement follows, derived afresh from the model."""
        return {
            f"{name}: {title}": problem
            for name, result in self.results.items()
            for title, problem in result.obligations(self.model).items()
        }

    def uncertified(self) -> str | None:
        """The first obligation for which no certificate even claims to be a proof."""
        find = by_problem(self.certificates)
        return next((title for title, x in self.obligations().items() if find(x) is None), None)

    @exclusive
    def recheck(self) -> Recheck:
        """Whether there is a valid certificate for each obligation. Nothing is searched for."""
        try:
            titles = {problem: title for title, problem in self.obligations().items()}
        except (NotCovered, NoClosedForm) as error:
            return Recheck(False, None, f"The theorem is rejected. {error}")
        find, used = by_problem(self.certificates), []
        for problem, title in titles.items():
            if (certificate := find(problem)) is None:
                why = f"no certificate is for the inequality that “{title}” needs"
                return Recheck(False, None, f"The theorem is rejected: {why}.")
            used.append(certificate)
        for (problem, title), certificate in zip(titles.items(), used, strict=True):
            if not (checked := recheck(certificate, problem)):
                return Recheck(False, None, f"The step “{title}” fails. {checked.reason}")
        derived = "The moments and the inequalities were derived again from the model."
        return Recheck(True, str(self), f"{derived} {accepted(used)}")

    def certified(self) -> Theorem:
        """The same statement with certificates from a new search, made quick to check."""
        from ..certify.search.trimming import trimmed

        proof = prove_all(self.obligations())
        if not proof:
            raise InputError(proof.reason)
        distinct = {str(each["problem"]): each for each in proof.certificates.values()}
        return replace(self, certificates=tuple(map(trimmed, distinct.values())))

    @property
    def error(self) -> str:
        """What Ψ is."""
        return meaning_of_error(self.model, next(iter(self.results.values())).setting)

    def __str__(self) -> str:
        overlap = "|⟨x, x*⟩|" if self.model.space.complex else "⟨x, x*⟩"
        names = f"Psi is {self.error}. r = ‖x‖, s = {overlap}, and r0 is the first r."
        head = f"For {self.model}.\n{names}"
        parts = ("\n  ".join(map(spelt, statement(each))) for each in self.results.values())
        return "\n".join([head, *parts])

    def _repr_markdown_(self) -> str:
        from .latex import in_markdown

        return in_markdown(self)

    def latex(self) -> str:
        """A document with the statement and its proof."""
        from .latex import document

        return document(self)

    # The file

    def save(self, path: str | Path) -> None:
        head = {"format": FORMAT, "model": _written(self.model), "statement": self._formulas()}
        head |= msgspec.to_builtins(self.results, enc_hook=lambda x: str(formula(x)))
        fields = [f" {json.dumps(name)}: {json.dumps(part)}" for name, part in head.items()]
        listed = ",\n".join(json.dumps(each, separators=(",", ":")) for each in self.certificates)
        text = "{\n" + ",\n".join([*fields, f' "certificates": [\n{listed}\n]']) + "}\n"
        write(path, text, THEOREM)

    @staticmethod
    def load(source: Mapping[str, Any] | str | Path) -> Theorem:
        try:
            data = source if isinstance(source, Mapping) else load_certificate(source)
            if data.get("format") != FORMAT:
                raise Invalid(f"its format is not {FORMAT}")
            file = msgspec.convert(data, _File, dec_hook=_read)
        except (Invalid, msgspec.ValidationError) as error:
            raise Damaged(f"The theorem is rejected: {error}.") from None
        theorem = Theorem(
            file.model.read(), file.mean, file.tails, file.lower, tuple(file.certificates)
        )
        if {name: formula(text) for name, text in file.statement.items()} != {
            name: formula(text) for name, text in theorem._formulas().items()
        }:
            raise Damaged("The theorem is rejected: its statement is not what its constants give.")
        return theorem

    def _formulas(self) -> dict[str, str]:
        found = (item for each in self.results.values() for item in each.formulas().items())
        return {name: str(bound) for name, bound in found if bound is not None}


class Damaged(InputError):
    """The content of a file is no theorem."""


def recheck_theorem(source: Mapping[str, Any] | str | Path) -> Recheck:
    """Check a saved theorem. Its `claim` is the statement.

    >>> from prtheory.guarantee import THEOREMS
    >>> THEOREMS["simple"].save("simple.json")
    >>> recheck_theorem("simple.json").valid
    True
    """
    try:
        return Theorem.load(source).recheck()
    except (Damaged, NotCovered) as error:
        return Recheck(False, None, str(error))


class _Model(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    gradient: str | None = None
    loss: str | None = None
    design: str
    eta: str
    complex: bool = False
    batch: int = 1
    decay: str = "0"

    def read(self) -> Model:
        options = msgspec.structs.asdict(self)
        gradient, loss = options.pop("gradient"), options.pop("loss")
        if (gradient is None) == (loss is None):
            raise Damaged("The theorem is rejected: its model needs a gradient or a loss.")
        return Model(gradient, **options) if loss is None else Model.from_loss(loss, **options)


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    model: _Model
    statement: dict[str, str]
    certificates: list[dict[str, Any]]
    mean: MeanTime | None = None
    tails: Tails | None = None
    lower: LowerBound | None = None


def _written(model: Model) -> Any:
    update = model.update
    rule = {"gradient": str(model.gradient)} if model.loss is None else {"loss": str(model.loss)}
    options = {"design": model.design.name, "eta": str(update.eta), "complex": model.space.complex}
    return {**rule, **options, "batch": update.batch, "decay": str(update.decay)}


def _read(kind: type, text: Any) -> Expr | Fraction:
    if not isinstance(text, str):
        raise TypeError("Expected a formula, as text")
    if kind is Expr:
        return formula(text)
    if (number := folded(formula(text))).op != "num":
        raise TypeError("Expected a rational number")
    return number.value
