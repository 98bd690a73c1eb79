"""Proofs by identities: with growing effort, on the goal itself and on its reductions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ....errors import InputError
from ...budget import Budget
from ...kernel.goal import Goal, Invalid
from ...kernel.rules import Step, apply
from ..box_bound import size
from .ladder import Ladder
from .plan import Open, Plan
from .prospects import is_algebraic, share_for
from .roots import without_a_root
from .system import Term
from .writing import as_step, is_absurd

Proof = list[Step] | None

#: What one semidefinite program may cost, in boxes. At 0 the solver is not even imported.
_EFFORTS = (0, 100, 400, 1500, 5000, 15_000)
_SIDE_EFFORT = 300
_MOST_NESTED = 6
_CASE = 20  # boxes that the plain attempts on one order of the variables cost, at least
_FEW_CASES = 6  # These are quicker than the import of the solver.


class Squares:
    """It remembers what it has tried, so it can be taken up again with a larger budget.

    `other_proof` is a search with other means, for side conditions such as sin x ≥ 0.
    """

    def __init__(self, budget: Budget, other_proof: Callable[[Goal, int], Proof]) -> None:
        self.budget, self.other_proof = budget, other_proof
        self.ladders: dict[Goal, Ladder] = {}
        self.proofs: dict[Goal, list[Step]] = {}
        self.spent: dict[Goal, int] = {}  #: the greatest effort that was made in full
        self.nesting = 0

    def attempt(self, path: Sequence[Goal], limit: int, patience: int) -> Proof:
        """Try the last goal of a path, with the share of the budget that it deserves."""
        share = share_for(path, patience)
        return None if share is None else self.prove(path[-1], self.budget.share(limit, share))

    def prove(self, goal: Goal, limit: int) -> Proof:
        """A proof, if one is found before the budget has counted to about `limit`.

        Linear programming is tried whatever the limit. It decides a linear goal.
        """
        for effort in _EFFORTS if is_algebraic(goal.f) else ():
            if effort and self.budget.used + effort // 4 > limit:
                break
            if proof := self._prove(goal, effort, limit):
                return proof
        return None

    def _prove(self, goal: Goal, effort: int, limit: int, ordered: bool = False) -> Proof:
        untried = goal not in self.proofs and self.spent.get(goal, -1) < effort
        if untried and self.nesting < _MOST_NESTED:
            self.nesting += 1
            try:
                if proof := next(filter(None, self._attempts(goal, effort, limit, ordered)), None):
                    self.proofs[goal] = proof
                elif self.budget.used + effort < limit:
                    self.spent[goal] = effort
            except (Invalid, InputError, NotImplementedError):
                self.spent[goal] = _EFFORTS[-1]
            finally:
                self.nesting -= 1
        return self.proofs.get(goal)

    def _attempts(self, goal: Goal, effort: int, limit: int, ordered: bool) -> Iterator[Proof]:
        if goal not in self.ladders:
            self.ladders[goal] = Ladder(goal, self.budget)
        ladder = self.ladders[goal]
        for terms in ladder.identities(effort, limit):
            yield self._filled(self._by_identity(ladder, terms), effort, limit, ordered=True)
        if ladder.is_linear or self.budget.used >= limit:
            return
        if ladder.system.normal.relations and (plan := without_a_root(ladder.system)):
            yield self._filled(plan, effort, limit, ordered)
        elif not ordered and (cases := ladder.ordering.cases):
            cost = cases * (_CASE + len(ladder.system.denial.polynomial))
            if cases <= _FEW_CASES or cost <= effort:
                each = max(e for e in _EFFORTS if e * cases <= effort)
                yield self._filled(ladder.ordering.plan(), each, limit, ordered=True)

    def _by_identity(self, ladder: Ladder, terms: list[Term]) -> list[Step | Open]:
        goal, step = ladder.system.goal, as_step(ladder.system, terms)
        self.budget.spend(2 + size(goal.f) // 5 + len(terms))
        with suppress(Invalid, InputError):
            gaps = [Open(each) for each in apply(goal, step)]
            if not any(map(is_absurd, terms)):
                gaps[-1] = Open(gaps[-1].goal, main=True)
            return [step, *gaps] if Open(goal, main=True) not in gaps else []
        return []

    def _filled(self, plan: Plan, effort: int, limit: int, ordered: bool) -> Proof:
        """The steps of a plan with a proof in each gap."""
        steps: list[Step] = []
        for item in plan:
            if not isinstance(item, Open):
                steps.append(item)
            elif proof := (
                self._prove(item.goal, effort, limit, ordered)
                if item.main
                else self._side_proof(item.goal)
            ):
                steps += proof
            else:
                return None
        return steps

    def _side_proof(self, goal: Goal) -> Proof:
        for step in (("enclose",), ("known",)):
            self.budget.spend()
            with suppress(Invalid):
                apply(goal, step)
                return [step]
        limit = self.budget.used + _SIDE_EFFORT
        return self.prove(goal, limit) or self.other_proof(goal, limit + _SIDE_EFFORT)
