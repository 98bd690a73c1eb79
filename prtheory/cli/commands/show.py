"""`prtheory show`."""

from typing import Annotated

import typer

from ...errors import InputError
from .. import options
from ..limits import require_time
from ..models import Choice, ModelOption
from ..output import Exit, print_json, print_rich


def command(
    *,
    id: Annotated[str, typer.Argument(metavar="ID", help="A claim's id, as `verify` lists it.")],
    effort: options.EffortOption = "standard",
    seed: options.Seed = 0,
    check_timeout: options.CheckTimeout = None,
    suite: options.SuiteOption = None,
    model: ModelOption = None,
    choice: Choice,
    json: options.Json = False,
) -> None:
    """Check one claim, and show its statement, derivation, evidence and what it rests on."""
    from ...claims import verify
    from ...report.terminal import details

    chosen, _ = choice.suite(suite, model)
    claim, *others = matches = chosen.select(id)
    if others:
        raise InputError(f"`{id}` matches {', '.join(each.id for each in matches)}. Choose one.")
    run = verify(
        chosen,
        claim.id,
        effort=effort,
        seed=seed,
        check_timeout=check_timeout,
        timeout=require_time(),
    )
    if json:
        print_json(run.to_data())
    else:
        print_rich(
            details(run[claim.id], {parent: chosen[parent].title for parent in claim.parents})
        )
    require_time()
    raise typer.Exit(Exit.YES if run.ok else Exit.NO)
