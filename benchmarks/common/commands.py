"""Timing a whole command, in this tree or in another release."""

import os
import subprocess


def timed_command(python: str, *arguments: str) -> tuple[float, str]:
    """The processor time of `prtheory` with that Python, its children included, and its output."""
    before, command = os.times(), [python, "-I", "-m", "prtheory", *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system, output


def least_times(pythons: list[str], *arguments: str, repeats: int) -> list[float]:
    """The least time of each Python. They take turns, so that all meet the same machine."""
    rounds = [[timed_command(python, *arguments)[0] for python in pythons] for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]
