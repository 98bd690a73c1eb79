"""What each rule leaves to prove. Stored certificates depend on these goals and on their order."""

import pytest

from prtheory.certify.kernel.goal import Invalid
from prtheory.certify.kernel.rules import apply
from prtheory.certify.kernel.rules.slopes import is_affine
from prtheory.formula import formula
from tests.certify.kernel.spelling import goal, goal_text, problem

# fmt: off
SUBGOALS = [
    ("x > 0 | x=0:1 y=0:1 | y > 0", ["split", "x", "1/3"], [
        "x > 0 | x=0:1/3 y=0:1",
        "x > 0 | x=1/3:1 y=0:1",
    ]),
    ("x > 0 | x=0:1 y=0:1", ["widen", "y"], ["x > 0 | x=0:1 y=-inf:inf"]),
    ("sqrt(x) > 0 | x=0:1 y=0:1 | y > 0", ["cases", "sqrt(x) - log(y)"], [
        "y > 0",
        "sqrt(x) > 0 | y > 0, sqrt(x) - log(y) > 0",
        "sqrt(x) > 0 | y > 0, -(sqrt(x) - log(y)) >= 0",
    ]),
    ("x > 0 | x=0:1 y=0:1 | y > 0, x - y >= 0", ["empty", 0], ["-y >= 0 | x - y >= 0"]),
    ("x >= 0 | x=0:1 y=0:1 | y > 0, x - y >= 0", ["empty", 1], ["-(x - y) > 0 | y > 0"]),
    ("x - y > 0 | x=0:1 y=2:3 | x*y > 0", ["substitute", "x", "y*sqrt(u)", "u", "0", "1/2"], [
        "u >= 0 | x=0:1 y=2:3 u=0:1/2",
        "x - y*sqrt(0) >= 0",
        "y*sqrt(1/2) - x >= 0",
        "y*sqrt(u) - y > 0 | u=0:1/2 y=2:3 | "
        "y*sqrt(u)*y > 0, y*sqrt(u) - 0 >= 0, 1 - y*sqrt(u) >= 0",
    ]),
    ("x >= 0 | x=0:1 y=2:3", ["substitute", "x", "sign(y) - u", "u", "4", "1"], [
        "x - (sign(y) - 4) >= 0",
        "sign(y) - 1 - x >= 0",
        "sign(y) - u >= 0 | u=1:4 y=2:3 | sign(y) - u - 0 >= 0, 1 - (sign(y) - u) >= 0",
    ]),
    ("x - y > 0 | x=2:inf y=0:1 | x*y >= 0", ["invert", "x"], [
        "1/x - y > 0 | x=0:1/2 y=0:1 | 1/x*y >= 0, 1*x > 0",
    ]),
    ("x >= 0 | x=-inf:-2", ["invert", "x"], ["1/x >= 0 | x=-1/2:0 | -1*x > 0"]),
    ("-2*x*y^2*(x + y)^3/(x - 3) >= 0 | x=-1:1 y=-1:1", ["factor", [0, -1, 0, 1]], [
        "-x >= 0",
        "(-3 + x)*(x + y) >= 0",
    ]),
    ("2*x*y^2/(x - 3)/(y - 3)^2 > 0 | x=-1:1 y=-1:1", ["factor", [1, -1, -1, 1]], [
        "-3 + x >= 0",
        "-x > 0",
        "y > 0",
        "-1 > 0",
    ]),
    ("-x^2*y^3*(x + y)/2 > 0 | x=-1:1 y=-1:1", ["factor", [0, 0, 0]], ["-abs(x)*(x + y)*y > 0"]),
    ("x*y^3/2 >= 0 | x=-1:1 y=-1:1", ["factor", [-1, -1]], ["-x >= 0", "-y >= 0", "1 >= 0"]),
    ("x/y > 0 | x=-1:1 y=-1:1 | x*y > 0", ["factor", [0, 0]], ["x*y > 0"]),
    ("abs(x) >= 0 | x=-1:1 | x > 0", ["factor", [0]], ["x >= 0"]),
    ("x - x >= 0 | x=-1:1", ["factor", []], ["0 >= 0"]),
    ("exp(x) > 0 | x=0:1", ["inside"], []),
    ("erfc(x) > 0 | x=0:1", ["inside"], []),
    ("sqrt(x) > 0 | x=0:1", ["inside"], ["x > 0"]),
    ("x^3 >= 0 | x=0:1", ["inside"], ["x >= 0"]),
    ("atan(x) > 0 | x=0:1", ["inside"], ["x > 0"]),
    ("abs(x) > 0 | x=0:1", ["inside"], ["x > 0"]),
    ("abs(x) > 0 | x=0:1", ["inside", -1], ["-x > 0"]),
    ("log(x) > 0 | x=0:1", ["inside"], ["x - 1 > 0"]),
    ("acos(x) > 0 | x=0:1", ["inside"], ["1 - x > 0"]),
    ("x > 0 | x=0:1 y=0:1", ["logarithms", "x + 1", "y"], [
        "x + 1 > 0",
        "y > 0",
        "x - (x + 1 - y) >= 0",
        "log(x + 1) - log(y) > 0",
    ]),
    ("sqrt(x) - y > 0 | x=0:1 y=0:1", ["powers", 2], ["sqrt(x) >= 0", "x - y^2 > 0"]),
    ("sqrt(x) - abs(y) >= 0 | x=0:1 y=-1:1 | y >= 0", ["powers", 3], [
        "sqrt(x) >= 0",
        "-y^3 + x*sqrt(x) >= 0",
    ]),
    ("x - y >= 0 | x=0:1 y=0:1", ["powers", 32], ["x >= 0", "x^32 - y^32 >= 0"]),
    ("x > 0 | x=0:1 y=0:1", ["below", "sqrt(y)", "log(x)"], [
        "y >= 0",
        "x > 0",
        "x - sqrt(y)*log(x) >= 0",
        "sqrt(y) > 0",
        "log(x) > 0",
    ]),
    ("x > 0 | x=0:1 y=0:1 | y > 0, y - x >= 0", ["subtract", 0, "sqrt(x)"], [
        "x >= 0",
        "sqrt(x) > 0",
        "x - sqrt(x)*y >= 0",
    ]),
    ("x > 0 | x=0:1 y=0:1 | y > 0, y - x >= 0", ["subtract", 1, "2"], [
        "2 >= 0",
        "x - 2*(y - x) > 0",
    ]),
    ("x >= 0 | x=0:1 y=0:1 | y > 0", ["subtract", 0, "2"], ["2 >= 0", "x - 2*y >= 0"]),
    ("x > 0 | x=0:1 y=0:1 | y > 0",
     ["lemma", problem("log(t) < t", "t=0:2", ["t > 1"]), {"t": "sqrt(x)"}], [
        "t > 0 | t=0:2 | t - 1 > 0",
        "t - log(t) > 0 | t=0:2 | t - 1 > 0",
        "x >= 0",
        "sqrt(x) - 0 >= 0",
        "2 - sqrt(x) >= 0",
        "sqrt(x) - 1 > 0",
        "x > 0 | y > 0, sqrt(x) - log(sqrt(x)) > 0",
    ]),
    ("x^2 + y^2 > 0 | x=0:3 y=0:3 z=0:1", ["convex", {"x": "2", "y": "3", "z": "0"}], [
        "13 + 4*(x - 2) + 6*(y - 3) > 0",
    ]),
    ("sqrt(x)*log(y) > 0 | x=0:1 y=0:1 | y > 0, x*x > 0", ["anchor", "x", "0", []], [
        "x >= 0 | y > 0",
        "abs(2*sqrt(x)) > 0 | y > 0, x - 0 > 0, 1 - x > 0",
        "0 - 0 >= 0",
        "1 - 0 >= 0",
        "sqrt(0)*log(y) > 0",
        "log(y)*(1/(2*sqrt(x))) >= 0 | y > 0, x - 0 > 0, 1 - x > 0",
    ]),
    ("x*y >= 0 | x=0:1 y=0:1", ["anchor", "x", "1", []], [
        "1 - 0 >= 0",
        "1 - 1 >= 0",
        "1*y >= 0",
        "-y >= 0 | x - 0 > 0, 1 - x > 0",
    ]),
    ("x^2 > 0 | x=0:1 y=0:1", ["anchor", "x", "sqrt(y)", [], True], [
        "y >= 0",
        "sqrt(y) - 0 >= 0",
        "1 - sqrt(y) >= 0",
        "abs(x - sqrt(y)) > 0",
        "sqrt(y)^2 >= 0",
        "2*x > 0 | x - 0 > 0, 1 - x > 0, x - sqrt(y) > 0",
        "-(2*x) > 0 | x - 0 > 0, 1 - x > 0, sqrt(y) - x > 0",
    ]),
    ("sqrt(x) >= 0 | x=0:inf y=0:1 | x - y > 0, x*y >= 0, 2*x >= 0, x/y - 1 > 0",
     ["anchor", "x", "0", [[0, True], [1, True], [2, False], [3, False]]], [
        "x >= 0 | x - y > 0, x*y >= 0, 2*x >= 0, x/y - 1 >= 0",
        "abs(2*sqrt(x)) > 0 | x - y > 0, x*y >= 0, 2*x > 0, x/y - 1 >= 0, x - 0 > 0",
        "0 - 0 >= 0",
        "0 - y > 0",
        "0*y >= 0",
        "2*0 >= 0",
        "0/y - 1 >= 0",
        "sqrt(0) >= 0",
        "1/(2*sqrt(x)) >= 0 | x - y > 0, x*y >= 0, 2*x > 0, x/y - 1 >= 0, x - 0 > 0",
    ]),
    ("x >= 0 | x=0:inf y=0:1 | -(x + y) >= 0, y >= 0",
     ["anchor", "x", "0", [[0, True], [1, True]]], [
        "0 - 0 >= 0",
        "-(0 + y) >= 0",
        "y >= 0",
        "0 >= 0",
        "1 >= 0 | y >= 0, -(x + y) > 0, x - 0 > 0",
    ]),
    ("sqrt(y + exp(-x)) > 0 | x=0:inf y=0:1", ["anchor", "x", "inf", []], [
        "y + exp(-x) >= 0",
        "abs(2*sqrt(y + exp(-x))) > 0 | x - 0 > 0",
        "y + 0 >= 0",
        "sqrt(y + 0) > 0",
        "-(1/(2*sqrt(y + exp(-x)))*(-exp(-x))) >= 0 | x - 0 > 0",
    ]),
    ("sqrt(y)/x + sign(y) > 0 | x=-inf:-1 y=0:1", ["anchor", "x", "-inf", [], True], [
        "abs(x) > 0",
        "abs(x^2) > 0 | -1 - x > 0",
        "0 + sign(y) >= 0",
        "-sqrt(y)/x^2 > 0 | -1 - x > 0",
    ]),
    ("x >= 0 | x=0:inf y=0:1 | x*y > 0", ["anchor", "x", "0", [[0, True]]], [
        "0 - 0 >= 0",
        "0*y > 0",
        "0 >= 0",
        "1 >= 0 | x*y > 0, x - 0 > 0",
    ]),
    ("tanh(-2*x) >= 0 | x=-inf:0", ["anchor", "x", "-inf", []], [
        "1 >= 0",
        "(1 - tanh(-2*x)^2)*(-2) >= 0 | 0 - x > 0",
    ]),
    ("exp(x) + tanh(x) >= 0 | x=-inf:0", ["anchor", "x", "-inf", []], [
        "0 + (-1) >= 0",
        "exp(x) + (1 - tanh(x)^2) >= 0 | 0 - x > 0",
    ]),
    ("sqrt(x) - abs(y) > 0 | x=0:4 y=0:1 | y > 0, x > 0", ["concave", "x"], [
        "x >= 0 | y > 0",
        "abs(2*sqrt(x)) > 0 | y > 0, x - 0 > 0, 4 - x > 0",
        "abs((2*sqrt(x))^2) > 0 | y > 0, x - 0 > 0, 4 - x > 0",
        "sqrt(0) - abs(y) > 0",
        "sqrt(4) - abs(y) > 0",
        "-(-1/(2*sqrt(x))^2*(2*(1/(2*sqrt(x))))) >= 0 | y > 0, x - 0 > 0, 4 - x > 0",
    ]),
    ("x^(3/2) >= 0 | x=0:4", ["concave", "x"], [
        "x >= 0",
        "max(x, 3/2) > 0",
        "max(x, 1/2) > 0 | x - 0 > 0, 4 - x > 0",
        "max(x, -1/2) > 0 | x - 0 > 0, 4 - x > 0",
        "0^(3/2) >= 0",
        "4^(3/2) >= 0",
        "-(3/2*(1/2*x^(-1/2))) >= 0 | x - 0 > 0, 4 - x > 0",
    ]),
    ("abs(x) > 0 | x=-1:1 y=-1:1 | y - abs(x) > 0", ["branch", "abs(x)"], [
        "x > 0 | y - x > 0, x >= 0",
        "-x > 0 | y - (-x) > 0, -x >= 0",
    ]),
    ("max(x, y) >= 0 | x=-1:1 y=-1:1", ["branch", "max(x, y)"], [
        "x >= 0 | x - y >= 0",
        "y >= 0 | y - x >= 0",
    ]),
    ("min(x, y) >= 0 | x=-1:1 y=-1:1", ["branch", "min(x, y)"], [
        "x >= 0 | y - x >= 0",
        "y >= 0 | x - y >= 0",
    ]),
    ("y >= 0 | x=-1:1 y=-1:1 | sign(x) >= 0", ["branch", "sign(x)"], [
        "y >= 0 | 1 >= 0, x > 0",
        "y >= 0 | 0 >= 0, x >= 0, -x >= 0",
        "y >= 0 | -1 >= 0, -x > 0",
    ]),
    ("abs(x) > 0 | x=0:1", ["branch", "abs(x)"], ["x > 0"]),
    ("abs(x) > 0 | x=-1:0", ["branch", "abs(x)"], ["-x > 0"]),
    ("sign(x) > 0 | x=1/2:1", ["branch", "sign(x)"], ["1 > 0"]),
    ("sign(x) > 0 | x=0:0", ["branch", "sign(x)"], ["0 > 0"]),
    ("x*y + x > 0 | x=-1:1 y=-1:1 | x*y > 0", ["name", "x*y", "u", "-1", "2"], [
        "x*y - (-1) >= 0",
        "2 - x*y >= 0",
        "u + x > 0 | x=-1:1 y=-1:1 u=-1:2 | u > 0",
    ]),
    ("exp(x) > 0 | x=-1:1 y=-1:1", ["name", "exp(x)", "u", "2", "3", "log(y)", "sqrt(x)"], [
        "y > 0",
        "x >= 0",
        "exp(x) - (log(y) + sqrt(x)*2) >= 0",
        "log(y) + sqrt(x)*3 - exp(x) >= 0",
        "log(y) + sqrt(x)*u > 0 | x=-1:1 y=-1:1 u=2:3",
    ]),
    ("exp(x) > 0 | x=-1:1 y=-1:1", ["name", "exp(x)", "u", "-inf", "inf", "0", "y"], [
        "y > 0",
        "y > 0",
        "y*u > 0 | x=-1:1 y=-1:1 u=-inf:inf",
    ]),
    ("exp(x) > 0 | x=-1:1", ["name", "exp(x)", "u", "0", "inf"], [
        "exp(x) - 0 >= 0",
        "1 > 0",
        "u > 0 | x=-1:1 u=0:inf",
    ]),
    ("exp(x) > 0 | x=-1:1", ["name", "exp(x)", "u", "-inf", "3"], [
        "1 > 0",
        "3 - exp(x) >= 0",
        "u > 0 | x=-1:1 u=-inf:3",
    ]),
    ("x - y > 0 | x=0:1 y=2:3 | x*y > 0, y - x >= 0",
     ["eliminate", "x", "log(y)", "sqrt(y)", [1, 2, 3]], [
        "y > 0",
        "y >= 0",
        "abs(log(y)) + abs(sqrt(y)) > 0",
        "log(y)*x - sqrt(y) >= 0",
        "sqrt(y) - log(y)*x >= 0",
        "sqrt(y)/log(y) - y > 0 | y=2:3 | "
        "y - sqrt(y)/log(y) >= 0, sqrt(y)/log(y) - 0 >= 0, 1 - sqrt(y)/log(y) >= 0",
    ]),
    ("x - y > 0 | x=0:1 y=2:inf | x*y > 0", ["eliminate", "y", "1", "x", [0, 1]], [
        "abs(1) + abs(x) > 0",
        "1*y - x >= 0",
        "x - 1*y >= 0",
        "x - x > 0 | x=0:1 | x*x > 0, x - 2 >= 0",
    ]),
    ("atan2(y, x) > 0 | x=-1:1 y=-1:1", ["angle", "y", "x"], [
        "atan(y/x) > 0 | x > 0",
        "atan(y/x) + pi > 0 | -x > 0, y >= 0",
        "atan(y/x) - pi > 0 | -x > 0, -y > 0",
        "sign(y)*pi/2 > 0 | x >= 0, -x >= 0",
    ]),
    ("Gamma(2*x) > 0 | x=1:2", ["recurrence", "Gamma(2*x)"], ["Gamma(2*x + 1)/(2*x) > 0"]),
    ("log(Gamma(x)) > 0 | x=1:2", ["stirling", "log(Gamma(x))", 2, "u"], [
        "(x - 1/2)*log(x) - x + log(2*pi)/2 + 1/12/x^1 + u*(-1/360/x^3) > 0 | x=1:2 u=0:1",
    ]),
    ("x > 0 | x=1:2 y=1:2", ["log_convex", "log(x)", "sqrt(y)", "1/x"], [
        "x > 0",
        "y >= 0",
        "abs(x) > 0",
        "log(x) > 0",
        "sqrt(y) - log(x) >= 0",
        "1/x - sqrt(y) >= 0",
        "x > 0 | (1/x - sqrt(y))*log(Gamma(log(x))) + (sqrt(y) - log(x))*log(Gamma(1/x))"
        " - (1/x - log(x))*log(Gamma(sqrt(y))) >= 0",
    ]),
    ("x > 0 | x=0:1 y=0:2 z=0:1 | log(x) > 0",
     ["symmetric", {"z": "x", "x": "z", "y": "y"}, {"z": "y", "y": "z"}], [
        "z > 0",
        "x - z >= 0",
        "log(z) > 0",
        "x - x >= 0",
        "2 - z >= 0",
        "1 - y >= 0",
        "x > 0 | log(x) > 0, x - z >= 0, y - z >= 0",
    ]),
]

CLOSED = [
    ("x >= 0 | x=0:1", ["enclose"]),
    ("x > 0 | x=1/2:1", ["enclose"]),
    ("-1 > 0 | x=-1:0 | x + 5 >= 0, x > 0", ["outside", 1]),
    ("x - x^2 > 0 | x=0.4:0.6", ["mean"]),
    ("x + 1/9 > 0 | x=-9:9 | 2*x >= 0", ["mean", [0, "1/2"]]),
    ("x > 0 | x=1:2 | x + 9 >= 0", ["mean", [0, "0"]]),
    ("x > 0 | x=1:2", ["taylor", 1]),
    ("x > 0 | x=1:2", ["taylor", 32]),
    ("x - y > 0 | x=0:1 y=0:1 | 2*x - 2*y > 0", ["known"]),
    ("x^2 - y^2 >= 0 | x=0:1 y=0:1 | x^2 - y^2 >= 0", ["known"]),
    ("x^2 - y^2 > 0 | x=0:1 y=0:1 | x^2 - y^2 > 0", ["known"]),
    ("(x - y)^2/2 >= 0 | x=0:1 y=0:1", ["known"]),
    ("(x - y)*(y - 2)/2 > 0 | x=0:1 y=0:1 | y - x > 0", ["known"]),
    ("(y - x)*(y + 2)/2 > 0 | x=0:1 y=0:1 | y - x > 0", ["known"]),
    ("1/(x - y)^2 > 0 | x=0:1 y=0:1", ["known"]),
    ("(y + 1)/(x - y) > 0 | x=0:1 y=0:1 | x - y >= 0", ["known"]),
]

REFUSED = [
    ("x > 0 | x=1:2", ["obvious", 7], "no rule obvious"),
    ("x > 0 | x=1:2 | x > 0", ["mean", [0, "pi"]], "multiplier"),
    ("x > 0 | x=1:2 | x > 0", ["mean", [0, "0"], [0, "-1/2"]], "multiplier"),
    ("x + 1/9 > 0 | x=-9:9 | x >= 0", ["mean", [0, "2"]], "too low"),
    ("x + y > 0 | x=1:2 y=1:2", ["taylor", 2], "does not apply"),
    ("1 > 0 | x=1:2", ["taylor", 2], "does not apply"),
    ("x > 0 | x=1:2", ["taylor", 33], "does not apply"),
    ("-(x - y)^2/2 >= 0 | x=0:1 y=0:1", ["known"], "no sign"),
    ("(x - y)^2 > 0 | x=0:1 y=0:1", ["known"], "no sign"),
    ("x - x > 0 | x=0:1", ["known"], "no sign"),
    ("x > 0 | x=1:2", ["precision", 63], "out of range"),
    ("x > 0 | x=1:2", ["precision", 16385], "out of range"),
    ("x > 0 | x=1:2", ["split", "x", "x"], "not a constant"),
    ("x > 0 | x=1:2", ["substitute", "x", "u", "u", "2", "1 + 1"], "a range"),
    ("x > 0 | x=1:2", ["invert", "x"], "must be infinite"),
    ("x > 0 | x=0:inf", ["invert", "x"], "away from 0"),
    ("x > 0 | x=-inf:0", ["invert", "x"], "away from 0"),
    ("x > 0 | x=-inf:inf", ["invert", "x"], "away from 0"),
    ("x > 0 | x=1:2", ["factor", [1, 1]], "factors differ"),
    ("x > 0 | x=1:2", ["factor", [2]], "factors differ"),
    ("x > 0 | x=1:2", ["factor", [-2]], "factors differ"),
    ("x - 1 > 0 | x=1:2", ["powers", 1], "not a difference"),
    ("x - 1 > 0 | x=1:2", ["powers", 33], "not a difference"),
    ("x > 0 | x=1:2 | x > 0, x^2 > 0", ["anchor", "x", "1", [[0, 1], [1, 1]]], "not affine"),
    ("exp(x) > 0 | x=1:2", ["branch", "exp(x)"], "no kink"),
    ("sin(x) > 0 | x=1:2", ["inside"], "is another"),
    ("x + 1 > 0 | x=1:2", ["powers", 2], "not a difference"),
    ("1/x > 0 | x=-1:1", ["known"], "no sign"),
    ("x*(y + 2) > 0 | x=0:1 y=0:1", ["known"], "no sign"),
    ("-1 > 0 | x=-1:0 | x >= 0", ["outside", 0], "too low"),
    ("x > 0 | x=1:2", ["taylor", 0], "does not apply"),
    ("x > 0 | x=1:2", ["cases", "y"], "no range"),
    ("x > 0 | x=1:2", ["name", "x", "pi", "1", "2"], "new name"),
    ("x > 0 | x=1:2", ["substitute", "x", "x", "x", "1", "2"], "new name"),
    ("x > 0 | x=1:2", ["substitute", "x", "x + u", "u", "1", "2"], "may jump"),
    ("x > 0 | x=1:2", ["substitute", "x", "sign(u)", "u", "1", "2"], "may jump"),
    ("x > 0 | x=1:2", ["name", "x", "u", "1", "1"], "a range"),
    ("x > 0 | x=1:2", ["eliminate", "x", "x", "1", []], "depends on the variable"),
    ("x > 0 | x=1:2", ["eliminate", "x", "1", "x", []], "depends on the variable"),
    ("x > 0 | x=1:2", ["eliminate", "x", "1", "1", [0, 1, 1]], "too many facts"),
    ("x > 0 | x=1:2", ["angle", "x", "1"], "no such angle"),
    ("x > 0 | x=1:2 | x > 0", ["forget", [0, 0]], "not so many"),
]
# fmt: on


@pytest.mark.parametrize(("text", "step", "subgoals"), SUBGOALS, ids=lambda part: str(part)[:30])
def test_the_goals_that_a_step_leaves(text, step, subgoals):
    old = goal(text)._replace(bits=99)
    found = apply(old, step)
    assert [goal_text(new, old) for new in found] == subgoals
    assert step[0] == "lemma" or all(new.bits == 99 for new in found)


@pytest.mark.parametrize(("text", "step"), CLOSED, ids=str)
def test_a_step_closes_its_goal(text, step):
    assert apply(goal(text), step) == []


@pytest.mark.parametrize(("text", "step", "cause"), REFUSED, ids=str)
def test_a_step_that_does_not_apply_is_refused(text, step, cause):
    with pytest.raises(Invalid, match=cause):
        apply(goal(text), step)


@pytest.mark.parametrize("bits", [64, 16384])
def test_precision_changes_nothing_else(bits):
    old = goal("x > 0 | x=0:1 | x > 0")._replace(bits=99)
    assert apply(old, ["precision", bits]) == [old._replace(bits=bits)]


@pytest.mark.parametrize("step", [["enclose"], ["mean", [0, "1/3"]], ["taylor", 1]])
def test_bounds_are_taken_at_the_precision_of_the_goal(step):
    narrow = goal("x/3 + (1/3 + 1e-30) - 1/3 > 0 | x=0:0 | x >= 0")
    assert apply(narrow._replace(bits=128), step) == []
    with pytest.raises(Invalid, match="too low"):
        apply(narrow, step)


@pytest.mark.parametrize(
    ("text", "affine"),
    [
        ("-(x*exp(y) - y*x)/y + y^2", True),
        ("x*x", False),
        ("y/x", False),
        ("x/x", False),
        ("x^2", False),
        ("max(x, y)", False),
    ],
)
def test_what_is_affine(text, affine):
    assert is_affine(formula(text), "x") is affine
