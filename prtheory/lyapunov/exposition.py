"""A theorem written out for a reader, with each inequality at the step that needs it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ..exposition import Exposition, Paragraph, Passage
from ..formula import latex
from . import latex as written
from .moments import Powers
from .results.mean import MeanTime
from .results.tails import Tails
from .results.wording import Result
from .theorem import Theorem

#: For a pattern that an inequality's title begins with: a section of argument.md, and the first
#: words of the paragraph in it that asks for the inequality. The first pattern that fits counts.
_STEPS = {
    r"\w+: (shape|P is not negative)": ("The fall of a function", "**A function of"),
    r"\w+: a ratio of Gamma": ("The fall of a function", "**From all states"),
    r"\w+: the (burn-in|.*fence has its pull)": ("The norm", "**A pull"),
    r"tails: the fence (decays|costs)": ("Theorem B", "**(4)"),
    r"\w+: the .*fence": ("The norm", "**A fence"),
    r"mean: the drift": ("Theorem A", "**(1)"),
    r"mean: .* floor": ("Theorem A", "**(2)"),
    r"mean: .* ceiling": ("Theorem A", "**(3)"),
    r"tails: U ": ("Theorem B", "**(1)"),
    r"tails: (Ψ contracts|the drift near)": ("Theorem B", "**(2)"),
    r"tails: the drift": ("Theorem B", "**(3)"),
    r"lower: the drift": ("Theorem C", "**(1)"),
    r"lower: [VG] ": ("Theorem C", "**(2)"),
    r"lower: crossings": ("Theorem C", "**(3)"),
}
_SHAPES = (
    " The certificates of “shape $n$” are about the $F$ in the function's $n$-th term of the form "
    r"$Q\,d^\gamma F(\xi)$."
)
_COORDINATES = [
    ("$r$", r"$\|x\|$"),
    ("$u$", "$1/r$, which takes the place of a large $r$ (not the $u$ of the proof)"),
    (r"$\phi$", r"the angle $\varphi$ from the equator: $|s| = r\sin\varphi$"),
    ("$c$", r"$\sin\varphi = |s|/r$ (not a rate)"),
    (r"$\mathrm{angle}$", r"the state's own $\phi$ or $c$, on a path to it from the equator"),
    ("$w$", "$s^2/(s^2 + q/d)$, taken as a free variable"),
    ("$h$", "$1/d$"),
    (
        r"$\chi$",
        r"a ratio of Gamma functions in $d$, as a free variable (not the burn-in's $\chi$)",
    ),
]


def exposition(theorem: Theorem, claims: Mapping[str, Sequence[str]]) -> Exposition:
    """`claims` gives, by some words of a paragraph of the argument, the ids that belong to it."""
    results = theorem.results.values()
    statements = zip(written.statements(theorem), map(_in_brief, results), strict=True)
    return Exposition(
        setting=_joined(written.setting(theorem)),
        statement="\n\n".join(part for pair in statements for part in pair),
        symbols=list(dict(_symbols(theorem)).items()),
        proof=[_application(theorem), *_argument(theorem, claims)],
        trusted=list(_trusted(theorem)),
        coordinates=_COORDINATES,
    )


def _joined(text: str) -> str:
    """A name and its value as one formula."""
    return text.replace("=$ $", "= ")


def _in_brief(result: Result) -> str:
    """The bound with a name for each constant."""
    if isinstance(result, Tails):
        costs = ", ".join(f"$C_{i} = {latex(c)}$" for i, c in enumerate(result.costs, 1))
        later = " The burn-in is what a larger $r_0$ adds to $K$." if result.burn_in else ""
        return (
            rf"So for $r_0 \le {latex(result.start)}$ that step is "
            r"$K = d\,(C_1\log d + C_2\log(1/\delta) + "
            rf"C_3\log\max(1/\epsilon, 1) + C_4)$, with {costs}.{later}"
        )
    has_burn_in = isinstance(result, MeanTime) and result.burn_in
    later = " The burn-in is what a larger $r_0$ adds to the bound." if has_burn_in else ""
    return rf"So in this bound the factor of $d\log d$ is $C_1 = {latex(result.leading)}$.{later}"


def _symbols(theorem: Theorem) -> Iterator[tuple[str, str]]:
    model = theorem.model
    yield "$d$", "the dimension"
    yield "$x_*$", "the signal, a vector of norm 1"
    yield "$x$", "the iterate of SGD"
    yield "$a$", "a measurement vector, drawn afresh at each step"
    yield "$p$, $y$", r"$\langle a, x \rangle$ and $\langle a, x_* \rangle$"
    if model.noisy:
        yield "$z$", "standard normal noise, drawn afresh at each step"
    yield "$g$", r"the derivative of the loss in $p$, so that $g\,a$ is its gradient"
    yield r"$\eta$", r"the step size is $\eta/d$"
    yield "$r$, $r_0$", r"the norm $\|x\|$, and its value at the start"
    yield "$s$", "the overlap of $x$ with the signal. The equator is $s = 0$"
    yield r"$\Psi$", f"the error: {theorem.error}"
    yield r"$\alpha$, $\beta$", "$d$ times the change of $r^2$ and of $s$ in one step"
    if model.space.complex:
        yield r"$\beta_\perp$", r"$d$ times the change of $\langle x, x_* \rangle$ across its phase"
    for result in theorem.results.values():
        if isinstance(result, Tails):
            yield r"$\epsilon$, $\varepsilon$", "the error to be reached"
            yield r"$\delta$", "the probability of failure that is allowed"
            yield (
                "$K$",
                r"the step from which $\Psi \le \epsilon$, with chance at least $1 - \delta$",
            )
        else:
            level = rf"the first step with $\Psi \le {latex(result.level)}$"
            fenced = isinstance(result, MeanTime) and result.fence
            yield r"$\tau$", level + (", or with $r$ past the fence" if fenced else "")
    yield r"$\log$", "the natural logarithm"
    yield r"$\mathbb{E}$", "the mean; in the proof, mostly that over one step from a given state"


def _application(theorem: Theorem) -> Passage:
    paragraphs = []
    for name, result in theorem.results.items():
        function = result.U if isinstance(result, Tails) else result.V
        shape = {"q": function.q, "C": function.C, "C_0": function.origin}
        if isinstance(result, Tails):
            shape = {"q": function.q, r"\gamma": function.gamma}
        numbers = ", ".join(f"${x} = {latex(v)}$" for x, v in shape.items() if v is not None)
        paragraphs += [
            f"Apply {written.SECTIONS[name]} below, with $d_0 = {result.setting.least_d}$. The "
            "sections before it define its terms. They are written for every model, so they also "
            "treat cases that may not arise here, such as batches, complex vectors or a fence.",
            _joined(" ".join(written.data(result))),
            f"In the general form of that function, {numbers}. The constants of the statement are "
            f"rounded outward.{_SHAPES if function.shapes else ''}",
            " ".join(_roles(result)),
        ]
    return Passage("This theorem's data", list(map(Paragraph, paragraphs)))


def _roles(result: Result) -> Iterator[str]:
    """What each of the data is for, since they come before the sections that define them."""
    if isinstance(result, Tails):
        yield (
            r"Inside any fence, the mean of $\Psi^\theta U^{1-\theta}$ shrinks at the rate $c$, of "
            r"which $c_*$ is left after the fence's cost. That of $\Psi$ shrinks at the rate $\nu$ "
            r"where $\Psi \le \ell$. $A$ bounds $U/d^\gamma$ for $r \le r_1$."
        )
    elif isinstance(result, MeanTime):
        yield (
            r"Until $\tau$, the mean of $V$ falls by at least $\rho/d$ in a step. $L$ is a floor "
            r"of $V$, and $A$ is the constant in its ceiling for $r \le r_1$."
        )
    if not isinstance(result, Tails | MeanTime) or result.burn_in or result.fence:
        yield r"Past the radius $R_0$, $r^2$ is pulled toward $\mu$ at the rate $\kappa$."
    if not isinstance(result, Tails | MeanTime) or result.fence:
        yield (
            "A fence makes it rare for $r$ to pass its edge $R$, by a barrier of the power $k$ "
            "that decays at the rate $b$, up to the error $M$."
        )


def _argument(theorem: Theorem, claims: Mapping[str, Sequence[str]]) -> Iterator[Passage]:
    obligations = theorem.obligations()
    labels = {problem: title for title, problem in obligations.items()}  # Equal ones share one.
    steps = [(labels[problem], *_step_of(title)) for title, problem in obligations.items()]
    for section in written.argument(theorem):
        heading, _, body = section.partition("\n")
        paragraphs = []
        for text in re.split(r"\n\n(?!\$\$|[a-z])", body.strip()):  # A formula ends no paragraph.
            needed = [
                label
                for label, where, lead in steps
                if heading.startswith(where) and text.startswith(lead)
            ]
            ids = [id for words, each in claims.items() if words in text for id in each]
            paragraphs.append(Paragraph(text, list(dict.fromkeys(needed)), ids))
        yield Passage(heading, paragraphs)


def _step_of(title: str) -> tuple[str, str]:
    fitting = (step for pattern, step in _STEPS.items() if re.match(pattern, title))
    return next(fitting, ("One step", "A hypothesis"))


def _trusted(theorem: Theorem) -> Iterator[str]:
    exact = {each for result in theorem.results.values() for each in result.setting.exact}
    listed = ", ".join(map(_moment, sorted(exact, key=lambda each: (sum(each), -each.i, -each.j))))
    yield (
        f"The closed forms of {listed}. The symbolic engine derives them from the update rule, "
        "and compares each with quadrature before it is used. They have no certificate."
    )
    yield (
        "The bounds on the size of every other moment, which the program multiplies out as "
        "“All moments exist” describes."
    )
    yield "The written proof, and the program that turns its hypotheses into inequalities on boxes."


def _moment(powers: Powers) -> str:
    factors = zip((r"\alpha", r"\beta", r"\beta_\perp"), powers, strict=True)
    return rf"$\mathbb{{E}}{''.join(x if n == 1 else f'{x}^{n}' for x, n in factors if n)}$"
