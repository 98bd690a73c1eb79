"""The report: a static site made from a run record alone. It needs no network and no script."""

import shlex
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..certify.certificate import certificate_text
from ..claims.running.record import Result, Run
from ..errors import InputError
from ..marks import BLANK_SEAL, sealed
from .figures import svg_of
from .folder import Folder, certificates_of, is_inside, page_of, plot_of
from .graph import layout
from .typeset import constants_latex, mathml
from .verdicts import VERDICTS, footing, tally

_SEALS = {
    ".html": f"<!-- {BLANK_SEAL} -->",
    ".css": f"/* {BLANK_SEAL} */",
    ".tex": f"% {BLANK_SEAL}",
}


def require_free(folder: str | Path, ids: Iterable[str] = ()) -> None:
    """Refuse a folder that cannot take a report on these claims. Call it before the work."""
    found = Folder(folder)
    found.check(found.names_for(ids))


def write_report(run: Run, folder: str | Path) -> Path:
    """Write the site, with the record and the certificates, and return its first page."""
    require_free(folder)
    files = _build(run)
    Folder(folder).replace(files)
    return Path(folder) / "index.html"


def rerun(run: Run, *ids: str) -> str:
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


def _style(claim: Result | str) -> str:
    verdict = claim if isinstance(claim, str) else claim.verdict
    return verdict.replace(" ", "-") if verdict in (*VERDICTS, "not run") else "failed"


def _build(run: Run) -> dict[str, bytes]:
    """The content of each file, by its name in the folder."""
    pages = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {
        "run": run,
        "claims": {claim.id: claim for claim in run.claims},
        "verdicts": VERDICTS,
        "mathml": mathml,
        "style": _style,
        "footing": partial(footing, run),
        "rerun": partial(rerun, run),
    }

    files = {"run.json": run.to_json().encode()}

    def add(name: str, text: str) -> None:
        files[name] = sealed(f"{_SEALS[Path(name).suffix]}\n{text}".encode())

    def page(name: str, template: str = "", **values: object) -> None:
        root = "../" * name.count("/")
        add(name, pages.get_template(template or name).render(root=root, **values))

    add("constants.tex", constants_latex(run))
    page("index.html", graph=layout(run), tally=tally(run))
    for name in ("errata.html", "constants.html", "style.css"):
        page(name)
    for claim in run.claims:
        if not is_inside(page_of(claim.id)):
            raise InputError(f"The id {claim.id!r} cannot name a file. Mend the run record.")
        names = certificates_of(claim.id, len(claim.evidence.certificates))
        for name, certificate in zip(names, claim.evidence.certificates, strict=True):
            files[name] = certificate_text(certificate).encode()
        if claim.evidence.plot:
            files[plot_of(claim.id)] = svg_of(claim.evidence.plot)
        users = [other.id for other in run.claims if claim.id in other.uses]
        page(page_of(claim.id), "claim.html", claim=claim, certificates=names, users=users)
    return files
