from collections import Counter
from math import pi

import pytest

from tests.differential.loss_verdicts import tally
from tests.differential.losses import Problem, literal


@pytest.mark.parametrize(("design", "d"), [("sphere", 2), ("sphere", 3), ("limit", 10**9)])
def test_the_oracle_has_the_papers_drift(design, d):
    found = literal(Problem("(abs(p) - abs(y))^2/2", design, d, "1", ()), 2, 1, 0)
    for name, mean in (("alpha", -3), ("beta", (3**0.5 / 2 - 2 * pi / 3) / pi)):
        value, tolerance = found[name]
        assert abs(value - mean) <= tolerance < 0.03


@pytest.mark.parametrize("first", [0, 8, 16])
def test_derived_and_proved_values_agree_with_literal_sgd(first):
    counts, failures = tally(range(first, first + 8))
    assert not failures
    right = Counter({kind: n for (kind, result), n in counts.items() if result == "right"})
    assert right["derived"] == 32 and right["proved"] >= 16
