"""How prtheory knows a file of its own, from the content alone.

JSON says so in its format field. Any other file holds a seal, in a place that its readers ignore.
The seal is a digest of the whole file, so it breaks when somebody edits the file or adds to it.
"""

import gzip
import hashlib
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from mmap import mmap

import msgspec

Content = bytes | mmap

_BLANK = "0" * 32
BLANK_SEAL = f"prtheory seal {_BLANK}"  #: a writer puts this in its file, for `sealed` to fill in
_SEAL = re.compile(rb"prtheory seal ([0-9a-f]{32})")


@dataclass(frozen=True)
class Kind:
    """A kind of output. A file is replaced only by another of its kind."""

    name: str
    recognises: Callable[[Content], bool]


def sealed(content: bytes) -> bytes:
    """The content, with its first seal filled in."""
    digest = hashlib.sha256(_with_digest(content, _BLANK)).hexdigest()
    return _with_digest(content, digest[: len(_BLANK)])


def has_seal(content: Content) -> bool:
    """Whether there is a seal, whole or broken."""
    return _SEAL.search(content) is not None


def is_sealed(content: Content) -> bool:
    return has_seal(content) and sealed(content[:]) == content[:]


def _with_digest(content: bytes, digest: str) -> bytes:
    seal = _SEAL.search(content)
    assert seal, "the content has no seal to fill in"
    before, after = content[: seal.start(1)] + digest.encode(), content[seal.end(1) :]
    if content.startswith(b"\x89PNG"):  # The seal ends a chunk of text, whose checksum follows.
        chunk = before[before.rfind(b"tEXt") :]
        after = zlib.crc32(chunk).to_bytes(4) + after[4:]
    return before + after


class _Labelled(msgspec.Struct):
    format: str


def _has_format(content: Content, *families: str) -> bool:
    """Whether it is JSON in some version of one of these formats, or a list of such."""
    try:
        found = msgspec.json.decode(content, type=_Labelled | list[_Labelled])
    except (msgspec.DecodeError, ValueError, RecursionError):
        return False
    parts = found if isinstance(found, list) else [found]
    return bool(parts) and all(part.format.rpartition("/")[0] in families for part in parts)


def _is_certificate(content: Content) -> bool:
    return content[:1] == b"{" and _has_format(content, *_CERTIFICATES)


def _is_record(content: Content) -> bool:
    return content[:1] == b"{" and _has_format(content, "prtheory-run")


def _is_theorem(content: Content) -> bool:
    return content[:1] == b"{" and _has_format(content, "prtheory-theorem")


def _is_store(content: Content) -> bool:
    try:
        return _has_format(gzip.decompress(content), *_CERTIFICATES)
    except (OSError, EOFError, zlib.error):
        return False


_CERTIFICATES = ("prtheory-certificate", "prtheory-certificates", "prtheory-lemma")

CERTIFICATE = Kind("a certificate", _is_certificate)
STORE = Kind("a store of certificates", _is_store)
THEOREM = Kind("a theorem", _is_theorem)
DOCUMENT = Kind("a LaTeX document", is_sealed)
RECORD = Kind("a run record", _is_record)
PLOT = Kind("a plot", is_sealed)
VECTOR = Kind("a solution", is_sealed)
