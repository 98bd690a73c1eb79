"""A time limit reaches into the check of a proof, and into steps that count no boxes."""

import signal
import sys
from time import monotonic

import pytest

from prtheory.certify import budget, prove, prover
from prtheory.certify.budget import OutOfTime, by_deadline, ending_by
from prtheory.formula import formula
from prtheory.symbolic import bound_for, prove_for

HALVES = {"claim": "x*(1 - x) <= 0.26", "on": {"x": (0, 1)}}


def test_a_proof_that_is_not_checked_in_time_is_unknown(monkeypatch):
    def check_late(certificate, check=prover.check):
        monkeypatch.setattr(budget, "monotonic", lambda: monotonic() + 1000)
        return check(certificate)

    monkeypatch.setattr(prover, "check", check_late)
    found = prove(**HALVES, timeout=100)
    assert (found.verdict, found.certificate) == ("unknown", None)
    assert "before the checker had finished" in found.reason


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no alarm")
def test_the_alarm_stops_a_long_step_and_is_put_back():
    def print_for_ever():
        end = monotonic() + 60
        while monotonic() < end:
            str(formula("x + sin(x)^2"))

    before = signal.signal(signal.SIGALRM, signal.SIG_DFL)
    try:
        with pytest.raises(OutOfTime):
            by_deadline(monotonic() + 0.01, print_for_ever)
        assert signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
        assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)

        signal.signal(signal.SIGALRM, print)  # A program's own handler stays.
        assert by_deadline(monotonic() + 60, lambda: signal.getsignal(signal.SIGALRM)) is print
    finally:
        signal.signal(signal.SIGALRM, before)


def test_a_callers_limit_is_not_taken_for_an_answer():
    with ending_by(monotonic() - 1), pytest.raises(OutOfTime):
        prove(**HALVES)


def test_no_time_is_unknown_with_a_model_too():
    on = {"r": (1, 2), "s": (0, 1)}
    assert prove_for("amplitude", "beta >= 0", on=on, timeout=1e-9).verdict == "unknown"
    assert not bound_for("amplitude", "beta", on=on, timeout=1e-9)
