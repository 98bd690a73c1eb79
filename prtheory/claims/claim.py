"""Claims, and suites of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from difflib import get_close_matches
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any

from ..certify.certificate import Certificate, load_certificate
from ..certify.kernel.goal import Invalid
from ..errors import InputError
from ..formula import Expr, Operand, formula
from ..outcome import Outcome
from ..steps import Step
from .fields import Parsed, substitute
from .statement import Statement, Unchecked


class Provenance(StrEnum):
    PRINTED = "printed"  #: it stands so in the source's prose
    RECONSTRUCTED = "reconstructed"  #: derived again, as the source's display was not available
    OURS = "ours"  #: not in the source


PRINTED, RECONSTRUCTED, OURS = Provenance


@dataclass(frozen=True)
class Mutant:
    """A wrong version of a statement, which the statement's own check must refute.

    In `changes`, an expression as key is replaced wherever it stands, as a constant is, and so is
    a string, unless it names a field of the statement.
    """

    description: str
    changes: Mapping[Any, Any]

    def apply(self, statement: Any, constants: Mapping[Expr, Operand]) -> Statement:
        new_fields = {key: new for key, new in self.changes.items() if key in vars(statement)}
        read = partial(formula, language=statement.language)
        values = {read(k): read(new) for k, new in self.changes.items() if k not in new_fields}
        changed: Statement = substitute(replace(statement, **new_fields), values)
        return substitute(changed, constants)


def _constants(given: Mapping[Expr, Operand]) -> dict[Expr, Expr]:
    return {formula(name): formula(value) for name, value in given.items()}


@dataclass(frozen=True, eq=False)
class Claim(Parsed):
    """A statement, with where it comes from, what it rests on, and how it could be wrong."""

    id: str
    _: KW_ONLY
    statement: Statement
    title: str = ""
    source: str = ""  #: such as "Lemma 2.2"
    provenance: Provenance = OURS
    uses: Sequence["Claim | str"] = ()  #: the claims that it rests on, or their ids
    #: explicit values of ours
    constants: Annotated[Mapping[Expr, Operand], _constants] = field(default_factory=dict)
    mutants: Sequence[Mutant | Mapping[Any, Any]] = ()  #: a mapping is a mutant's `changes`
    #: another check of the same result, which must hold too, and adds nothing to its strength
    second_opinion: Statement | None = None
    corrected_by: "Claim | str | None" = None  #: makes this an erratum, expected to be refuted
    correction: str = ""  #: what an erratum's title should read
    note: str = ""  #: for the reader: context, or a caveat
    on_paper: str = ""  #: any step from what is checked to the title that is argued in words
    asymptotic: bool = False
    derivation: Sequence[Step] = ()
    slow: bool = False  #: a quick run leaves it out, and says so, unless a pattern asks for it
    #: from an earlier run. One that the checker accepts for the statement saves the search.
    certificates: Sequence[Certificate] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", self.id):
            raise InputError(f"The id {self.id!r} must be letters, digits, `.`, `_` and `-`.")
        super().__post_init__()
        if isinstance(self.mutants, Mapping | Mutant):
            raise InputError(f"{self.id}: give the mutants as a list, as in mutants=[{{c: 0.99}}].")
        if not isinstance(self.statement, Statement):
            raise InputError(f"{self.id}: wrap the statement in a type such as Inequality(...).")
        if not all(isinstance(each, Mapping) for each in self.certificates):
            raise InputError(f"{self.id}: to read certificates from files, use with_certificates.")
        if self.corrected_by and self.provenance != PRINTED:
            raise InputError(f"{self.id}: only a statement with provenance PRINTED is an erratum.")
        if self.expected == Outcome.HOLDS and not self.mutants:
            raise InputError(
                f"{self.id} has no mutant, so nothing shows that its check can fail. "
                "Add mutants=[...]: a wrong sign, a constant past the sharp one, a lost hypothesis."
            )

    @property
    def expected(self) -> Outcome:
        if isinstance(self.statement, Unchecked):
            return Outcome.UNCHECKED
        return Outcome.REFUTED if self.corrected_by else Outcome.HOLDS

    @property
    def parents(self) -> list[str]:
        return [id_of(parent) for parent in self.uses]

    def checked_statement(self) -> Statement:
        """The statement with its constants put in."""
        return substitute(self.statement, self.constants) if self.constants else self.statement

    def all_mutants(self) -> list[Mutant]:
        return [m if isinstance(m, Mutant) else Mutant(_describe(m), m) for m in self.mutants]

    def __repr__(self) -> str:
        return f"<Claim {self.id}: {self.title}>"

    def _repr_latex_(self) -> str:
        return self.checked_statement()._repr_latex_()


def id_of(claim: Claim | str) -> str:
    return claim if isinstance(claim, str) else claim.id


def _describe(changes: Mapping[Any, Any]) -> str:
    return ", ".join(
        f"{key} → {formula(new) if isinstance(key, Expr) else new}" for key, new in changes.items()
    )


def _read(path: Path) -> Certificate:
    try:
        return load_certificate(path)
    except Invalid as error:
        raise InputError(f"{path} is no certificate: {error}. Delete it.") from None


@dataclass(frozen=True)
class Section:
    title: str
    claims: Sequence[Claim]


@dataclass(frozen=True)
class Suite:
    """Claims in reading order, in sections or as one plain list."""

    title: str
    contents: Sequence[Section | Claim]
    description: str = ""
    _: KW_ONLY
    setting: str = ""  #: the model and the symbols, in Markdown with formulas between dollar signs
    #: what each numbered result of the source says, by its name, such as "Lemma 2.3"
    results: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ids = Counter(claim.id.lower() for claim in self.claims)
        if not ids:
            raise InputError(f"The suite {self.title!r} has no claims. Add one.")
        if (commonest := ids.most_common(1)[0])[1] > 1:
            raise InputError(f"Two claims have the id {commonest[0]}. Rename one.")
        known = {claim.id for claim in self.claims}
        for claim in self.claims:
            for other in [*claim.parents, id_of(claim.corrected_by or claim)]:
                if other not in known:
                    raise InputError(f"{claim.id} refers to {other}. Add that to the suite.")
        try:
            TopologicalSorter({claim.id: claim.parents for claim in self.claims}).prepare()
        except CycleError as error:
            raise InputError(f"Claims rest on each other: {' → '.join(error.args[1])}.") from None

    @property
    def sections(self) -> list[Section]:
        loose = [item for item in self.contents if isinstance(item, Claim)]
        named = [item for item in self.contents if isinstance(item, Section)]
        return [*named, Section("Claims", loose)] if loose else named

    @property
    def claims(self) -> list[Claim]:
        return [claim for section in self.sections for claim in section.claims]

    def with_certificates(self, folder: str | Path) -> "Suite":
        """The suite with the files ID.1.json, ID.2.json, … of a folder as claim ID's certificates.

        A report's folder `certificates` is such a one.
        """
        if not Path(folder).is_dir():
            raise InputError(f"There is no folder {folder}. Give a report's folder `certificates`.")

        def supplied(claim: Claim) -> Claim:
            files = sorted(Path(folder).glob(f"{claim.id}.[0-9]*.json"))
            return replace(claim, certificates=[_read(path) for path in files])

        sections = [Section(each.title, list(map(supplied, each.claims))) for each in self.sections]
        return replace(self, contents=sections)

    def __getitem__(self, id: str) -> Claim:
        for claim in self.claims:
            if claim.id == id:
                return claim
        raise self._nothing_matches(id)

    def select(self, *patterns: str, quick: bool = False) -> list[Claim]:
        """The claims that match any pattern, or all of them if there is none.

        A pattern that is an id picks that claim. Any other is looked for in the ids and the
        sources, whatever its case, and may hold the wildcards `*` and `?`.
        """
        chosen = set() if patterns else {c for c in self.claims if not (quick and c.slow)}
        for pattern in patterns:
            glob = " ".join(pattern.lower().split())
            glob = glob if "*" in glob else f"*{glob}*"
            found = [claim for claim in self.claims if claim.id == pattern] or [
                claim
                for claim in self.claims
                if fnmatchcase(claim.id.lower(), glob) or fnmatchcase(claim.source.lower(), glob)
            ]
            if not found:
                raise self._nothing_matches(pattern)
            chosen.update(found)
        return [claim for claim in self.claims if claim in chosen]

    def _nothing_matches(self, pattern: str) -> InputError:
        ids = [claim.id for claim in self.claims]
        names = {*ids, *(id.split(".")[0] for id in ids), *(c.source for c in self.claims)}
        near = [id for id in ids if pattern in id][:5] or get_close_matches(
            pattern, sorted(names - {pattern, ""}), n=3, cutoff=0.5
        )
        hint = f"Did you mean {', '.join(near)}?" if near else f"Ids look like {ids[0]}."
        return InputError(f"No claim matches `{pattern}`. {hint}")
