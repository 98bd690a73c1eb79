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
from .system import System, Term
from .variants import homogenised, recentred
from .writing import as_step, is_absurd

Proof = list[Step] | None

#: What one semidefinite program may cost, in boxes. At 0 the solver is not even imported.
_EFFORTS = (0, 100, 400, 1500, 5000, 15_000)
_SIDE_EFFORT = 300
_RECENTRE = 400  # the effort from which a minimum is sought
_MOST_NESTED = 6
_CASE = 20  # boxes that the plain attempts on one order of the variables cost, at least
_FEW_CASES = 6  # These are quicker than the import of the solver.


class Squares:
    """It remembers what it has tried, so it can be taken up again with a larger budget.

    `other_proof` is a search with other means, for side conditions such as sin x ≥ 0.
    """

    def __init__(self, budget: Budget, other_proof: Callable[[Goal, int], Proof]) -> None:
        self.budget, self.other_proof = budget, other_proof
        self.ladders: dict[Goal, list[Ladder]] = {}
        self.centred: set[Goal] = set()
        self.proofs: dict[Goal, list[Step]] = {}
        self.spent: dict[Goal, int] = {}  #: the greatest effort that was made in full
        self.nesting = 0

    def attempt(self, path: Sequence[Goal], limit: int, patience: int) -> Proof:
        """Try the last goal of a path, with the share of the budget that it deserves."""
        share = share_for(path, patience)
        if share is None:
            return None
        # Within `other_proof`, the side condition has had its turn here.
        return self.prove(path[-1], self.budget.share(limit, 0 if self.nesting else share))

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

    def without_a_solver(self, goal: Goal) -> Proof:
        """Linear programming alone, on any goal: each function in it counts as a new variable."""
        return self._prove(goal, 0, self.budget.used, final=True)

    def _prove(self, goal: Goal, effort: int, limit: int, final: bool = False) -> Proof:
        untried = goal not in self.proofs and self.spent.get(goal, -1) < effort
        if untried and self.nesting < _MOST_NESTED:
            self.nesting += 1
            try:
                if proof := next(filter(None, self._attempts(goal, effort, limit, final)), None):
                    self.proofs[goal] = proof
                elif self.budget.used + effort < limit:
                    self.spent[goal] = effort
            except (Invalid, InputError, NotImplementedError, OverflowError):
                self.spent[goal] = _EFFORTS[-1]
            finally:
                self.nesting -= 1
        return self.proofs.get(goal)

    def _attempts(self, goal: Goal, effort: int, limit: int, final: bool) -> Iterator[Proof]:
        """With `final`, the goal is itself a case or a remainder, and is not reduced again."""
        if goal not in self.ladders:
            self.budget.spend(2 + size(goal.f) // 5 + len(goal.given))
            system = System(goal)
            views = filter(None, [system, homogenised(system)])
            self.ladders[goal] = [Ladder(view, self.budget) for view in views]
        ladders = self.ladders[goal]
        main = ladders[0]
        yield from self._by_identities(ladders, 0, limit)
        if main.is_linear or self.budget.used >= limit:
            return
        if main.system.normal.relations and not final:
            yield self._filled(without_a_root(main.system), effort, limit, final=False)
        if effort >= _RECENTRE and not final and goal not in self.centred:
            self.centred.add(goal)
            self.budget.spend(_RECENTRE // 2)
            if view := recentred(main.system):
                ladders.append(Ladder(view, self.budget))
        yield from self._by_identities(ladders, effort, limit)
        if not final and self.budget.used < limit and (cases := main.ordering.cases):
            cost = cases * (_CASE + len(main.system.denial.polynomial))
            if cases <= _FEW_CASES or cost <= effort:
                each = max(e for e in _EFFORTS if e * cases <= effort)
                yield self._filled(main.ordering.plan(), each, limit, final=True)

    def _by_identities(self, ladders: list[Ladder], effort: int, limit: int) -> Iterator[Proof]:
        for ladder in reversed(ladders):
            for terms in ladder.identities(effort, limit):
                yield self._filled(self._by_identity(ladder, terms), effort, limit, final=True)

    def _by_identity(self, ladder: Ladder, terms: list[Term]) -> list[Step | Open]:
        goal, step = ladder.system.goal, as_step(ladder.system, terms)
        self.budget.spend(2 + size(goal.f) // 5 + len(terms))
        with suppress(Invalid, InputError):
            gaps = [Open(each) for each in apply(goal, step)]
            if not any(map(is_absurd, terms)):
                gaps[-1] = Open(gaps[-1].goal, main=True)
            return [step, *gaps] if Open(goal, main=True) not in gaps else []
        return []

    def _filled(self, plan: Plan, effort: int, limit: int, final: bool) -> Proof:
        """The steps of a plan with a proof in each gap."""
        steps: list[Step] = []
        for item in plan:
            if not isinstance(item, Open):
                steps.append(item)
            elif proof := (
                self._prove(item.goal, effort, limit, final)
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
