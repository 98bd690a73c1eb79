"""`prtheory simulate`."""

import math
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import InputError
from ...formula import Expr, evaluate, formula
from ...formula.lets import definitions, written_out
from ...formula.logic import all_of
from ...formula.parse import compares, relation
from ...model import StateSpace
from .. import options
from ..models import Choice, ModelArgument, with_values
from ..output import Exit, print_json, progress_bar

if TYPE_CHECKING:
    from ...simulate.results import Estimate, Runs
    from ...simulate.starts import AnyStart

_LEVELS = (0.1, 0.25, 0.5, 0.75, 0.9)


def command(
    *,
    model: ModelArgument = None,
    dim: Annotated[str, typer.Option(metavar="D", help="The dimension, such as 1e6.")] = "1000",
    runs: Annotated[str, typer.Option(metavar="N", help="How many independent runs.")] = "100",
    start: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE,...",
            help="`random`, or by r2 or r and s, or by q11, s11 and so on.  "
            "[default: norms 1, overlaps 0]",
        ),
    ] = None,
    until: Annotated[
        str, typer.Option(metavar="RULE", help='A level of Ψ, or a rule such as "abs(s) >= 1/2".')
    ] = "0.2",
    max_steps: Annotated[
        str | None, typer.Option(metavar="K", help="The step limit, such as 1e8 or 50*d.")
    ] = None,
    choice: Choice,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw paths: .png, .svg or .pdf.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Run SGD in any dimension, through its exact chain, and time its convergence."""
    from ...simulate.chain import simulate

    general, values = choice.chosen(model)
    if others := sorted(values.keys() & {"d", "r", "r2", "s", *general.space.names}):
        raise InputError(f"--at does not set `{others[0]}`. Use --dim or --start.")
    chosen = with_values(general, values)
    d, count = _whole("--dim", dim), _whole("--runs", runs)
    limit = None if max_steps is None else _number("--max-steps", max_steps, d=d)
    named = definitions(options.lets(choice.let), taken=["k", "Psi"])
    rule = (
        written_out(relation(until), named) if compares(until) else _number("--until", until, d=d)
    )
    if plot:
        from ...report.portrait import check_plot_path

        check_plot_path(plot)
    with progress_bar("Simulating", count) as advance:
        found = simulate(
            chosen,
            d=d,
            runs=count,
            start=_start(start, chosen.space),
            until=rule,
            max_steps=limit,
            paths=8 if plot else 0,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=advance,
        )
    # In text the figures come first, so that a plot that cannot be written loses nothing.
    if not json:
        print(_summary(found))
    if plot:
        from ...report.portrait import portrait, save

        save(portrait(found), plot)
    if json:
        print_json(_record(found) | {"seed": seed})
    status = Exit.NO if found.diverged.any() else Exit.UNDECIDED
    raise typer.Exit(Exit.YES if found.finished.all() else status)


def _number(option: str, text: str, **known: int) -> Expr:
    try:
        tree = formula(text)
    except InputError as error:
        raise InputError(f"{option}: {error}") from None
    if tree.variables - known.keys() or not math.isfinite(evaluate(tree, **known)):
        raise InputError(f"{option} cannot be `{text}`. Give a finite number.")
    return tree


def _whole(option: str, text: str) -> int:
    from ...certify.values import value

    if (number := value(_number(option, text))) % 1:
        raise InputError(f"{option} cannot be {text}. Give a whole number.")
    return int(number)


def _start(texts: list[str] | None, space: StateSpace) -> "AnyStart":
    if not texts:
        return None
    if [text.strip().lower() for text in texts] == ["random"]:
        return "random"
    if not all("=" in text for text in texts):
        raise InputError("--start is either `random`, or values by name, as in r2=1,s=1/sqrt(d).")
    return options.assignments(texts, in_d=[*space.variables, *space.meanings])


def _typical_end(runs: "Runs") -> dict[str, float] | None:
    """The median of each overlap and of Psi, over the last states of runs that did not diverge."""
    if runs.diverged.all():
        return None
    values = runs.final[~runs.diverged].values
    return {
        name: median(values[name]) for name in (*runs.model.space.names, "Psi") if name in values
    }


def _record(runs: "Runs") -> dict[str, Any]:
    def known(estimate: "Estimate") -> dict[str, float | None]:
        return {name: x if x < math.inf else None for name, x in estimate._asdict().items()}

    mean = runs.mean()
    return {
        "steps": [int(time) if time < math.inf else None for time in runs.times],
        "finished": int(runs.finished.sum()),
        "censored": int(runs.censored.sum()),
        "diverged": int(runs.diverged.sum()),
        "mean": known(mean) if mean else None,
        "quantiles": {str(level): known(runs.quantile(level)) for level in _LEVELS},
        "symmetric": runs.final.symmetric,
        "error": runs.final.symmetry.words,
        "final": _typical_end(runs),
        "literal": not runs.model.design.invariant,
        "dim": runs.d,
        "max_steps": runs.max_steps,
    }


def _summary(runs: "Runs") -> str:
    def row(name: str, estimate: "Estimate") -> str:
        value, low, high = (f"{x / runs.d:.4g}" if x < math.inf else "?" for x in estimate)
        steps = f"{estimate.value:,.0f}" if estimate.value < math.inf else "?"
        return f"{name:<8}{steps:>15}{value:>11}   {low} to {high}"

    rule = all_of(runs.until)
    lines = [f"{runs.finished.sum()} of {runs.steps.size} runs reached {rule} at d = {runs.d:,}."]
    symmetry = runs.final.symmetry
    if not runs.model.design.invariant:
        lines.append(f"They are runs of literal SGD, for the design {runs.model.design}.")
    uses_error = runs.censored.any() or any("Psi" in part.variables for part in runs.until)
    if uses_error and symmetry.error is not None:
        lines.append(f"For this model the error Psi is {symmetry.words}.")
    if censored := runs.censored.sum():
        line = f"{censored} were censored at the limit of {runs.max_steps:,} steps (--max-steps)"
        if symmetry.error is not None:
            line += f", with a median Psi of {median(runs.final[runs.censored].psi):.3g}"
        lines.append(f"{line}.")
    if diverged := runs.diverged.sum():
        lines.append(
            f"{diverged} diverged: the norm blew up, or a formula was undefined. "
            "A smaller step may help, as in --at eta=1/10."
        )
    if runs.finished.any():
        lines += ["", f"{'':<8}{'steps':>15}{'steps/d':>11}   95% interval"]
        lines += [row(f"{level:.0%}", runs.quantile(level)) for level in _LEVELS]
        mean = runs.mean()
        lines.append(
            row("mean", mean) + " (approximate)" if mean else "No mean: not every run finished."
        )
    return "\n".join(lines)
