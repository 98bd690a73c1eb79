"""A source's numbered results, such as "Lemma 2.3", and the claims that cite each of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from .claim import Provenance

_NUMBER = r"(?:[A-Z]\.)?\d+(?:\.\d+)*[a-z]?(?:\([a-z]+\))?|[A-Z]\b"
_CITATION = re.compile(
    r"(?:^|[,;] | and )"
    r"(?P<kind>Theorem|Lemma|Proposition|Corollar(?:y|ie)|Conjecture|Claim|Fact)s? "
    rf"(?P<numbers>(?:{_NUMBER})(?:(?:, | and )(?:{_NUMBER}))*)(?P<part>, \w+ part)?"
)


class Citing(Protocol):
    """A claim, or its result."""

    @property
    def id(self) -> str: ...
    @property
    def source(self) -> str: ...
    @property
    def provenance(self) -> Provenance: ...


@dataclass(frozen=True)
class Numbered:
    name: str
    title: str
    claims: list[str]  #: the ids of those that state it, or a part of it
    ours: list[str]  #: of those that only bear on it, and so do not count toward its status


def cited_in(source: str) -> list[str]:
    """The numbered results that a source names, at its start or after a comma.

    >>> cited_in("§7, Lemmas D.1 and D.4")
    ['Lemma D.1', 'Lemma D.4']
    >>> cited_in("§1, after Theorem 1.2")
    []
    """
    return [
        f"{found['kind'].replace('Corollarie', 'Corollary')} {number}{found['part'] or ''}"
        for found in _CITATION.finditer(source)
        for number in re.findall(_NUMBER, found["numbers"])
    ]


def has_outside_source(claims: Sequence[Citing]) -> bool:
    """Whether any claim is someone else's. If none is, the numbered results are the suite's own."""
    return any(claim.provenance != Provenance.OURS for claim in claims)


def numbered(claims: Sequence[Citing], titles: Mapping[str, str]) -> list[Numbered]:
    """Those that have a title, in that order, and then any other that a claim cites."""
    found = {name: Numbered(name, title, [], []) for name, title in titles.items()}
    outside = has_outside_source(claims)
    for claim in claims:
        for name in cited_in(claim.source) or titles.keys() & {claim.source}:
            result = found.setdefault(name, Numbered(name, "", [], []))
            is_aside = outside and claim.provenance == Provenance.OURS
            (result.ours if is_aside else result.claims).append(claim.id)
    return list(found.values())
