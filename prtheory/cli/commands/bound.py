"""`prtheory bound`."""

from typing import Annotated, Any

import typer

from .. import options
from ..models import Choice, ModelOption
from ..output import Exit, print_json, status_of


def command(
    *,
    expr: Annotated[str, typer.Argument(metavar="FORMULA", help='Such as "x*log(x)".')],
    on: options.On = None,
    given: options.Given = None,
    law: options.Law = None,
    digits: Annotated[int, typer.Option(min=1, max=30, help="Significant digits to aim for.")] = 12,
    timeout: options.Timeout = 30,
    model: ModelOption = None,
    choice: Choice,
    json: options.Json = False,
) -> None:
    """Enclose a formula's minimum and maximum on a region.

    With a model, alpha and beta stand for its drift, in the variables r, s and d.
    With --law, they are over every law, and the formula may have E[…] and P(…) in it.
    """
    from ...certify import bound
    from ...certify.region import parse_ranges
    from ..formulas import Setting, for_every_law, require_no_law

    if law:
        from ... import calculus

        where = for_every_law(law, on, choice, model)
        ends = calculus.bound(expr, **where, given=given or (), digits=digits, timeout=timeout)
        _print(ends, json)
        if ends.fault is not None:
            raise typer.Exit(status_of(ends.fault.verdict))
        raise typer.Exit(Exit.YES if ends.sharp else Exit.UNDECIDED)
    require_no_law(expr, *(given or ()))
    if not choice.has_model(model):
        setting = Setting(choice, on)
        f, sides = setting.formula(expr), setting.relations(given)
        found = bound(f, on=setting.on, given=sides, digits=digits, timeout=timeout)
    else:
        from ...symbolic import bound_for

        chosen, values = choice.chosen(model)
        found = bound_for(
            chosen,
            expr,
            on=parse_ranges(on or ()),
            given=given or (),
            at=values,
            let=options.lets(choice.let),
            digits=digits,
            timeout=timeout,
        )
    _print(found, json)
    if not found.domain:
        raise typer.Exit(status_of(found.domain.verdict))
    raise typer.Exit(Exit.YES if found.sharp else Exit.UNDECIDED)


def _print(found: Any, json: bool) -> None:
    if json:
        print_json(found.to_data())
    else:
        print(found)
