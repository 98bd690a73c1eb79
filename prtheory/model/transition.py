"""One step, as formulas. The engine, the chains and the Lyapunov code all read it here.

Each vector moves to

    xᵢ' = xᵢ − (kᵢ·xᵢ + Gᵢ)/d,    Gᵢ = the mean of ℓᵢ·a over the batch,

and on the sphere it is then scaled back to norm 1. ℓᵢ is `pushes[i]`, and kᵢ is `shrink`.

For a complex model the formulas are real: p and y stand for |p| and |y|, the push is
ℓ·sign(p), and φ is the phase of p·ȳ when ⟨x, x*⟩ ≥ 0.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..formula import Expr, formula, sqrt, var
from .model import Model
from .terms import ONE, ZERO, minus, over, plus, times

d = var("d")
#: Random inputs beside the fields and the noise z. No parameter can have these names.
LENGTH, COS, SIN = var("‖a‖²/d"), var("cos φ"), var("sin φ")
#: For a complex model: d times the change of the overlap across its own phase. Its mean is 0.
ACROSS = "beta_across"


@dataclass(frozen=True)
class BatchMean:
    """The mean of a formula over the measurements of a batch."""

    of: Expr


@dataclass(frozen=True)
class Crossing:
    """The mean of ℓ·ℓ'·⟨a, a'⟩ over the pairs of different measurements in a batch."""

    push: Expr
    other: Expr


class Transition:
    def __init__(self, model: Model) -> None:
        """For the value on a kink, give it `model.with_gradients(model.rules)`."""
        model.design.require_invariant()
        self.space, self.update, self.design = model.space, model.update, model.design
        self.pushes = tuple(times(model.eta, g) for g in model.gradients)
        self._statistics: dict[Expr, BatchMean | Crossing] = {}

    def shrink(self, pull: Expr) -> Expr:
        """kᵢ, from the pull ⟨Gᵢ, xᵢ⟩. On the sphere it leaves a step that is tangent."""
        return -pull if self.update.spherical else times(self.update.eta, self.update.decay)

    @cached_property
    def increments(self) -> dict[str, Expr]:
        """d times the change of each overlap, by the name of that increment.

        They are formulas in the state, d and one measurement: the fields, z, `LENGTH`, `COS` and
        `SIN`. With a batch, the variables of `statistics` take the place of the measurement. In the
        design `limit`, what vanishes as d → ∞ for a fixed eta is left out.
        """
        found = {entry.increment: self._scaled(entry.a, entry.b) for entry in self.space.entries}
        if self.space.complex:
            (push,), (p, y) = self.pushes, self.space.fields
            found[ACROSS] = over(-self._mean(push * y * SIN), self._norm(p, y))
        return found

    @property
    def statistics(self) -> dict[Expr, BatchMean | Crossing]:
        """The meaning of each variable of `increments` that depends on a whole batch."""
        return self._statistics if self.increments else {}

    def _scaled(self, a: Expr, b: Expr) -> Expr:
        """d times the change of an overlap, once the vectors have been scaled back."""
        change = self._change(a, b)
        if not self.update.spherical:
            return change
        if a is b:
            return ZERO
        # With N the product of the two norms, d·(N − 1) = d·(N² − 1)/(N + 1) does not cancel.
        norm = self._norm(a, b)
        change = change - self.space.overlap(a, b) * self._growth(a, b) / plus(norm, ONE)
        return over(change, norm)

    def _norm(self, a: Expr, b: Expr) -> Expr:
        """What an overlap is divided by: the product of the norms of the moved vectors."""
        if self.update.spherical and self.design.finite:
            return sqrt(1 + self._growth(a, b) / d)
        return ONE

    def _growth(self, a: Expr, b: Expr) -> Expr:
        """d times the change of the product of two squared norms, which both were 1."""
        first, second = self._change(a, a), self._change(b, b)
        return plus(plus(first, second), self._over_d(times(first, second)))

    def _change(self, a: Expr, b: Expr) -> Expr:
        """d·⟨xᵢ', xⱼ'⟩ − d·⟨xᵢ, xⱼ⟩ before any scaling, for the vectors of two fields."""
        (k_a, along_a), (k_b, along_b) = self._move(a, b), self._move(b, a)
        overlap = ONE if a is b and self.update.spherical else self.space.overlap(a, b)
        first = plus(plus(along_a, along_b), times(plus(k_a, k_b), overlap))
        mixed = plus(times(k_a, along_b), times(k_b, along_a))
        second = plus(times(times(k_a, k_b), overlap), mixed)
        return minus(plus(self._product(a, b), self._over_d(second)), first)

    def _move(self, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        """k, and ⟨G, the vector of b⟩, for the vector of a. A signal does not move."""
        if a in self.space.y:
            return ZERO, ZERO
        push = self._push(a)
        projection = b * COS if self.space.complex and b is not a else b
        return self.shrink(self._mean(push * a)), self._mean(push * projection)

    def _product(self, a: Expr, b: Expr) -> Expr:
        """⟨Gᵢ, Gⱼ⟩/d."""
        if a in self.space.y or b in self.space.y:
            return ZERO
        one, other, batch = self._push(a), self._push(b), self.update.batch
        both = one**2 if a is b else one * other
        same = self._mean(both if self.design.fixed_length else both * LENGTH)
        if batch == 1:
            return same
        different = self._over_d(self._named(Crossing(one, other)))
        return plus(same, times(formula(batch - 1), different)) / batch

    def _push(self, p: Expr) -> Expr:
        return self.pushes[self.space.p.index(p)]

    def _mean(self, expr: Expr) -> Expr:
        return expr if self.update.batch == 1 else self._named(BatchMean(expr))

    def _named(self, statistic: BatchMean | Crossing) -> Expr:
        known = {meaning: name for name, meaning in self._statistics.items()}
        name = known.get(statistic, var(f"batch #{len(known)}"))
        self._statistics[name] = statistic
        return name

    def _over_d(self, expr: Expr) -> Expr:
        return expr / d if self.design.finite and expr is not ZERO else ZERO


@lru_cache(maxsize=256)
def transition_of(model: Model) -> Transition:
    return Transition(model)
