"""What prtheory derives and proves about a generated loss, held against literal SGD."""

import random
from collections import Counter
from fractions import Fraction

from prtheory import InputError, Model
from prtheory.certify import value
from prtheory.claims import Context, Expectation
from prtheory.formula import formula
from prtheory.lyapunov import prove_drift
from prtheory.symbolic import DoesNotExist, Mismatch, NoClosedForm, bound_for, derive, prove_for

from .losses import STEP, generated, literal, number

BOXES = 60
CLOSEST = 1000 * STEP


class TooClose(Exception):
    """A witness is nearly on a kink, and a difference quotient would step across it."""


def tally(seeds):
    """How often each kind of answer was right, open or false, and the false ones in words."""
    counts, failures = Counter(), []
    for seed in seeds:
        trial = Trial(seed)
        for kind, result, words in trial.results():
            counts[kind, result] += 1
            if result in ("false", "mismatch"):
                failures.append((seed, kind, f"{words}; {trial.problem}"))
    return counts, failures


class Trial:
    def __init__(self, seed):
        self.problem, self.rng = generated(seed), random.Random(f"questions {seed}")
        problem = self.problem
        self.model = Model.from_loss(problem.loss, design=problem.design, eta=problem.eta)
        self.has_c = "c" in self.model.parameters
        self.quantity = self.rng.choice(["alpha", "beta"])

    def results(self):
        places, choice = self.problem.places, self.rng.choice
        questions = [(self.derived, place) for place in places]
        questions += [(self.printed, place) for place in places]
        questions += [(self.proved, place) for place in places]
        questions.append((choice([self.bounded, self.expected, self.falls]), choice(places)))
        for ask, place in questions:
            try:
                right, words = ask(place)
            except Mismatch as error:
                yield ask.__name__, "mismatch", str(error)
            except (NoClosedForm, DoesNotExist, TooClose):
                yield ask.__name__, "open", ""
            else:
                result = {True: "right", None: "open", False: "false"}[right]
                yield ask.__name__, result, f"{words} at {place}"

    def truth(self, point, quantity=None):
        """The mean and its tolerance, at a point of text or of exact formulas."""
        r, s, c = (value(point.get(name, 0)) for name in "rsc")
        across = value("sqrt(r^2 - s^2)", {name: point[name] for name in "rs"})
        if 0 < across < CLOSEST or 0 < r < CLOSEST:
            raise TooClose
        r = r if across else abs(s)
        return literal(self.problem, r, s, c)[quantity or self.quantity]

    def point(self, place):
        return {"r": place.r, "s": place.s, **({"c": place.c} if self.has_c else {})}

    def around(self, place):
        """A region that holds the place, as the arguments of `prove_for`."""
        widths = self.rng.choice([(0, 1), (0, 1), ("1/100", 0), ("1/100", 0), ("1/100", "1/10")])
        on = {}
        for name, centre in self.point(place).items():
            width = widths[name == "c"]
            below = self.rng.choice([0, width])  # Half of the time the place is on the edge.
            on[name] = (f"{centre} - {below}", f"{centre} + {width}")
        return {"on": on, "at": {"d": self.problem.d}}

    def past(self, place, side):
        """A number so far above (side 1) or below the mean that the grid leaves no doubt."""
        mean, tolerance = self.truth(self.point(place))
        return Fraction(f"{mean + 1.5 * side * tolerance:.6f}")

    # The questions. Each returns whether the answer is right, or None, and the answer in words.

    def derived(self, place):
        point = self.point(place)
        found = derive(self.model).at(self.quantity, **point, d=self.problem.d).value
        mean, tolerance = self.truth(point)
        return abs(found - mean) <= tolerance, f"E[{self.quantity}] = {found}, not {mean}"

    def printed(self, place):
        """The formula of `derive` is right wherever it has a value and its conditions hold."""
        derivation, point = derive(self.model), self.point(place)
        form = derivation.expect(self.quantity)
        try:
            margins = [(value(x.margin, point), x.strict) for x in form.conditions]
            if any(margin < 0 or (strict and margin == 0) for margin, strict in margins):
                return None, ""
            found = value(derivation.guarded(self.quantity), {**point, "d": self.problem.d})
        except InputError:
            return None, ""
        mean, tolerance = self.truth(point)
        return abs(found - mean) <= tolerance, f"the formula gives {found}, not {mean}"

    def proved(self, place):
        """A claim that fails at the place, or one that holds there with room."""
        side, op = self.rng.choice([1, -1]), self.rng.choice(["<=", ">="])
        level = self.past(place, side)
        claim, region = f"{self.quantity} {op} {level}", self.around(place)
        proof = prove_for(self.model, claim, **region, boxes=BOXES)
        if proof.verdict == "proved":
            return (op == "<=") == (side == 1), str(proof)
        if proof.verdict == "refuted":
            mean, tolerance = self.truth({**self.point(place), **proof.witness})
            return (mean - level if op == "<=" else level - mean) > -tolerance, str(proof)
        return None if proof.verdict == "unknown" else False, str(proof)

    def bounded(self, place):
        found = bound_for(self.model, self.quantity, **self.around(place), digits=2, boxes=BOXES)
        if not found.domain:
            return None if found.domain.verdict == "unknown" else False, str(found)
        mean, tolerance = self.truth(self.point(place))
        right = float(found.min.low) - tolerance <= mean <= float(found.max.high) + tolerance
        for end, side, inner in ((found.min, 1, found.min.high), (found.max, -1, found.max.low)):
            if end.at is not None:
                there, room = self.truth({**self.point(place), **end.at})
                right = right and side * (there - float(inner)) <= room
        return right, str(found)

    def expected(self, _):
        """The bare closed form of Eβ², claimed for all states and parameters."""
        bare = derive(self.model).expect("beta^2").explicit
        evidence = Expectation(self.model, {"beta^2": bare}).check(Context())
        if evidence.outcome != "holds":
            return None, ""
        for place in self.problem.places:
            point = self.point(place)
            try:
                claimed = value(bare, {**point, "d": self.problem.d})
            except InputError:
                continue
            mean, tolerance = self.truth(point, "beta^2")
            if number(place.r) > 0 and abs(claimed - mean) > tolerance:
                return False, f"E[beta^2] = {bare} holds, but it is {mean} at {place}"
        return True, ""

    def falls(self, place):
        """±r² or ±s falls faster than it does at the place, on a small region around it."""
        if self.problem.design == "limit":
            return None, ""
        mean, _ = self.truth(self.point(place))
        side = 1 if mean >= 0 else -1
        V = -side * formula({"alpha": "r^2", "beta": "s"}[self.quantity])
        rate = side * self.past(place, side)
        model = self.model.at(c=place.c) if self.has_c else self.model
        region = [f"abs(r - {place.r}) <= 1/100", f"abs(s - ({place.s})) <= 1/100"]
        proof = prove_drift(model, V, rate=rate, region=region, least_d=self.problem.d, boxes=BOXES)
        return not proof, f"V = {V} falls at the rate {rate}"
