"""`prtheory verify`."""

from dataclasses import replace
from typing import Annotated

import typer

from .. import options
from ..output import Exit, progress_bar


def command(
    patterns: Annotated[
        list[str] | None, typer.Argument(metavar="[PATTERN]...", help="Part of an id or a source.")
    ] = None,
    effort: options.EffortOption = "standard",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    suite: options.SuiteOption = None,
    json: options.Json = False,
) -> None:
    """Check the paper's claims, or a suite of your own."""
    from rich.console import Console

    from ...claims import load_suite, verify
    from ...report.terminal import overview

    chosen = load_suite(suite or "paper")
    with progress_bar("Checking", len(chosen.select(*patterns or ()))) as advance:
        run = verify(
            chosen,
            *patterns or (),
            effort=effort,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=advance,
        )
    run = replace(run, arguments=["--suite", suite] if suite else [])
    if json:
        print(run.to_json())
    else:
        Console().print(overview(run))
    raise typer.Exit(Exit.YES if run.ok else Exit.NO)
