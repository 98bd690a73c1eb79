"""Results from outside the paper, each proved for every law and attacked with finite ones.

prtheory verify --suite examples/cantelli.py
pytest examples/test_cantelli.py
"""

from prtheory.calculus import at_quantile, have, majorant, pointwise
from prtheory.claims import Claim, ForEveryLaw, Mutant, Suite
from prtheory.claims.quantities import central_moment, indicator, mean, quantile
from prtheory.formula import var

# Cantelli's inequality. A parabola lies above the indicator, and its mean is the bound.
tail = ForEveryLaw(
    "P(X - E[X] >= a) <= v/(v + a^2)",
    law={"X": "-inf:inf"},
    on={"a": "0:inf", "v": "0:inf"},
    given=["a > 0", "Var[X] <= v"],
    by=[majorant("(a*(X - E[X]) + v)^2/(a^2 + v)^2")],
)
wrong = [{"v + a^2": "v + 1.01*a^2"}, {"claim": "P(|X - E[X]| >= a) <= v/(v + a^2)"}]
cantelli = Claim("cantelli.tail", title="Cantelli's inequality", statement=tail, mutants=wrong)

# Hoeffding's lemma. The chord lies above exp, and what is left is a law on two points.
convex = "exp((1 - w)*u + w*y) <= (1 - w)*exp(u) + w*exp(y)"
two_points = "(1 - p)*exp(-p*h) + p*exp((1 - p)*h) <= exp(h^2/8)"
by = [
    have(convex, on={"w": "0:1"}, at={"w": "(X - a)/(b - a)", "u": "l*a", "y": "l*b"}),
    majorant("((b - X)*exp(l*a) + (X - a)*exp(l*b))/(b - a)"),
    have(two_points, on={"p": "0:1"}, at={"p": "-a/(b - a)", "h": "l*(b - a)"}),
]
on, given = {"l": "-inf:inf", "a": "-inf:0", "b": "0:inf"}, ["a < b", "E[X] = 0"]
mgf = ForEveryLaw("E[exp(l*X)] <= exp(l^2*(b - a)^2/8)", {"X": "a:b"}, on=on, given=given, by=by)
hoeffding = Claim("hoeffding.lemma", title="Hoeffding's lemma", statement=mgf, mutants=[{8: 9}])

# Formulas may be built in Python too. Half of the law lies on the far side of a median.
X = var("X")
median, variance = quantile(X, "1/2"), central_moment(X, 2)
a = median - mean(X)
parabola = (X - mean(X) + a) ** 2

mean_and_median = Claim(
    "cantelli.median",
    title="A median lies within σ of the mean",
    statement=ForEveryLaw(
        a**2 <= variance,
        law={X: "-inf:inf"},
        by=[
            at_quantile(median),
            pointwise(4 * a**2 * (1 - indicator(X < median)) <= parabola, when=a >= 0),
            pointwise(4 * a**2 * indicator(X <= median) <= parabola, when=a <= 0),
        ],
    ),
    mutants=[Mutant("within σ/2", {variance: variance / 4})],
)

SUITE = Suite("Cantelli and Hoeffding", [cantelli, hoeffding, mean_and_median])
