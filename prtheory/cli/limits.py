"""The rule for time: every command takes --timeout, which covers all its work."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from math import inf
from time import monotonic
from typing import Annotated, Any

import typer

from ..certify.budget import OutOfTime, ending_by
from ..errors import InputError
from .output import Exit
from .supervisor import tell

# The seconds past its limit in which a search, or a run of a suite, may still say how far it got.
_MOMENT_OF_SEARCH, _MOMENT_OF_SUITE = 0.25, 2
_began: ContextVar[float] = ContextVar("began")
_deadline = ContextVar("deadline", default=inf)


class Late(Exception):
    """The command has used up its time."""


@dataclass(frozen=True)
class Limit:
    default: Callable[[Mapping[str, Any]], float]  #: in seconds, from the command's arguments
    in_words: str
    unknown: Mapping[str, Any] = field(default_factory=dict)  #: JSON fields for "out of time"
    searches: bool = False  #: its proof search gives up at the limit, with an answer of its own
    checks: bool = False  #: so does its run of a suite
    tidies: bool = False  #: it may have workers or large drafts, which take time to clear away


def _fixed(seconds: float, unknown: Mapping[str, Any], **kind: bool) -> Limit:
    return Limit(lambda _: seconds, f"{seconds:g}", unknown, **kind)


_BY_EFFORT = Limit(
    lambda given: {"quick": 900, "standard": 7200, "deep": 86400}[given["effort"]],
    "900, 7200 or 86400, by effort",
    checks=True,
)
_NO_VERDICT = {"verdict": "unknown", "witness": None}
LIMITS = {
    "verify": _BY_EFFORT,
    "show": _BY_EFFORT,
    "prove": _fixed(30, {**_NO_VERDICT, "claim": None, "open_boxes": []}, searches=True),
    "bound": _fixed(
        30,
        {**_NO_VERDICT, "min": None, "max": None, "sharp": False, "unbounded": []},
        searches=True,
    ),
    "recheck": _fixed(600, {"valid": None, "claim": None}),
    "derive": Limit(
        lambda given: 600 if given.get("analyse") or given.get("threshold") else 45,
        "45, or 600 with --analyse or --threshold",
        {"alpha": None, "beta": None, "drift": None, "moments": None},
    ),
    "simulate": _fixed(3600, {"steps": None}, tidies=True),
    "guarantee": _fixed(
        115,
        {"verdict": "unknown"}
        | dict.fromkeys(["steps", "expected_steps_to_basin", "leading_constant"]),
        tidies=True,
    ),
    "solve": _fixed(3600, {"converged": False, "residual": None, "steps": None}, tidies=True),
}


def count_from(start: float) -> None:
    """The time on the monotonic clock at which the program was started."""
    _began.set(start)


def require_time() -> float:
    """The seconds that the running command has left. If there are none, it ends."""
    left = _deadline.get() - monotonic()
    if left <= 0:
        raise Late
    return left


def limited(command: Callable[..., None], limit: Limit) -> Callable[..., None]:
    """The command with the option --timeout. If it has that parameter, it is told the time left."""
    own = inspect.signature(command)

    @wraps(command)
    def run(*, timeout: float | None, **given: Any) -> None:
        seconds = limit.default(given) if timeout is None else timeout
        if not seconds > 0:
            raise InputError(f"--timeout {seconds:g} leaves no time. Give a positive number.")
        why = (
            f"The time ran out: the limit is {seconds:g} s. "
            f"Give more, as in --timeout {10 * seconds:g}, or ask for less."
        )
        deadline = _began.get(monotonic()) + seconds
        moment = _MOMENT_OF_SUITE if limit.checks else _MOMENT_OF_SEARCH if limit.searches else 0
        tell(
            seconds=deadline + moment - monotonic(),
            when_late={**limit.unknown, "reason": why, "error": why},
            tidies=limit.checks or limit.tidies,
        )
        with ExitStack() as stack:
            stack.callback(_deadline.reset, _deadline.set(deadline))
            if limit.searches:
                stack.enter_context(ending_by(deadline))
            if "timeout" in own.parameters:
                given["timeout"] = max(_deadline.get() - monotonic(), 1e-3)
            try:
                command(**given)
            except OutOfTime:
                raise Late from None
            except InputError:
                if limit.searches:
                    require_time()  # Past the limit, the cause may be a search that gave up.
                raise
            except typer.Exit as end:
                if end.exit_code == Exit.UNDECIDED and monotonic() > _deadline.get():
                    print(why, file=sys.stderr)
                raise

    words = f"Give up after this many seconds.  [default: {limit.in_words}]"
    option = Annotated[float | None, typer.Option(metavar="S", help=words)]
    parameters = [each for each in own.parameters.values() if each.name != "timeout"]
    parameters.append(
        inspect.Parameter(
            "timeout", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option
        )
    )
    run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
