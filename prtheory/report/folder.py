"""A report's folder: which files in it an earlier report wrote, and how they are replaced."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..files import check_output, holds, is_stream, replace_together
from ..marks import CERTIFICATE, RECORD, Content, Kind, has_seal, is_sealed

PAGES = ("index.html", "claims.html", "not-proved.html", "errata.html", "constants.html")
FIXED = ("run.json", *PAGES, "constants.tex", "style.css")
_CLAIMS_FILE = re.compile(r"claims/(.+)\.(?:html|svg)|certificates/(.+)\.\d+\.json")
_PART = "part of a report"
_FIRST_STYLE = "5fa7163f675431d17bf15b8ce63ec71a293442ff4324d534fcf24d4038f85e9e"


def page_of(id: str) -> str:
    return f"claims/{id}.html"


def plot_of(id: str) -> str:
    return f"claims/{id}.svg"


def certificates_of(id: str, count: int) -> list[str]:
    return [f"certificates/{id}.{i}.json" for i in range(1, count + 1)]


class Folder:
    """A folder as it is now. An earlier report's record tells the names of that report's files."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{path} is a file. Give a folder for the report.")
        self.listed = _listed(self.path / "run.json")
        self.before_seals = holds(self.path / "index.html", Kind(_PART, _is_unsealed_page))

    def check(self, names: Iterable[str]) -> None:
        """Refuse if a report could not write all these files."""
        for name in names:
            path = self.path / name
            taken = path.is_file() and path.stat().st_size > 0
            if is_stream(path) or (taken and not holds(path, self._kind(name))):
                raise InputError(
                    f"{self.path} holds {name}, which is not from a report or was changed since. "
                    "Move it away, or choose another folder."
                )
            check_output(path, self._kind(name))

    def names_for(self, ids: Iterable[str]) -> list[str]:
        """The files that a report on these claims would need, as far as they could be refused."""
        ids = set(ids)
        names = [*FIXED, *map(page_of, sorted(ids)), *self._earlier()]
        for path in [*self.path.glob("claims/*"), *self.path.glob("certificates/*")]:
            name = path.relative_to(self.path).as_posix()
            match = _CLAIMS_FILE.fullmatch(name)
            if match and ids.intersection(match.groups()):
                names.append(name)
        return names

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Put these files in the place of the earlier report."""
        stale = [name for name in self._earlier() if name not in files]
        self.check([*stale, *files])
        # In this order the record lists what is there at every moment. So even after a power cut,
        # the next report knows which files are its own.
        order = [*stale, "run.json", *sorted(files.keys() - {"run.json", "index.html"})]
        replace_together({self.path / name: files.get(name) for name in [*order, "index.html"]})

    def _earlier(self) -> list[str]:
        """The files that the earlier report wrote, and that are still as it left them."""
        return [
            name
            for name in sorted(self.listed)
            if holds(self.path / name, self._kind(name)) and not (self.path / name).is_symlink()
        ]

    def _kind(self, name: str) -> Kind:
        def recognises(content: Content) -> bool:
            if name == "run.json":
                return RECORD.recognises(content)
            if name.endswith(".json"):
                return name in self.listed and CERTIFICATE.recognises(content)
            if has_seal(content):
                return is_sealed(content)
            return self.before_seals and name in self.listed and _looks_written(name, content)

        return Kind(_PART, recognises)


class _Evidence(msgspec.Struct):
    plot: Any = None
    certificates: list[msgspec.Raw] = []


class _Claim(msgspec.Struct):
    id: str
    evidence: _Evidence


class _Record(msgspec.Struct):
    claims: list[_Claim]


def _listed(record: Path) -> set[str]:
    """The names of the files of the report that has this record."""
    if not holds(record, RECORD):
        return set()
    try:
        claims = msgspec.json.decode(record.read_bytes(), type=_Record).claims
    except msgspec.DecodeError:
        return set()
    names = set(FIXED)
    for claim in claims:
        names.add(page_of(claim.id))
        names.update(certificates_of(claim.id, len(claim.evidence.certificates)))
        if claim.evidence.plot:
            names.add(plot_of(claim.id))
    return {name for name in names if is_inside(name)}


def is_inside(name: str) -> bool:
    """Whether the name is that of a file in the report, whatever a record gave as an id."""
    return len(Path(name).parts) <= 2


def _is_unsealed_page(content: Content) -> bool:
    return not has_seal(content) and _looks_written("index.html", content)


def _looks_written(name: str, content: Content) -> bool:
    """Whether this is what version 0.1.0, which sealed nothing, wrote under that name."""
    if name == "style.css":
        return hashlib.sha256(content).hexdigest() == _FIRST_STYLE
    signs = {
        ".html": b'run.json">Run record</a>',
        ".svg": b'width="504pt" height="244.8pt"',
        ".tex": rb"Claim & Source & Constant & Value & Verdict \\ \hline \endhead",
    }
    return content.find(signs[Path(name).suffix]) >= 0
