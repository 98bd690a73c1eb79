"""A proof with gaps."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from ...kernel.goal import Goal
from ...kernel.rules import Step


class Open(NamedTuple):
    """A gap in a proof. The goal is a main one, or else a side condition."""

    goal: Goal
    main: bool = False


Plan: TypeAlias = Iterable[Step | Open]
