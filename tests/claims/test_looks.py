"""A sampled check may stop at any look, so the intervals of all its looks must hold together."""

import numpy as np
import pytest
from scipy import stats

from prtheory.claims.sampled import _LOOKS, Frequency


@pytest.mark.parametrize("chance", [0.1, 0.5])
def test_the_intervals_of_a_frequency_cover_at_all_looks_together(chance):
    """By exact sums over the first looks, which must leave the later ones their share."""
    miss, looks = 0.2, _LOOKS[:6]
    covered = np.ones(1)  # by the number of successes so far
    for more, runs in zip(np.diff(looks, prepend=0), looks, strict=True):
        covered = np.convolve(covered, stats.binom.pmf(range(more + 1), more, chance))
        for k in range(runs + 1):
            low, high = Frequency.interval(None, None, np.arange(runs) < k, miss)
            covered[k] *= low <= chance <= high
    share = miss * len(looks) / len(_LOOKS)
    assert share / 4 < 1 - covered.sum() <= share
