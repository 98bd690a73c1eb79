"""The one rule by which every solver's time is steadied."""

from collections.abc import Callable

from .problems import Outcome

REPEATS = 3
QUICK = 0.5  #: seconds, below which a pause to collect garbage or map memory would show


def fastest(run: Callable[[], Outcome]) -> Outcome:
    """A quick verdict is timed several times, and the least time counts."""
    outcomes = [run()]
    if outcomes[0].decided and outcomes[0].seconds < QUICK:
        outcomes += [run() for _ in range(REPEATS - 1)]
    # A verdict that changes between runs must not hide the first one.
    same = [each for each in outcomes if each.verdict == outcomes[0].verdict]
    return min(same, key=lambda each: each.seconds)
