"""The report: a static site made from a run record alone. It needs no network.

Its one script searches the list of claims. All else works without it.
"""

import hashlib
import shlex
from base64 import b64encode
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, partial
from importlib.resources import files as resources
from pathlib import Path
from types import CodeType

from jinja2 import BytecodeCache, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from ..certify.certificate import certificate_text
from ..claims.running.record import Run
from ..errors import InputError
from ..marks import BLANK_SEAL, sealed
from .certificates import has_labels, labelled
from .folder import PAGES, Folder, is_inside, page_of, plot_of
from .gaps import gaps
from .graph import ancestry
from .markup import markdown
from .prose import assigned, prose, whole
from .status import has_source, numbered_results, ours_beside, status_of
from .tables import cell, stacking
from .tex import constants_latex
from .typeset import mathml
from .verdicts import VERDICTS, counted, footing, is_hollow, tally

_SEALS = {
    ".html": f"<!-- {BLANK_SEAL} -->",
    ".css": f"/* {BLANK_SEAL} */",
    ".tex": f"% {BLANK_SEAL}",
}


class _Compiled(BytecodeCache):
    """The templates, compiled once in a process. That is most of the cost of a small report."""

    def __init__(self) -> None:
        self.code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self.code.get(bucket.key + bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[bucket.key + bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def require_free(folder: str | Path, ids: Iterable[str] = ()) -> None:
    """Refuse a folder that cannot take a report on these claims. Call it before the work.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     require_free(folder, ["drift.beta"])
    """
    found = Folder(folder)
    found.check(found.names_for(ids))


def write_report(run: Run, folder: str | Path) -> Path:
    """Write the site, with the record and the certificates, and return its first page.

    >>> from tempfile import TemporaryDirectory
    >>> from prtheory.claims import Claim, Inequality, Suite, verify
    >>> small = Inequality("x^2 <= 1", on={"x": (0, 1)})
    >>> suite = Suite("Squares", [Claim("small", statement=small, mutants=[{"x^2": "2*x"}])])
    >>> with TemporaryDirectory() as folder:
    ...     first = write_report(verify(suite, jobs=1), folder)
    ...     print(first.name, *(path.name for path in first.parent.glob("certificates/*")))
    index.html small.1.json
    """
    require_free(folder)
    files = _build(run)
    Folder(folder).replace(files)
    return Path(folder) / "index.html"


def _rerun(run: Run, *ids: str) -> str:
    return shlex.join(
        [
            "prtheory",
            "verify",
            *ids,
            *run.arguments,
            "--effort",
            run.effort,
            "--seed",
            str(run.seed),
        ]
    )


def _style(verdict: str) -> str:
    return verdict.replace(" ", "-") if verdict in (*VERDICTS, "not run") else "failed"


def _templates(run: Run) -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        bytecode_cache=_COMPILED,
    )
    script = resources(__package__).joinpath("templates", "search.js").read_text("utf-8")
    claims = {claim.id: claim for claim in run.claims}
    pages.globals |= {
        "run": run,
        "claims": claims,
        "verdicts": VERDICTS,
        "tally": tally(run),
        "numbered": numbered_results(run),
        "has_source": has_source(run),
        "false_alarm": f"{Decimal(str(run.false_alarm)):f}",
        "gaps": gaps(run),
        "script": Markup(script),
        "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "hollow": cache(lambda id: is_hollow(run, claims[id])),
        "footing": partial(footing, run),
        "status_of": partial(status_of, run),
        "ours_beside": partial(ours_beside, run),
        "ancestry": partial(ancestry, run),
        "rerun": partial(_rerun, run),
        "filters": ["all", *map(_style, VERDICTS), "failed", "step", "paper", "ours"],
        "style": _style,
    }
    pages.filters["style"] = _style
    helpers = (assigned, cell, counted, has_labels, markdown, mathml, prose, stacking, whole)
    pages.globals |= {helper.__name__: helper for helper in helpers}
    return pages


def _build(run: Run) -> dict[str, bytes]:
    """The content of each file, by its name in the folder."""
    pages = _templates(run)
    files = {"run.json": run.to_json().encode()}

    def add(name: str, text: str) -> None:
        files[name] = sealed(f"{_SEALS[Path(name).suffix]}\n{text}".encode())

    def page(name: str, template: str = "", **values: object) -> None:
        root = "../" * name.count("/")
        add(name, pages.get_template(template or name).render(root=root, **values))

    add("constants.tex", constants_latex(run))
    for name in (*PAGES, "style.css"):
        page(name)
    for claim in run.claims:
        if not is_inside(page_of(claim.id)):
            raise InputError(f"The id {claim.id!r} cannot name a file. Mend the run record.")
        labels = labelled(claim)
        for label, certificate in zip(labels, claim.evidence.certificates, strict=True):
            files[label.file] = certificate_text(certificate).encode()
        if claim.evidence.plot:
            from .figures import svg_of  # Matplotlib is slow to load.

            files[plot_of(claim.id)] = svg_of(claim.evidence.plot)
        users = [other.id for other in run.claims if claim.id in other.uses]
        page(page_of(claim.id), "claim.html", claim=claim, certificates=labels, users=users)
    return files
