"""What `prove`, `bound` and `recheck` share: reading formulas, with a model's drift put in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..formula import Expr, Relation, formula, relations
from . import options


@dataclass(frozen=True)
class Reader:
    """Puts in the values of --at and, if a model is given, its drift for `alpha` and `beta`."""

    name: str | None
    gradient: str | None
    loss: str | None
    design: str
    at: Sequence[str] | None
    ranges: Mapping[str, str]

    def formula(self, text: str) -> Expr:
        expr = formula(text)
        return expr.subs(self._values(expr.variables))

    def relations(self, texts: Sequence[str] | None) -> list[Relation]:
        links = [link for text in texts or () for link in relations(text)]
        return [link.subs(self._values(link.variables)) for link in links]

    def sides(self, texts: Sequence[str] | None) -> list[Relation]:
        """The side conditions. With a model, those too that keep the box to the possible states."""
        from ..certify.kernel.interval import enclosure
        from ..certify.region import as_box

        given, box = self.relations(texts), as_box(self.ranges)
        for link in self.relations(["-r <= s <= r", "d >= 2"] if self.has_model else []):
            ranged = link.variables <= self.ranges.keys()
            if ranged and link not in given and not enclosure(link.margin, box, 64).low >= 0:
                given.append(link)
        return given

    @property
    def has_model(self) -> bool:
        return (self.name, self.gradient, self.loss) != (None, None, None)

    def _require(self, condition: Relation) -> None:
        """What the closed form assumes of the parameters must hold on their ranges."""
        from ..certify import prove

        on = {name: text for name, text in self.ranges.items() if name in condition.variables}
        if not prove(condition, on=on, boxes=2000):
            raise InputError(
                f"The drift's closed form assumes that {condition}. Give the parameters ranges on "
                "which that holds, or values with --at."
            )

    def _values(self, used: frozenset[str]) -> dict[str, Expr]:
        values = options.assignments(self.at)
        for name in sorted(values.keys() & set(self.ranges)):
            raise InputError(f"`{name}` has both a value and a range. Give one.")
        if not self.has_model:
            return values
        from ..symbolic import derive

        model = options.chosen_model(self.name, self.gradient, self.loss, self.design)
        if "eta" in self.ranges:
            model = model.at(eta="eta")
        own = {name: values[name] for name in ("eta", *model.parameters) if name in values}
        drift = derive(model.at(design=None, **own))
        for name in sorted(used & {"alpha", "beta"}):
            if name in self.ranges:
                raise InputError(f"With a model, `{name}` is its drift. Leave out its range.")
            form = drift.expect(name)
            for condition in form.conditions:
                self._require(condition)
            values[name] = form.explicit.subs(values)
        return {"eta": formula(1), **values} if "eta" not in self.ranges else values
