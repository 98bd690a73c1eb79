"""A derivation as steps that a person can follow, from the objects that the engine used."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from ..formula import Expr, acos, formula, latex, sqrt, var, variables
from ..formula.bridge import from_sympy
from ..formula.tree import walk
from ..model import Model
from ..model.terms import ZERO
from ..model.transition import COS, LENGTH, SIN, BatchMean, Crossing, transition_of
from ..steps import Step
from .exact.angular import design_factor, radial_moment
from .exact.engine import ClosedForm
from .exact.expansion import terms
from .exact.sectors import Sectors
from .exact.symbols import RANDOM

_LATEX = {
    LENGTH.name: r"\frac{\lVert a \rVert^2}{d}",
    COS.name: r"\cos\varphi",
    SIN.name: r"\sin\varphi",
}
_DESIGNS = {
    "sphere": "a is uniform on the sphere of radius √d",
    "gaussian": "a is standard Gaussian",
    "limit": "d → ∞, so the projections are Gaussian and ‖a‖²/d = 1",
}
_METHODS = {
    "sectors": "Each mean is a polynomial between its kinks, and is integrated sector by sector.",
    "stein": "The projections are Gaussian, with the overlaps as their covariances. Each "
    "exponential changes their mean and covariance, Stein's lemma removes the polynomial factors, "
    "and the mean of a product of two erf is an arcsine.",
    "wick": "For Gaussian projections, the mean of a monomial is the sum over all its pairings of "
    "the products of their overlaps (Wick's theorem). The design multiplies it by a moment of ‖a‖.",
    "moduli": "For a Gaussian a and c = s/r, the mean of |p|ⁱ|y|ʲ·cos kφ is "
    "rⁱ·Γ(1 + (i + k)/2)·Γ(1 + (j + k)/2)·cᵏ·₂F₁((k − i)/2, (k − j)/2; k + 1; c²)/k!. "
    "The design multiplies it by a moment of ‖a‖.",
}
Line = tuple[str, str]  #: as text and as LaTeX


def equation(text: str, typeset: str, expr: Expr) -> Line:
    return f"{text} = {expr}", f"{typeset} = {latex(expr, _LATEX)}"


def step(words: str, lines: Sequence[Line]) -> Step:
    return Step(words, "\n".join(t for t, _ in lines), r" \\ ".join(t for _, t in lines))


def expectation(quantity: Expr, expr: Expr) -> Line:
    return equation(f"E[{quantity}]", _mean(quantity), expr)


def _mean(quantity: Expr) -> str:
    return rf"\mathbb{{E}}\left[{latex(quantity)}\right]"


def exception(quantity: Expr, m: Expr, there: Expr | None) -> Line:
    """What an expectation is at a state on a kink, where its closed form fails."""
    state, typeset = f"{m}·x*", rf"{latex(m)} \cdot x^*"
    if m is formula(0):
        state = typeset = "0"
    text, tex = f"except at x = {state}", rf"\text{{except at }} x = {typeset}"
    if there is None:
        return f"{text}, for E[{quantity}]", rf"{tex}, \text{{ for }} {_mean(quantity)}"
    plain, typeset = expectation(quantity, there)
    return f"{text}, where {plain}", rf"{tex}, \text{{ where }} {typeset}"


def explain(
    model: Model,
    forms: Mapping[Expr, ClosedForm | None],
    exceptions: Mapping[Expr, Mapping[Expr, Expr | None]],
) -> list[Step]:
    steps = _the_step(model)
    closed = {quantity: form for quantity, form in forms.items() if form}
    degrees: set[tuple[int, int]] = set()
    for quantity, form in closed.items():
        first = form.integrals[0]
        if len(form.integrals) == 1 and first.sectors and first.method == "sectors":
            steps.append(_on_sectors(quantity, first.sectors))
            for piece in (*first.sectors.upper, *first.sectors.lower):
                degrees |= {(sum(powers[:3]), powers[-1]) for powers, _ in terms(piece, RANDOM)}
    if degrees:
        steps.append(_radial(model, sorted(degrees - {(0, 0)})))
    methods = dict.fromkeys(part.method for form in closed.values() for part in form.integrals)
    steps += [Step(_METHODS[method]) for method in methods if method != "sectors" or not degrees]
    lines = [expectation(quantity, form.tidy) for quantity, form in closed.items()]
    r, s, theta = variables("r s theta")
    if any(theta in walk(form.tidy) for form in closed.values()):
        lines.append(equation("θ", r"\theta", acos(s / r)))
    conditions = dict.fromkeys(c for form in closed.values() for c in form.conditions)
    lines += [(f"provided that {c}", rf"\text{{provided that }} {latex(c)}") for c in conditions]
    for quantity, apart in exceptions.items():
        lines += [exception(quantity, m, there) for m, there in apart.items()]
    numerical = ", ".join(f"E[{quantity}]" for quantity in forms if quantity not in closed)
    words = ["The result, which agrees with quadrature:"] if closed else []
    if numerical:
        words.insert(0, f"No closed form was found for {numerical}: values there are numerical.")
    return [*steps, step(" ".join(words), lines)]


def _the_step(model: Model) -> list[Step]:
    """The update rule, and the increments that follow from it."""
    space, update = model.space, model.update
    transition = transition_of(model.with_gradients(list(model.labelled)))
    i, j = ("", "") if space.single else ("ᵢ", "ⱼ")
    gradient = f"g{i}·a" if update.batch == 1 else f"(the mean of g{i}·a over {update.batch} draws)"
    move = gradient if update.decay is ZERO else f"({gradient} + L·x{i})"
    words = f"One step is x{i}' = x{i} − (η/d)·{move}, with p{i} = ⟨a, x{i}⟩ and y{j} = ⟨a, x*{j}⟩"
    words += f"; {_DESIGNS[model.design.name]}."
    if update.spherical:
        words += f" The step is projected on the tangent space, and x{i}' is scaled to norm 1."
    rule = [equation(str(name), latex(name), g) for name, g in model.labelled.items()]
    rule.append(equation("η", r"\eta", model.eta))
    if update.decay is not ZERO:
        rule.append(equation("L", "L", update.decay))

    if space.single:
        moves = "Expanding ‖x'‖² and ⟨x', x*⟩ shows that the state (r², s) moves by (α, β)/d."
    else:
        moves = (
            "Expanding qᵢⱼ = ⟨xᵢ, xⱼ⟩ and sᵢⱼ = ⟨xᵢ, x*ⱼ⟩ shows that they move by αᵢⱼ/d and βᵢⱼ/d."
        )
    if space.complex:
        moves += " From here on p and y are the moduli, and φ is the angle between the two."
    if update.batch > 1:
        moves += " Each mₖ is a mean over the batch, whose draws are independent."
    short = {name: var(f"m{k}") for k, name in enumerate(transition.statistics, 1)}
    lines = []
    for entry in space.entries:
        greek = entry.increment.replace("alpha", "α").replace("beta", "β")
        increment = transition.increments[entry.increment].subs(short)
        lines.append(equation(greek, latex(var(entry.increment)), increment))
    used = frozenset[str]().union(*(x.variables for x in transition.increments.values()))
    for name, statistic in transition.statistics.items():
        if name.name in used:
            lines.append(_statistic(short[name], statistic))
    return [step(words, rule), step(moves, lines)]


def _statistic(name: Expr, statistic: BatchMean | Crossing) -> Line:
    if isinstance(statistic, BatchMean):
        of = statistic.of
        return f"{name} = mean of {of}", rf"{latex(name)} = \text{{mean of }} {latex(of, _LATEX)}"
    one, other = statistic.push, statistic.other
    return (
        f"{name} = mean of ({one})·({other})'·⟨a, a'⟩ over pairs of draws",
        rf"{latex(name)} = \text{{mean of }} \left({latex(one)}\right)\left({latex(other)}\right)'"
        r"\langle a, a' \rangle \text{ over pairs of draws}",
    )


def _on_sectors(quantity: Expr, sectors: Sectors) -> Step:
    r, s = variables("r s")
    inner = [
        acos((s - m) / sqrt(r**2 - 2 * m * s + m**2))
        if m.value or m.op != "num"
        else variables("theta")[0]
        for m in map(from_sympy, sectors.slopes)
    ]
    ends = [from_sympy(sp.S.Zero), *inner, from_sympy(sp.pi)]
    mirrored = [piece.xreplace({x: -x for x in RANDOM[:3]}) for piece in sectors.lower]
    even = all(sp.expand(a - b) == 0 for a, b in zip(sectors.upper, mirrored, strict=True))
    lines = []
    for turn, pieces in (("", sectors.upper), ("π + ", [] if even else sectors.lower)):
        for a, b, piece in zip(ends, ends[1:], pieces, strict=False):
            text, typeset = equation(str(quantity), latex(quantity), _short(piece))
            shift = r" - \pi" if turn else ""
            lines.append(
                (
                    f"{a} < ψ{' − π' * bool(turn)} < {b}:  {text}",
                    rf"{latex(a)} < \psi{shift} < {latex(b)}: \quad {typeset}",
                )
            )
    kinks = "Between the kinks it is a polynomial" if inner else "It is a polynomial"
    return step(
        f"Write {quantity} in polar coordinates, y = R·sin ψ and p = r·R·sin(ψ − θ). {kinks}"
        + (", and it repeats after half a turn." if even else "."),
        lines,
    )


def _short(piece: Any) -> Expr:
    return from_sympy(min(sp.expand(piece), piece, key=sp.count_ops))


def _radial(model: Model, degrees: list[tuple[int, int]]) -> Step:
    lines = []
    for k, l in degrees:
        moment = from_sympy(radial_moment(k) * design_factor(model.design, k, l))
        length = (
            (f"·(‖a‖²/d)^{l}", rf"\left({_LATEX[LENGTH.name]}\right)^{{{l}}}") if l else ("", "")
        )
        lines.append(
            equation(
                f"E[R^{k}{length[0]}]", rf"\mathbb{{E}}\left[R^{{{k}}}{length[1]}\right]", moment
            )
        )
    return step(
        "ψ is uniform and independent of R. Each cosⁱψ·sinʲψ is integrated over each sector by "
        "lowering its powers, and multiplied by a moment of R.",
        lines,
    )
