"""Generated losses, and their drift by literal SGD. Nothing here comes from prtheory.

Python reads the text of a loss, and the gradient is a difference quotient to the right of p. The
mean of one step is taken over a fine, even grid of measurement vectors, so it has no noise.
"""

import random
from dataclasses import dataclass
from functools import cache

import numpy as np

SLOPES = ["0", "1", "-1", "2", "1/2", "3/7", "-3"]
ANGLES = 2048
STEP = 1e-6
FUNCTIONS = {
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "sin": np.sin,
    "sign": lambda x: np.where(x >= 0, 1.0, -1.0),
}


def number(text, **values):
    return eval(text.replace("^", "**"), {"__builtins__": {}}, FUNCTIONS | values)


@dataclass(frozen=True)
class Place:
    """A state and a value of the parameter c, as text."""

    r: str
    s: str
    c: str


@dataclass(frozen=True)
class Problem:
    loss: str
    design: str
    d: int
    eta: str
    places: tuple[Place, ...]


class _Writer:
    """Writes one loss, and remembers the slopes of its kinks."""

    def __init__(self, rng):
        self.rng, self.slopes, self.curved = rng, [], False
        self.with_parameter = rng.random() < 0.5

    def slope(self):
        parameter = self.with_parameter and self.rng.random() < 0.45
        self.slopes.append("c" if parameter else self.rng.choice(SLOPES))
        return self.slopes[-1]

    def line(self):
        m = self.slope()
        if m == "c" and self.rng.random() < 0.3:
            self.slopes.append("0")
            return self.rng.choice(["c*p", "(c*p - y)", "(c - 1)*p"])
        if m == "0":
            return self.rng.choice(["p", "(-p)", "2*p"])
        return self.rng.choice(["(p - ({0})*y)", "(({0})*y - p)", "(7*p - 7*({0})*y)"]).format(m)

    def broken_line(self, depth):
        if not depth:
            return self.line() if self.rng.random() < 0.85 else "y"
        a, b = self.broken_line(depth - 1), self.broken_line(self.rng.randrange(depth))
        return self.rng.choice(
            [
                f"abs({a})",
                f"max({a}, 0)",
                f"max(0, {a})",
                f"min({a}, 0)",
                f"max({a}, {b})",
                f"min({a}, {b})",
                f"(abs({a}) - abs({b}))",
                f"max({a}, abs({a}))",  # a tie on half of the plane
                f"min({a}, 2*{a} - {a})",  # a tie everywhere
                f"(max({a}, 0) - max(-{a}, 0))",  # kinks that cancel
            ]
        )

    def form(self):
        """A homogeneous polynomial. With c, its real roots come and go."""
        self.slopes += ["1", "-1"]
        if not self.with_parameter:
            forms = ["p^2 - y^2", "y^2 - p^2", "p^2 - 2*y^2", "-p^2", "p*y", "p^3 - 2*y^3"]
        else:
            forms = [
                "p^2 - c*y^2",
                "p^2 + c*p*y + y^2",
                "p^6 + y^6 - c*p*y^5",
                "p^5 - c*p*y^4 + y^5",
            ]
        return f"({self.rng.choice(forms)})"

    def term(self):
        kind = self.rng.random()
        a = self.broken_line(self.rng.choice([1, 1, 1, 2]))
        if kind < 0.5:
            return self.rng.choice([a, f"y*{a}", f"{a}^2/2", f"({a} - z/2)^2/2"])
        if kind < 0.62:
            return f"{self.rng.choice(['min', 'max'])}({self.line()}^2, {a}^2)/2"
        if kind < 0.7:
            return f"y*(abs({self.line()}) - abs({self.line()}))"
        if kind < 0.78:
            return f"p*y*sign({self.line()})"
        if kind < 0.82:
            c = "c" if self.with_parameter else "1"
            smooth = [f"sin(p - y/2 - {c})*y", "exp(p/3)*y", "exp(-p^2/2)*(p - y)", "sin(p)*sin(y)"]
            return f"{self.rng.choice(smooth)}/(1 + {c}^2)"
        if kind < 0.94:
            form = self.form()
            shapes = [f"p*y*sign{form}", f"p*sign{form}"]
            low = "^5" not in form and "^3" not in form
            return self.rng.choice([*shapes, f"abs{form}", f"max({form}, 0)"] if low else shapes)
        self.curved = True  # These kinks miss the origin, so the values come from quadrature.
        return self.rng.choice([f"min({a}^2, 1)", f"max({a}, 1/2)", f"abs({a} - 1)"])


def generated(seed):
    rng = random.Random(seed)
    while True:
        writer = _Writer(rng)
        loss = " + ".join(writer.term() for _ in range(rng.choice([1, 1, 1, 2])))
        if "p" in loss:
            break
    design, d = rng.choice([("sphere", 2), ("sphere", 3), ("gaussian", 2), ("limit", 10**9)])
    if writer.curved:
        design, d = "sphere", 2
    meeting = [m for m in writer.slopes if m != "c"] or ["0"]

    def c():
        return rng.choice([*rng.choices(meeting, k=4), "0", "2", "-2", "1/5", "-7/10", "100"])

    def on_axis(m):
        value = c()
        m = f"({value})" if m == "c" else m
        return Place(f"abs({m})", m, value)

    places = (
        on_axis("0"),
        on_axis(rng.choice(["1", "-1"])),
        on_axis(rng.choice(writer.slopes or ["2"])),
        Place(*rng.choice([("1", "0"), ("3/2", "-3/10"), ("4/5", "3/5")]), c()),
    )
    return Problem(loss, design, d, rng.choice(["1", "1", "1/2"]), places)


@cache
def measurements(design, d):
    """Vectors a by ring and by angle, and the weight of each ring.

    In the limit, a third coordinate stands for all those that x and x* do not have.
    """
    nodes, weights = np.polynomial.legendre.leggauss(12 if design == "sphere" else 28)
    if (design, d) == ("sphere", 2):
        radius, height, weights = np.sqrt([2.0]), np.zeros(1), np.ones(1)
    elif design == "sphere":
        latitude = (nodes + 1) * np.pi / 4
        radius, height = np.sqrt(3) * np.cos(latitude), np.sqrt(3) * np.sin(latitude)
        weights = weights * np.cos(latitude)
    else:
        radius = (nodes + 1) * 4.5
        height = np.sqrt(d - radius**2) if design == "limit" else 0 * radius
        weights = weights * radius * np.exp(-(radius**2) / 2)
    angle = (np.arange(ANGLES) + 0.318) * 2 * np.pi / ANGLES
    rings = [np.outer(radius, f) for f in (np.cos(angle), np.sin(angle))]
    return np.stack([*rings, np.outer(height, angle**0)], axis=-1), weights / weights.sum()


def gradient(loss, p, **others):
    """The median of three quotients, of which at most one can span a kink or a jump."""
    values = [number(loss, p=p + k * STEP, **others) + 0 * p for k in (1, 2, 3, 4)]
    a, b, c = np.diff(values, axis=0) / STEP
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


@cache
def literal(problem, r, s, c):
    """The mean of each of some functions of one step, and a tolerance that covers the grid."""
    signal, x = np.array([1.0, 0, 0]), np.array([s, np.sqrt(max(r * r - s * s, 0)), 0])
    (a, weights), d = measurements(problem.design, problem.d), problem.d
    noise = [(-(3**0.5), 1 / 6), (0, 2 / 3), (3**0.5, 1 / 6)] if "z" in problem.loss else [(0, 1)]
    by_angle = dict.fromkeys(["alpha", "beta", "beta^2"], 0)
    for z, chance in noise:
        g = gradient(problem.loss, a @ x, y=a @ signal, z=z, c=c)
        move = -number(problem.eta) / d * g[..., None] * a
        alpha, beta = d * np.vecdot(move, 2 * x + move), d * (move @ signal)
        for name, values in zip(by_angle, (alpha, beta, beta**2), strict=True):
            by_angle[name] += chance * (weights @ values)
    return {
        name: (f.mean(), (abs(f - np.roll(f, 1)).sum() + 2 * abs(f).max()) / ANGLES + 1e-3)
        for name, f in by_angle.items()
    }
