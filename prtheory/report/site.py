"""The report: a static site made from a run record alone. It needs no network and no script."""

import shlex
import shutil
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..certify.certificate import save_certificate
from ..claims.record import Result, Run
from ..errors import InputError
from ..files import write_atomically
from .figures import save_plot
from .graph import layout
from .typeset import constants_latex, mathml
from .verdicts import VERDICTS, footing, tally

#: What a report consists of. Other files in its folder are left alone.
PARTS = (
    "claims",
    "certificates",
    "errata.html",
    "constants.html",
    "constants.tex",
    "style.css",
    "index.html",
    "run.json",
)


def require_free(folder: str | Path) -> None:
    """Refuse a folder in which a report would replace anything but an earlier report."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the report.")
    taken = [part for part in PARTS if (folder / part).exists()]
    record = folder / "run.json"
    if taken and not (record.is_file() and b"prtheory-run/" in record.read_bytes()[:100]):
        raise InputError(
            f"{folder} holds {taken[0]}, which is not from a report. Choose another folder."
        )


def write_report(run: Run, folder: str | Path) -> Path:
    """Write the site, with the record and the certificates, and return its first page."""
    folder = Path(folder)
    require_free(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # The whole site is built aside first, so that a failure leaves an earlier one as it was.
        with TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
            _build(run, Path(draft))
            for part in PARTS:
                if (folder / part).is_dir():
                    shutil.rmtree(folder / part)
                if (Path(draft) / part).exists():
                    (Path(draft) / part).replace(folder / part)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another folder."
        ) from None
    return folder / "index.html"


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


def _build(run: Run, folder: Path) -> None:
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

    def page(name: str, template: str = "", **values: object) -> None:
        root = "../" * name.count("/")
        write_atomically(
            folder / name, pages.get_template(template or name).render(root=root, **values)
        )

    run.save(folder / "run.json")
    write_atomically(folder / "constants.tex", constants_latex(run))
    page("index.html", graph=layout(run), tally=tally(run))
    for name in ("errata.html", "constants.html", "style.css"):
        page(name)
    for claim in run.claims:
        files = [
            f"certificates/{claim.id}.{i}.json"
            for i in range(1, len(claim.evidence.certificates) + 1)
        ]
        for name, certificate in zip(files, claim.evidence.certificates, strict=True):
            save_certificate(certificate, folder / name)
        if claim.evidence.plot:
            save_plot(claim.evidence.plot, folder / "claims" / f"{claim.id}.svg")
        users = [other.id for other in run.claims if claim.id in other.uses]
        page(f"claims/{claim.id}.html", "claim.html", claim=claim, certificates=files, users=users)
