"""A derivation as steps that a person can follow, from the objects that the engine used."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp

from ..formula import Expr, acos, formula, latex, sqrt, variables
from ..formula.bridge import from_sympy
from ..formula.tree import walk
from ..model import Model
from ..model.transition import Transition
from ..steps import Step
from .exact.angular import design_factor, radial_moment
from .exact.engine import ClosedForm
from .exact.expansion import terms
from .exact.sectors import Sectors
from .exact.symbols import RANDOM
from .integrand import LENGTH

_LATEX = {LENGTH: r"\frac{\lVert a \rVert^2}{d}"}
_DESIGNS = {
    "sphere": "a is uniform on the sphere of radius √d",
    "gaussian": "a is standard Gaussian",
    "limit": "d → ∞, so (p, y) is Gaussian and ‖a‖²/d = 1",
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
    alpha, beta = Transition(model).increments.values()
    steps = [
        step(
            f"One step is x' = x − (η/d)·g·a, with p = ⟨a, x⟩ and y = ⟨a, x*⟩; "
            f"{_DESIGNS[model.design.name]}.",
            [equation("g", "g", model.gradient), equation("η", r"\eta", model.eta)],
        ),
        step(
            "Expanding ‖x'‖² and ⟨x', x*⟩ shows that the state (r², s) moves by (α, β)/d.",
            [equation("α", r"\alpha", alpha), equation("β", r"\beta", beta)],
        ),
    ]
    closed = {quantity: form for quantity, form in forms.items() if form}
    degrees: set[tuple[int, int]] = set()
    for quantity, form in closed.items():
        if not form.by_stein:
            steps.append(_on_sectors(quantity, form.sectors))
            for piece in (*form.sectors.upper, *form.sectors.lower):
                degrees |= {(sum(powers[:3]), powers[-1]) for powers, _ in terms(piece)}
    if degrees:
        steps.append(_radial(model, sorted(degrees - {(0, 0)})))
    if any(form.by_stein for form in closed.values()):
        steps.append(
            Step(
                "(p, y) is Gaussian with variances r² and 1 and covariance s. Each exponential "
                "changes the mean and that covariance, Stein's lemma removes the polynomial "
                "factors, and the mean of a product of two erf is an arcsine."
            )
        )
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
        length = (f"·(‖a‖²/d)^{l}", rf"\left({_LATEX[LENGTH]}\right)^{{{l}}}") if l else ("", "")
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
