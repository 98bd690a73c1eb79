"""`prtheory recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from ...errors import InputError
from .. import options
from ..output import Exit, print_json
from .guarantee import Latex


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A certificate, or a theorem.")],
    claim: Annotated[
        str | None, typer.Option(metavar="INEQUALITY", help="Accept a proof of this alone.")
    ] = None,
    on: options.On = None,
    given: options.Given = None,
    law: options.Law = None,
    let: options.Let = None,
    latex: Latex = None,
    json: options.Json = False,
) -> None:
    """Check a certificate or a theorem again, with no search, and print what it proves."""
    from ...certify import recheck
    from ...certify.certificate import load_certificate
    from ...certify.kernel.goal import Invalid
    from ...certify.region import as_problem, parse_ranges
    from ...files import check_output, write
    from ...marks import DOCUMENT

    if claim is None and (on or given or law or let):
        raise InputError("--on, --given, --law and --let belong to --claim. Give that too.")
    ranges, named = parse_ranges(on or ()), options.lets(let)
    try:
        content = load_certificate(file)
    except Invalid:
        content = {}  # `recheck` says what is wrong with the file.
    family = str(content.get("format")).partition("/")[0]
    if family == "prtheory-theorem":
        from ...lyapunov import Theorem, recheck_theorem

        if claim is not None:
            raise InputError("--claim is for a certificate. A theorem prints its own statement.")
        if latex:
            check_output(latex, DOCUMENT, [file])
        result = recheck_theorem(content)
        if latex and result:
            write(latex, Theorem.load(content).latex(), DOCUMENT)
    elif latex:
        raise InputError(f"--latex needs a theorem, and {file} holds none. Leave it out.")
    elif family == "prtheory-lemma" or law:
        from ... import calculus

        lemma = None
        if claim is not None:
            lemma = calculus.as_lemma(
                claim, parse_ranges(law or ()), ranges, given or (), let=named
            )
        result = calculus.recheck(content or file, lemma)
    else:
        wanted = None if claim is None else as_problem(claim, ranges, given or (), named)
        result = recheck(content or file, wanted)
    if json:
        print_json(vars(result))
    else:
        print(f"valid: {result.claim}" if result else "invalid", result.reason, sep="\n")
    raise typer.Exit(Exit.YES if result else Exit.NO)
