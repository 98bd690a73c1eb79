"""A theorem in LaTeX: its statement, its constants, and the parts of the argument that it uses."""

import re
from collections.abc import Iterator
from fractions import Fraction
from importlib.resources import files
from typing import TYPE_CHECKING

from ..formula import Expr, Relation, formula, latex
from ..marks import BLANK_SEAL, sealed
from .candidate import Candidate
from .results.lower import LowerBound
from .results.mean import MeanTime
from .results.radius import Fence, Pull
from .results.wording import Result, spelt, statement

if TYPE_CHECKING:
    from .theorem import Theorem

SECTIONS = {"mean": "Theorem A", "tails": "Theorem B", "lower": "Theorem C"}
_PREAMBLE = rf"""% {BLANK_SEAL}
\documentclass{{article}}
\usepackage{{amsmath,amssymb,amsthm}}
\newtheorem{{theorem}}{{Theorem}}
\setlength{{\emergencystretch}}{{4em}}
\begin{{document}}
"""


def _math(x: Expr | Relation | Fraction | int) -> str:
    """In a line of text, with brackets of a fixed size so that it can be broken."""
    written = latex(x if isinstance(x, Expr | Relation) else formula(x))
    return "$" + re.sub(r"\\(left|right)(?=[()|\[\]])", "", written) + "$"


def setting(theorem: "Theorem") -> str:
    model, update = theorem.model, theorem.model.update
    space = r"\mathbb{C}" if model.space.complex else r"\mathbb{R}"
    law = (
        r"uniform on the sphere of radius $\sqrt{d}$"
        if model.design.fixed_length
        else "standard Gaussian"
    )
    push = "g\\,a" if update.batch == 1 else r"\overline{g\,a}"
    decays = update.decay is not formula(0)
    step = rf"\bigl({push} + {latex(update.decay)}\,x\bigr)" if decays else push
    found = [
        rf"Let $x_* \in {space}^d$ have norm $1$. At each step, draw a fresh $a$ that is {law},",
        r"put $p = \langle a, x \rangle$ and $y = \langle a, x_* \rangle$, and move $x$ to",
        rf"$x - \frac{{\eta}}{{d}}\,{step}$, where $\eta =$ {_math(update.eta)} and $g =$",
        f"{_math(model.rules[0])}.",
    ]
    found += ["Here $z$ is a fresh standard normal variable."] if model.noisy else []
    found += [f"The bar is the mean over {update.batch} such draws."] if update.batch > 1 else []
    overlap = r"|\langle x, x_* \rangle|" if model.space.complex else r"\langle x, x_* \rangle"
    zero = "The sign of $0$ is $1$."
    found += [zero] if "sign" in str(model.rules[0]) else []
    found += [
        rf"Let $\Psi$ be {theorem.error}, $r = \|x\|$, $s = {overlap}$, and $r_0$ the first $r$."
    ]
    return " ".join(found)


def statements(theorem: "Theorem") -> list[str]:
    sentences = (statement(result) for result in theorem.results.values())
    return [" ".join(spelt(words, _math) for words in each) for each in sentences]


def in_markdown(theorem: "Theorem") -> str:
    return "\n\n".join([setting(theorem), *statements(theorem)])


def document(theorem: "Theorem") -> str:
    parts = [_PREAMBLE, r"\section*{Statement}", setting(theorem)]
    for (name, result), words in zip(theorem.results.items(), statements(theorem), strict=True):
        count = len(result.obligations(theorem.model))
        parts += [
            f"\\begin{{theorem}}\n{words}\n\\end{{theorem}}",
            f"\\begin{{proof}}\nApply {SECTIONS[name]} below. {' '.join(data(result))}",
            f"Its hypotheses come down to {count} inequalities in the moments of one step. Each "
            r"has a certificate in the theorem's file, which \texttt{prtheory recheck} checks in "
            "ball arithmetic. The constants of the statement are rounded outward.\n\\end{proof}",
        ]
    parts += map(_typeset, argument(theorem))
    return sealed("\n\n".join([*parts, "\\end{document}\n"]).encode()).decode()


def _listed(**numbers: Fraction | int | None) -> str:
    symbols = {"rho": r"\rho", "theta": r"\theta", "kappa": r"\kappa", "mu": r"\mu", "ell": r"\ell"}
    symbols |= {"net": "c_*", "nu": r"\nu", "least": r"\delta_0", "leak": r"\Lambda"}
    shown = (f"${symbols.get(x, x)} =$ {_math(v)}" for x, v in numbers.items() if v is not None)
    return ", ".join(shown)


def data(result: Result) -> Iterator[str]:
    if isinstance(result, MeanTime):
        yield _function("V", result.V)
        own = _listed(rho=result.rate, L=result.floor, A=result.ceiling, r_1=result.start)
        yield f"Take {own}."
    elif isinstance(result, LowerBound):
        yield _function("V", result.V)
        yield f"Take {_listed(L_0=result.low, L_1=result.top, L_2=result.peak, leak=result.leak)}."
        yield from (_fence(each) for each in (result.inner, result.outer))
        return
    else:
        yield _function("U", result.U)
        rates = _listed(
            theta=result.theta, c=result.rate, net=result.net_rate, nu=result.contraction
        )
        rest = _listed(
            ell=result.level, A=result.peak, r_1=result.start, least=result.least_failure
        )
        yield f"Take {rates}, {rest}."
    if result.burn_in:
        yield f"The burn-in has {_pull(result.burn_in)}."
    if result.fence:
        yield _fence(result.fence)


def _function(name: str, V: Candidate) -> str:
    where = f", where $w =$ {_math(V.w)}" if "w" in V.short.variables else ""
    return f"Let ${name} =$ {_math(V.short)}{where}."


def _pull(pull: Pull) -> str:
    return _listed(R_0=pull.start, kappa=pull.rate, mu=pull.settled)


def _fence(fence: Fence) -> str:
    own = _listed(R=fence.edge, k=fence.power, M=fence.leak, b=fence.decay)
    return f"A fence has {_pull(fence.pull)}, {own}."


def argument(theorem: "Theorem") -> list[str]:
    """The sections of argument.md that the theorem uses, each beginning with its title."""
    unused = tuple(title for name, title in SECTIONS.items() if name not in theorem.results)
    sections = files(__package__).joinpath("argument.md").read_text("utf-8").split("\n## ")[1:]
    return [each for each in sections if not each.startswith(unused)]


def _typeset(section: str) -> str:
    """That page uses only headings, bold type and formulas."""
    title, _, body = section.partition("\n")
    body = re.sub(r"\$\$(.+?)\$\$", lambda found: rf"\[{found[1]}\]", body, flags=re.S)
    body = re.sub(r"\*\*(.+?)\*\*", lambda found: rf"\textbf{{{found[1]}}}", body)
    return f"\\section*{{{title}}}\n{body.strip()}"
