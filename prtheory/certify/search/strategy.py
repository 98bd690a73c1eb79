"""The search for a proof: pave where there is room, and reason where the goal is tight.

Nothing here is trusted. It applies the kernel's rules, and the checker then applies them again.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from ...errors import InputError
from ...formula.tree import walk
from ..budget import Budget
from ..kernel.exact import Point
from ..kernel.goal import Goal, Invalid
from ..kernel.rules import Step, apply
from ..samples import centre
from .box_bound import BoxBound, bisection, size
from .chains import is_transcendental
from .ends import Ends, is_beyond_paving
from .ends.plan import Move
from .equations import can_eliminate
from .exact_zeros import kinks
from .paving import Paving
from .probe import look
from .rewriting import collapses
from .squares.attempts import Squares
from .squares.prospects import defeats_paving
from .tactics import Tactics
from .zero_sets import has_a_zero_set

Path = tuple[Goal, ...]

_GLANCE = 40  # boxes
_MOST_NESTED = 72
_LARGE, _HUGE = 250, 5000  # nodes of a formula
_TACTIC_COST = 3  # boxes that one algebraic step is counted as


class ProofSearch:
    """A limited discrepancy search: `detours` is how often it may pass over its first choice."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.proofs: dict[Goal, list[Step]] = {}
        self.false: set[Goal] = set()
        self.pavings: dict[Goal, Paving] = {}
        self.moves: dict[Goal, tuple[list[Move], Iterator[Move]]] = {}
        self.squares = Squares(budget, lambda goal, limit: self._prove(goal, limit, 1, ()))
        self.planned: dict[Goal, Move] = {}  #: steps that a tactic has laid out in advance
        self.advancing: set[Goal] = set()  #: whose pavings were going well when they last stopped
        #: boxes spent on identities for whole claims. The other methods get them back.
        self.on_identities = 0
        self.patience = 1  #: grows with each round; it scales how deep the search may go

    def prove(self, goal: Goal, limit: int) -> list[Step] | None:
        """Steps that prove a goal, if they are found before the budget has counted to `limit`."""
        for detours in range(self.patience + 2):
            self.advancing.discard(goal)
            before = self.on_identities
            if steps := self._prove(goal, self.budget.share(limit, 0.7), detours, ()):
                return steps
            limit += self.on_identities - before
        return None

    def prove_quickly(self, goal: Goal, limit: int) -> list[Step] | None:
        """Most claims have some room, and need only a short paving. A tight one may be plain."""
        if (steps := self._quick_steps(goal, limit)) is not None:
            self.proofs[goal] = steps
        return steps

    def _quick_steps(self, goal: Goal, limit: int) -> list[Step] | None:
        paving = self.pavings[goal] = Paving(goal)
        if paving.extend(self.budget, min(self.budget.used + _GLANCE, limit), 0.5) is None:
            return list(paving.steps())
        if paving.false or look(goal).false:
            return None
        if look(goal).zero is None and not defeats_paving(goal):
            return list(paving.steps()) if paving.extend(self.budget, limit, 0.5) is None else None
        if is_transcendental(goal.f):
            return None
        return _at_once(goal) or self._identity((goal,), limit)

    def _prove(self, goal: Goal, limit: int, detours: int, path: Path) -> list[Step] | None:
        if goal not in self.proofs:
            deep = len(path) > min(12 + 12 * self.patience, _MOST_NESTED)
            if deep or self.budget.used >= limit or goal in self.false or goal in path:
                return None
            if (steps := self._attempt(goal, limit, detours, (*path, goal))) is None:
                return None
            self.proofs[goal] = steps
        return self.proofs[goal]

    def _attempt(self, goal: Goal, limit: int, detours: int, path: Path) -> list[Step] | None:
        self.budget.spend()
        if goal in self.planned:
            return self._follow(self.planned[goal], limit, detours, path[:-1])
        if goal not in self.pavings:
            self.pavings[goal] = Paving(goal)
        paving = self.pavings[goal]
        if paving.open and goal not in self.moves and (steps := _at_once(goal)):
            return steps
        spot = look(goal).zero if paving.open else None
        if paving.open and not detours and _has_a_short_cut(goal):
            spot = spot or centre(goal.box)
        # An identity comes first, unless a first look may find derivatives that do better.
        hard = paving.open and (look(goal).zero is not None or defeats_paving(goal))
        chained = hard and not detours and self.patience == 1 and _suits_a_chain(goal)
        before = self.on_identities
        if hard and not chained and (identity := self._identity(path, limit)):
            return identity
        limit += self.on_identities - before
        if paving.open and detours < 3 and can_eliminate(goal) and is_transcendental(goal.f):
            spot, hard = spot or centre(goal.box), True  # Keep the budget for fewer variables.
        if spot is None:
            spot = paving.extend(self.budget, self.budget.share(limit, 0.7), self.patience)
            if spot is None:
                return list(self.pavings.pop(goal).steps())
            if paving.false:
                self.false.add(goal)
                return None
            if len(path) == 1 and paving.is_advancing and self.patience < 4:
                self.advancing.add(goal)
                return None  # The next round takes it further.
            if not paving.stalled:  # It is only slow, so this is the less likely way.
                limit = self.budget.share(limit, 0.5 if size(goal.f) < _LARGE else 0)
        before = self.on_identities
        if not hard and (identity := self._identity(path, limit)):
            return identity
        limit += self.on_identities - before
        if goal in self.squares.spent and _is_linear(goal):
            return None  # Where linear programming has failed, no tactic will do better.
        return self._by_tactics(goal, spot, limit, detours, path)

    def _by_tactics(
        self, goal: Goal, spot: Point, limit: int, detours: int, path: Path
    ) -> list[Step] | None:
        for step, subgoals in self._moves(goal, spot, path):
            if self.budget.used >= limit or detours < 0:
                break
            if not any(each in self.false or each in path for each in subgoals):
                steps, share = list[Step](), self.budget.share(limit, 0.8 if detours else 1)
                for each in reversed(subgoals):  # The last is the likeliest to fail.
                    if (proof := self._prove(each, share, detours, path)) is None:
                        break
                    steps = proof + steps
                else:
                    return [step, *steps]
                if each not in self.false:
                    detours -= 1
                if self.budget.used >= limit or detours < 0:  # The next move may be costly to find.
                    break
        return None

    def _identity(self, path: Path, limit: int) -> list[Step] | None:
        """A goal that is rid of its functions starts afresh, whatever came before it."""
        is_first, before = len(path) == 1, self.budget.used
        if not is_transcendental(path[-1].f):
            path = tuple(goal for goal in path if not is_transcendental(goal.f))
        steps = self.squares.attempt(path, limit, self.patience)
        if is_first:
            self.on_identities += self.budget.used - before
        return steps

    def _follow(self, move: Move, limit: int, detours: int, path: Path) -> list[Step] | None:
        """Take a planned step. It is no choice, so it does not count towards the depth."""
        step, subgoals = move
        steps = [step]
        for each in subgoals:
            if (proof := self._prove(each, limit, detours, path)) is None:
                return None
            steps += proof
        return steps

    def _moves(self, goal: Goal, spot: Point, path: Path) -> Iterator[Move]:
        """The steps whose subgoals all look true. They are found once, and when needed."""

        def viable() -> Iterator[Move]:
            active = self.pavings[goal].root.found.active
            half = bisection(goal, BoxBound(active=active), _splits(goal, path))
            at_ends = Ends(goal, spot, self.budget, self.planned)
            for step in chain(Tactics(goal, spot, at_ends), [half] if half else []):
                self.budget.spend(_TACTIC_COST + size(goal.f) // 20)
                with suppress(Invalid, NotImplementedError, InputError):
                    subgoals = apply(goal, step)
                    if not any(size(g.f) > _HUGE or look(g).false for g in reversed(subgoals)):
                        yield step, subgoals

        seen, more = self.moves.setdefault(goal, ([], viable()))
        yield from seen
        for move in more:
            seen.append(move)
            yield move


def _at_once(goal: Goal) -> list[Step] | None:
    """A proof by the signs of the parts, or by the normal form."""
    for step in (("signs",), ("known",)) if size(goal.f) < _LARGE else ():
        with suppress(Invalid):
            apply(goal, step)
            return [step]
    return None


def _has_a_short_cut(goal: Goal) -> bool:
    """Whether the tactics deserve a turn before any paving, even if no sample is a zero."""
    if size(goal.f) >= _LARGE:
        return False
    if kinks(goal.f) and len(goal.box) > 1 and not all(x.low and x.high for x in goal.box):
        return True
    return bool(
        collapses(goal) or can_eliminate(goal) or is_beyond_paving(goal) or _suits_a_chain(goal)
    )


def _is_linear(goal: Goal) -> bool:
    """Whether f, the givens and the ranges are linear, with rational numbers."""
    facts = (*goal.given, *(fact for each in goal.box for fact in each.facts()))
    for node in walk(goal.f, *(fact.margin for fact in facts)):
        scales = node.op == "mul" and not all(arg.variables for arg in node.args)
        if not (scales or node.op in ("num", "var", "add", "sub", "neg")):
            return False
    return True


def _suits_a_chain(goal: Goal) -> bool:
    return size(goal.f) < _LARGE and is_transcendental(goal.f) and has_a_zero_set(goal)


def _splits(goal: Goal, path: Path) -> dict[str, int]:
    """How many ranges each variable has had on the way to a goal."""
    ranges = {each for earlier in path if earlier.f is goal.f for each in earlier.box}
    return {x.name: sum(each.name == x.name for each in ranges) for x in goal.box}
