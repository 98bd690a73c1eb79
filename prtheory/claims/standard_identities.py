"""The identities in a model's standard suite. Each is there only if it can be proved."""

from math import inf

from ..certify import prove_identity
from ..certify.values import describe
from ..formula import Expr, Operand, evaluate, formula, latex_text, var, variables
from ..formula.tree import folded
from ..model import Model
from ..model.factor import dot
from ..model.signs import as_in_a_run
from ..model.symmetry import symmetry_of
from ..model.terms import ZERO
from .claim import Claim
from .identity import Identity
from .notation import Name
from .samplers import moving

r, s, d, y = variables("r s d y")


def identities(model: Model, *, whole_drift: bool) -> list[Claim]:
    """The fixed point and the symmetry, if the model can be proved to have them.

    Without `whole_drift`, no closed form is asked for.
    """
    from ..symbolic import derive

    found, increments = [], [entry.increment for entry in moving(model.space)]
    if whole_drift and model.design.invariant and all(map(derive(model).closed, increments)):
        found = [_fixed_point(model), _odd(model)]
    if not any(claim and claim.id == "fixed.signal" for claim in found):
        found.append(_at_rest(model))
    return [claim for claim in found if claim]


def _fixed_point(model: Model) -> Claim | None:
    from ..symbolic import derive

    space, state = model.space, _solution(model)
    if state is None:
        return None
    means = {x.increment: derive(model).formula(x.increment) for x in moving(space)}
    first, *others = map(abs, means.values())
    total, on = sum(others, first), dict[Expr, tuple[Operand, Operand]]()
    if space.single:
        title, names = "The signal is a fixed point", [_name_of(*each) for each in means.items()]
        on = {name: (x, x) for name, x in state.items()}
    else:  # There may be more variables than a region can have.
        total, title = total.subs(state), "A solution is a fixed point"
        words = f"Σ|drift| at {describe({name.name: x for name, x in state.items()})}"
        words = f"({words}, for {model})"
        names = [Name(total, words, latex_text(words), spelled_out=False)]
    identity = Identity(total, 0, on={**on, **_dimensions(model)}, names=names)
    return _if_proved("fixed.signal", title, identity, uses=["drift.quadrature"])


def _dimensions(model: Model) -> dict[Expr, tuple[Operand, Operand]]:
    return {d: (2, inf)} if model.design.finite or "d" in model.update.variables else {}


def _solution(model: Model) -> dict[Expr, Expr] | None:
    """The state of one solution, if one is known that the model's vectors can take."""
    space, example = model.space, symmetry_of(model).example
    if example is None:
        return None
    rows = dict(zip(space.p, example, strict=True))
    rows |= {y: tuple(space.overlap(y, other) for other in space.y) for y in space.y}
    state = {
        var(name): folded(dot(rows[entry.a], rows[entry.b]))
        for name, entry in zip(space.variables, space.entries, strict=True)
    }
    on_sphere = all(abs(evaluate(state[var(name)]) - 1) < 1e-9 for name in space.fixed)
    return state if on_sphere else None


def _name_of(increment: str, mean: Expr) -> Name:
    return Name(mean, {"alpha": "ᾱ", "beta": "β̄"}[increment], rf"\bar\{increment}")


def _odd(model: Model) -> Claim | None:
    from ..symbolic import derive

    if not model.space.planar:
        return None
    mean = derive(model).beta
    mirrored = mean.subs(s=-s)
    mirror = Name(mirrored, "β̄(r², −s)", r"\bar\beta(r^2, -s)", spelled_out=False)
    identity = Identity(
        mirrored,
        -mean,
        on={r: (1, 1) if model.space.spherical else (0, inf), s: (-inf, inf), **_dimensions(model)},
        given=[r > 0, -r <= s, s <= r],
        names=[_name_of("beta", mean), mirror],
    )
    return _if_proved("drift.odd", "β̄ is odd in s", identity, uses=["drift.quadrature"])


def _at_rest(model: Model) -> Claim | None:
    """That every gradient is 0 at a solution, which needs no drift, and holds for any design."""
    space, example = model.space, symmetry_of(model).example
    if not example or not _solution(model) or space.complex or model.update.decay is not ZERO:
        return None
    fields = {p: dot(row, space.y) for p, row in zip(space.p, example, strict=True)}
    first, *others = (abs(as_in_a_run(g.subs(fields))) for g in model.rules)
    total, where = sum(others, first), ", ".join(f"{p} = {x}" for p, x in fields.items())
    words, given = f"|g({where})|" if not others else f"Σ|g({where})|", []
    if space.single:  # The prover needs to know the sign of y.
        total, words, given = total + total.subs(y=-y), "|g(y, y)| + |g(−y, −y)|", [y > 0]
    words = f"({words}, for {model})"
    on = dict.fromkeys(sorted({*total.variables, *(x.name for x in space.y)}), (-inf, inf))
    name = Name(total, words, latex_text(words), spelled_out=False)
    title = f"No step leaves {'the signal' if space.single else 'a solution'}"
    identity = Identity(total, 0, on=on, given=given, names=[name])
    return _if_proved("fixed.signal", title, identity, uses=[])


def _if_proved(id: str, title: str, identity: Identity, uses: list[str]) -> Claim | None:
    lhs, rhs = identity.lhs, formula(identity.rhs)
    if prove_identity(lhs, rhs, on=identity.on, given=identity.given).verdict != "proved":
        return None
    return Claim(id, title=title, statement=identity, mutants=[{"rhs": rhs + 1e-9}], uses=uses)
