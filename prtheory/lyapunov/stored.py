"""The theorems that ship with the suite, each read when it is first asked for."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files

from .theorem import Theorem


class _Stored(Mapping[str, Theorem]):
    """The suite's theorems. The claim `theorem.NAME` checks the one of that name."""

    _folder = files("prtheory.verification.theorems")

    @cache  # noqa: B019 - there is one such mapping, and it lives as long as the program
    def __getitem__(self, name: str) -> Theorem:
        if name not in list(self):
            raise KeyError(name)
        return Theorem.load(str(self._folder / f"{name}.json"))

    def __iter__(self) -> Iterator[str]:
        names = (each.name for each in self._folder.iterdir())
        return iter(sorted(name.removesuffix(".json") for name in names if name.endswith(".json")))

    def __len__(self) -> int:
        return len(list(iter(self)))

    __hash__ = object.__hash__


THEOREMS: Mapping[str, Theorem] = _Stored()
