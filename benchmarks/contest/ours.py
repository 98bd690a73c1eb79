"""`prove`, timed from the problem's text to the checked certificate."""

import gc
import sys
import time
from contextlib import suppress
from importlib import import_module

from prtheory.certify import prove

from .child import in_child
from .problems import UNKNOWN, Outcome, Row
from .timing import fastest

NAME = "prtheory"
GRACE = 10  #: seconds past the limit, after which the child is ended


def solve(row: Row, limit: float) -> Outcome:
    return fastest(lambda: _once(row, limit))


def _once(row: Row, limit: float) -> Outcome:
    """This process proves nothing itself, so no problem fills a cache for another."""
    try:
        outcome, imported = in_child(lambda: _timed(row, limit), limit + GRACE)
    except TimeoutError:
        return UNKNOWN
    except EOFError:
        return Outcome("failed")
    if _load(imported):
        return _once(row, limit)
    return outcome.within(limit)


def _timed(row: Row, limit: float) -> tuple[Outcome, list[str]]:
    """The outcome, and the modules whose loading is in its time."""
    gc.freeze()  # Otherwise a collection would copy every page that is shared with the parent.
    prove("exp(w) - w^2/3 > 1/7 + sin(w)/5", on={"w": (-1, 2)})
    loaded = set(sys.modules)
    begun = time.process_time()
    proof = prove(row.claim, on=row.box, given=row.given, timeout=limit)
    seconds = time.process_time() - begun
    return Outcome(proof.verdict, seconds), [name for name in sys.modules if name not in loaded]


def _load(modules: list[str]) -> bool:
    """Import what the prover loads on first use. Says whether any of it was new here."""
    before = len(sys.modules)
    for name in modules:
        # Some names in sys.modules are made by other modules, and cannot be imported.
        with suppress(ImportError):
            import_module(name)
    return len(sys.modules) > before
