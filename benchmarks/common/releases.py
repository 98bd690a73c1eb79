"""Timing the same code in this tree and in another release, which has a Python of its own."""

import subprocess


def figure(python: str, code: str, *arguments: str) -> float:
    """The number that the code prints in a fresh process, with that Python's own prtheory."""
    command = [python, "-I", "-c", code, *arguments]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def least_figures(pythons: list[str], code: str, *arguments: str, repeats: int) -> list[float]:
    """The least figure of each Python. They take turns, so that all meet the same machine."""
    rounds = [[figure(python, code, *arguments) for python in pythons] for _ in range(repeats)]
    return [min(figures) for figures in zip(*rounds, strict=True)]
