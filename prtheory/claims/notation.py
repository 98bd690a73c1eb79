"""Short names for long formulas. They change how a statement looks, never what is checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..formula import Expr, Operand, Relation, formula, latex, var
from ..formula.printing import latex_text
from ..model import Model

_SIGNALS = {"spread": "x* in a random direction", "sparse": "x* along an axis"}


@dataclass(frozen=True)
class Name:
    """`expr` is shown as `text` or as `latex`. Its definition follows, if `spelled_out`."""

    expr: Expr
    text: str
    latex: str = ""
    spelled_out: bool = True


class Printer:
    """Writes formulas with their names, as text or as LaTeX, and remembers the names it used."""

    def __init__(self, names: Sequence[Name], *, typeset: bool) -> None:
        self.names, self.typeset = names, typeset
        self.used: list[Name] = []
        self.le, self.ge = (r"\le", r"\ge") if typeset else ("<=", ">=")

    def __call__(self, item: Operand | Relation | str, but: Name | None = None) -> str:
        names = [name for name in self.names if name is not but]
        tree = item if isinstance(item, Relation) else formula(item)
        short = tree.subs({name.expr: var(name.text) for name in names})
        self.used += [n for n in names if n.text in short.variables and n not in self.used]
        return latex(short, {n.text: n.latex for n in names}) if self.typeset else str(short)

    def words(self, text: str) -> str:
        return latex_text(text) if self.typeset else text

    def either(self, text: str, latex: str) -> str:
        """For notation that no formula has."""
        return latex if self.typeset else text

    def listed(self, parts: Iterable[str]) -> str:
        return self.either(", ", r",\ ").join(parts)

    def lines(self, *lines: str) -> str:
        """The lines of a statement, and after them the definitions of the names in it."""
        definitions: list[str] = []
        for name in self.used:  # which grows, as definitions use more names
            if name.spelled_out:
                start = "" if definitions else self.words("where ")
                definitions.append(f"{start}{self(name.expr)} = {self(name.expr, but=name)}")
        return self.either("\n", r" \\ ").join([*filter(None, lines), *definitions])


def model_line(model: Model, show: Printer) -> str:
    """The line of a statement that says which SGD it is about."""
    if model.loss is None:
        gradients = (f"{show(name)} = {show(g)}" for name, g in model.labelled.items())
        rule = show.words("for ") + show.listed(gradients)
    else:
        rule = show.words("for the loss ") + show(model.loss)
    eta, words = var("eta"), [*model.extras, model.design.words]
    step = f"{show(eta)} = {show(model.eta)}"
    if model.eta is eta:
        step = show.words("the step size ") + show(eta)
    if not model.design.invariant:
        words.append(_SIGNALS[model.design.signal])
    return f"{rule}, {step}" + show.words(f", {', '.join(words)}")
