"""Boxes, facts and goals as short text, and values by mpmath."""

from itertools import product

import mpmath as mp

from prtheory.certify.kernel.goal import Fact, Goal, Range
from prtheory.formula import formula, relations
from prtheory.formula.numeric import function_of, mpmath_arithmetic
from prtheory.formula.tree import walk

#: mpmath's arithmetic with the checker's sign, which is 0 at 0.
ARITHMETIC = {**mpmath_arithmetic(), "sign": mp.sign}


def ranges(text):
    """`x=0:1 y=0:inf` as a certificate holds it."""
    return [part.replace("=", ":").split(":") for part in text.split()]


def problem(claim, on, given=()):
    return {"inequalities": [claim], "on": ranges(on), "given": list(given)}


def box(text):
    return tuple(
        Range(name, *(None if "inf" in end else formula(end) for end in ends))
        for name, *ends in ranges(text)
    )


def fact(text):
    """`f > 0` or `f >= 0`, with f as its margin."""
    (relation,) = relations(text)
    assert relation.rhs is formula(0)
    return Fact(relation.lhs, relation.strict)


def goal(text):
    """`claim | box | given, given`."""
    claim, on, *given = text.split(" | ")
    facts = tuple(fact(each) for part in given for each in part.split(", "))
    return Goal(*fact(claim), box(on), facts)


def fact_text(margin, strict):
    return f"{margin} {'>' if strict else '>='} 0"


def goal_text(new, old):
    """A goal that follows from `old`. A box or givens that did not change are left out."""
    on = " ".join(f"{name}={low or '-inf'}:{high or 'inf'}" for name, low, high in new.box)
    given = ", ".join(fact_text(*each) for each in new.given) or "no givens"
    changed = [on if new.box != old.box else "", given if new.given != old.given else ""]
    return " | ".join(filter(None, [fact_text(new.f, new.strict), *changed]))


def value(expr, at):
    """None where a part of the formula has no real value, or is within rounding of a pole."""
    try:
        parts = [function_of(part, ARITHMETIC)(at) for part in walk(expr)]
    except (ZeroDivisionError, ValueError):
        return None
    return mp.re(parts[-1]) if all(mp.im(x) == 0 and abs(x) < 1e30 for x in parts) else None


def grid(on, steps):
    """Evenly spaced points of a bounded box, with its corners."""
    axes = [mp.linspace(value(low, {}), value(high, {}), steps + 1) for _, low, high in on]
    return [{each.name: x for each, x in zip(on, xs, strict=True)} for xs in product(*axes)]


def exactly(end):
    """An exact Arb number in mpmath."""
    if end.is_finite():
        return mp.mpf(tuple(map(int, end.man_exp())))
    return mp.inf if end > 0 else -mp.inf if end < 0 else mp.nan
