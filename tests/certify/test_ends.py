"""Open and infinite ends. Each true claim is proved, and a slightly false one beside it is not."""

import pytest

from prtheory.certify import prove
from prtheory.certify.region import parse_ranges

#: The claim with a gap; what fills it to make it true, and false; the ranges; the givens.
CLAIMS = """
x*log(x) + sin(x)/5 >= {} ; -0.31 ; -0.3 ; x=0:3 ; x > 0
log(x)*log(1 - x) <= {} ; 0.4805 ; 0.4804 ; x=0:1 ; x > 0 ; x < 1
x^x >= 1 + {}*x*log(x) ; 1 ; 0.99 ; x=0:1/2 ; x > 0
x^a*log(x) >= {} ; -0.75 ; -0.73 ; x=0:1 a=1/2:2 ; x > 0
x^2/cosh(x) <= {} ; 1.1 ; 1.06 ; x=-inf:inf
log(x) <= {}*x^0.01 ; 37 ; 36 ; x=1:inf
exp(1) - (1 + 1/n)^n <= exp(1)/({}*n + 1) ; 2 ; 2.001 ; n=1:inf
log(1 + exp(x)) - x <= {}*exp(-x) ; 1 ; 0.999 ; x=0:inf
x*(pi/2 - atan(x)) + x*exp(-x)/9 <= {} ; 1 ; 0.9999 ; x=0:inf
x*exp(x^2)*erfc(x) <= {} ; 0.5642 ; 0.5641 ; x=0:inf
x^2*exp(-x)*sin(x) <= {} ; 0.53 ; 0.52 ; x=0:inf
(sin(x) + cos(x))*x/(1 + x) <= {} ; 1.42 ; 1.41 ; x=0:inf
x*log(sin(x)/x) >= -{}*x^3 ; 0.2 ; 1/6 ; x=0:1 ; x > 0
Phi(-x - a) <= {}*exp(-a*x)*Phi(-x) ; 1 ; 0.999 ; x=0:inf a=0:inf
erfc(a*x) <= exp(-a^2*x^2)/(a*x*sqrt({})) ; pi ; 3.1416 ; x=0:inf a=0:inf ; x > 0 ; a > 0
Gamma(x) >= {}/x ; 0.885 ; 0.886 ; x=0:inf ; x > 0
Gamma(x + 1) >= {}*x*Gamma(x) ; 1 ; 1.000001 ; x=0:inf ; x > 0
Gamma(n + 1) >= sqrt(2*pi*n)*(n/exp(1))^n*exp(1/({}*n + 1)) ; 12 ; 11.99 ; n=1:inf
Gamma(2*n + 1)/Gamma(n + 1)^2 <= 4^n/sqrt({}*n) ; pi ; 3.1416 ; n=1:inf
Gamma(x + 1/3) <= {}*x^(1/3)*Gamma(x) ; 1 ; 0.9999 ; x=1:inf
Gamma(x + 1)/Gamma(x + s) >= {}*x^(1 - s) ; 1 ; 1.0001 ; x=0:inf s=0:1 ; x > 0
Gamma(x) <= {} ; 1 ; 0.999999 ; x=1:2
Gamma(x + 1) <= sqrt(2*pi)*((x + 1/2)/exp(1))^(x + {}) ; 1/2 ; 0.499 ; x=0:500
sin(x)*cos(y) + cos(x) + sin(y)/2 <= {} ; 1.7 ; 1.5 ; x=-inf:inf y=-inf:inf
sin(pi*x) + cos(2*pi*x/3) <= {} ; 1.64 ; 1.63 ; x=0:inf
sin(a*x) + 2*cos(a*x) <= {} ; 2.24 ; 2.23 ; x=-inf:inf a=1:2
"""
ROWS = [
    pytest.param(claim, true, false, parse_ranges(on.split()), given, id=claim.format(true))
    for line in CLAIMS.strip().splitlines()
    for claim, true, false, on, *given in [line.split(" ; ")]
]


@pytest.mark.parametrize(("claim", "true", "false", "on", "given"), ROWS)
def test_the_true_claim_is_proved_and_the_false_one_is_not(claim, true, false, on, given):
    assert prove(claim.format(true), on=on, given=given, boxes=20_000).verdict == "proved"
    assert prove(claim.format(false), on=on, given=given, boxes=1500).verdict != "proved"
