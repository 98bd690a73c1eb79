"""`prtheory verify`."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from .. import options
from ..limits import require_time
from ..models import Choice, ModelOption
from ..output import Exit, print_json, print_rich, progress_bar


def command(
    *,
    patterns: Annotated[
        list[str] | None, typer.Argument(metavar="[PATTERN]...", help="Part of an id or a source.")
    ] = None,
    effort: options.EffortOption = "standard",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    check_timeout: options.CheckTimeout = None,
    suite: options.SuiteOption = None,
    model: ModelOption = None,
    choice: Choice,
    report: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a report, the record and the certificates."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Check the paper's claims, a suite of your own, or a model's standard suite."""
    from ...claims import verify
    from ...report.terminal import overview

    chosen, arguments = choice.suite(suite, model)
    claims = chosen.select(*patterns or (), quick=effort == "quick")
    if report:
        from ...report.site import require_free, write_report

        require_free(report, [claim.id for claim in claims])
    with progress_bar("Checking", len(claims)) as advance:
        run = verify(
            chosen,
            *patterns or (),
            effort=effort,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            check_timeout=check_timeout,
            timeout=require_time(),
            progress=advance,
        )
    run = replace(run, arguments=[os.fsencode(a).decode(errors="replace") for a in arguments])
    if json:
        print_json(run.to_data())
    else:
        print_rich(overview(run))
    require_time()
    if report:
        print(f"The report is {write_report(run, report)}", file=sys.stderr if json else sys.stdout)
    raise typer.Exit(Exit.YES if run.ok else Exit.NO)
