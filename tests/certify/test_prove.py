import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from flint import ctx

from prtheory import InputError
from prtheory.certify import Substitution, bound, enclose, prove, prove_identity, recheck, value
from prtheory.certify.kernel.exact import holds, in_region, is_defined
from prtheory.certify.kernel.goal import Fact
from prtheory.certify.region import as_box, parse_ranges

DATA = Path(__file__).parents[1] / "data"
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}
PROBLEMS = [
    pytest.param(VERDICTS[row["truth"]], row["claim"], row["box"], [], id=row["name"])
    for row in json.loads((DATA / "inequalities.json").read_text())
] + [
    pytest.param(verdict, claim, parse_ranges([ranges]), given, id=f"{claim} on {ranges}")
    for line in (DATA / "problems.txt").read_text().splitlines()[1:]
    for verdict, claim, ranges, *given in [line.split(" ; ")]
]


@pytest.mark.parametrize(("verdict", "claim", "on", "given"), PROBLEMS)
def test_verdicts(verdict, claim, on, given):
    proof = prove(claim, on=on, given=given, boxes=20_000)
    problem = proof.problem
    assert proof.verdict == verdict, proof.reason
    if verdict == "proved":
        assert recheck(proof.certificate, problem)
        return
    assert in_region(proof.witness, problem.box, problem.facts)
    if verdict == "refuted":
        assert holds(Fact.of(problem.inequalities[0]), proof.witness) is False
    elif not proof.open_boxes:
        assert not is_defined(problem.inequalities[0].margin, proof.witness)


@pytest.mark.parametrize(
    ("on", "given"),
    [
        ({"x": (1, 0)}, []),
        ({"x": (0, 1)}, ["x > 1"]),
        ({"x": "-inf:inf"}, ["x^2 < 0"]),
        ({"x": "inf:inf"}, []),
    ],
)
def test_an_empty_region_is_reported(on, given):
    with pytest.raises(InputError, match="empty"):
        prove("x >= 5", on=on, given=given)


@pytest.mark.parametrize(
    "typed",
    [
        *(f"0{between}1" for between in ("-", "–", "—", "−", "‒", "‑", " - ", " -", "--", "+-")),
        *(f"0{between}1" for between in ("..", "...", "…", ",", ", ", ";", " ", "~", "->", "±")),
        *("-1-1", "0-pi/2", "0-inf", "0 to pi", "-pi pi", "[0,1]", "(0-1)", "0:0.1:1", "0:"),
    ],
)
def test_a_range_in_another_notation_is_not_read_as_a_point(typed):
    with pytest.raises(InputError, match="two ends"):
        prove("x <= 1/2", on=parse_ranges([f"x={typed}"]))


@pytest.mark.parametrize(
    ("typed", "low", "high"),
    [
        ("-1", "-1", "-1"),
        ("–1e-3", "-0.001", "-0.001"),
        ("2 * pi", "2*pi", "2*pi"),
        ("0:pi-1", "0", "pi - 1"),
        ("pi-1", "pi - 1", "pi - 1"),
        ("1-pi:1-pi", "1 - pi", "1 - pi"),
    ],
)
def test_single_values_and_differences_at_the_ends(typed, low, high):
    (found,) = as_box(parse_ranges([f"x={typed}"]))
    assert (str(found.low), str(found.high)) == (low, high)


@pytest.mark.parametrize("limit", [{"timeout": 1e-9}, {"boxes": 0}])
def test_only_side_conditions_can_leave_a_region_in_doubt(limit):
    problem = {"claim": "log(x + y) <= x + y", "on": {"x": "1:pi", "y": "0:inf"}, **limit}
    assert "still open" in prove(**problem).reason
    assert "may be empty" in prove(**problem, given="sin(x*y) > 0.999").reason


def test_a_variable_needs_a_range():
    with pytest.raises(InputError, match=r"`e` has no range.*exp\(1\)"):
        prove("e^x >= 0", on={"x": (0, 1)})


def test_unknown_says_which_boxes_stay_open():
    proof = prove("Gamma(x)*Gamma(1 - x) >= pi/sin(pi*x)", on={"x": (0.1, 0.4)}, boxes=300)
    assert (proof.verdict, bool(proof), proof.certificate) == ("unknown", False, None)
    assert proof.open_boxes
    assert "x in [" in proof.reason


def test_the_budget_counts_boxes_so_it_repeats():
    first, second = (prove("cosh(x) <= exp(x^2/2)", on={"x": (-4, 4)}) for _ in range(2))
    assert (first.boxes, first.certificate) == (second.boxes, second.certificate)


@pytest.mark.parametrize("claim", ["Gamma(1/3)*Gamma(2/3) >= 2pi/sqrt(3)", "(-2)^(-x/x) <= 5"])
def test_what_it_cannot_see_is_unknown(claim):
    assert prove(claim, on={"x": (1, 2)} if "x" in claim else {}, boxes=300).verdict == "unknown"


def test_a_lemma_is_used_and_travels_in_the_certificate():
    tangent = prove("exp(t) >= 1 + t", on={"t": "-inf:inf"})
    problem = {"claim": "exp(x*y - sin(x)) >= 1 + x*y - sin(x)", "on": {"x": (-2, 2), "y": (-2, 2)}}
    proof = prove(**problem, lemmas=[tangent.at(t="x*y - sin(x)")], boxes=2000)
    assert proof
    assert "lemma" in {step[0] for step in proof.certificate["proof"]}


def test_a_lemma_does_not_reach_outside_its_region():
    lemma = prove("sin(t) >= 0", on={"t": (0, 3)})
    assert prove("sin(x) >= 0", on={"x": (0, 4)}, lemmas=[lemma.at(t="x")]).verdict == "refuted"
    with pytest.raises(InputError, match="Prove it first"):
        prove("x >= 0", on={"x": (0, 1)}, lemmas=[prove("x >= 1", on={"x": (0, 1)})])


def test_a_substitution_must_cover_the_region():
    problem = {"claim": "sqrt(1 - x^2) <= 1 - x^2/2", "on": {"x": (0, 1)}, "boxes": 1500}
    assert prove(**problem, substitutions=[Substitution("x", "1 - u^2", "u", (0, 1))])
    assert not prove(**problem, substitutions=[Substitution("x", "u/2", "u", (0, 1))])


@pytest.mark.parametrize(
    ("f", "on", "given", "least", "most"),
    [
        ("x*log(x)", {"x": (0.1, 1)}, [], "-exp(-1)", "0"),
        ("x*exp(-x)", {"x": "0:inf"}, [], "0", "exp(-1)"),
        ("x*1e-30", {"x": (1, 2)}, [], "1e-30", "2e-30"),
        ("x + y", {"x": (-1, 1), "y": (-1, 1)}, ["x^2 + y^2 <= 1"], "-sqrt(2)", "sqrt(2)"),
    ],
)
def test_bounds_enclose_the_extrema_tightly(f, on, given, least, most):
    found = bound(f, on=on, given=given)
    assert found.sharp
    for end, truth in ((found.min, least), (found.max, most)):
        assert prove(f"{end.low} <= {truth} <= {end.high}")
        assert float(end.high) - float(end.low) <= 1e-8 * max(abs(value(most)), abs(value(least)))
        assert recheck(end.proof.certificate)


@pytest.mark.parametrize(
    ("f", "on", "place"),
    [
        ("(x - 1000.2345)^2", {"x": "1000:1001"}, "x = 1000.2345"),
        ("(x - 1000.2345)^2", {"x": "0:inf"}, "x = 1000.2345"),
        ("(x - 1.00000012)^2", {"x": "1:1.000001"}, "x = 1.00000012"),
        ("x*log(x)", {"x": "0.1:1"}, "x = 0.3679"),
        ("1 + (x - 0.3)^8", {"x": "-1:pi"}, "x = 0.3"),
        ("cosh(x) + (y - 1/3)^2", {"x": "-1:pi", "y": "0:1"}, "x = 0, y = 0.3333"),
        ("x", {"x": "1e-30:1"}, "x = 1e-30"),
    ],
)
def test_the_place_of_an_extremum_has_the_digits_that_matter(f, on, place):
    assert str(bound(f, on=on, only="min")).splitlines()[1].endswith(f"near {place}")


def test_bounds_are_true_only_if_they_are_sharp():
    assert bound("x^2", on={"x": "1:2"})
    assert not bound("x^2", on={"x": "1:inf"}, boxes=2000)
    assert not bound("1/x", on={"x": (-1, 1)})


def test_bounds_of_unbounded_and_undefined_formulas():
    assert bound("x^2", on={"x": "1:inf"}, boxes=2000).max.high == "inf"
    assert bound("1/x", on={"x": (-1, 1)}).domain.verdict == "undefined"


@pytest.mark.parametrize(
    ("lhs", "rhs", "on", "verdict"),
    [
        ("sin(2*acos(x))", "2*x*sqrt(1 - x^2)", {"x": (-1, 1)}, "proved"),
        ("log(x*exp(x))", "x + log(x)", {"x": (0, 5)}, "proved"),
        ("erf(x/sqrt(2))", "erf(sqrt(2)*x/2)", {"x": (-1, 1)}, "proved"),
        ("sqrt(3 - 2*sqrt(2))", "sqrt(3 - sqrt(8))", {}, "proved"),
        ("sqrt(x^2)", "x", {"x": (-1, 1)}, "refuted"),
        ("acos(cos(x))", "x", {"x": (0, 4)}, "refuted"),
        ("x + 1e-300", "x", {"x": (0, 1)}, "refuted"),
        ("log(x)", "log(x)", {"x": (-2, -1)}, "unknown"),
    ],
)
def test_identities(lhs, rhs, on, verdict):
    result = prove_identity(lhs, rhs, on=on)
    assert (result.verdict, bool(result)) == (verdict, verdict == "proved")


def test_values_survive_cancellation_and_refuse_faults():
    assert value("(1 - cos(x))/x^2", {"x": "1e-200"}) == 0.5
    for expr, point in (("x", {"x": "sqrt(-1)"}), ("x/x", {"x": 0}), ("x", {"x": "y"})):
        with pytest.raises(InputError):
            enclose(expr, point)
    with pytest.raises(InputError, match="cannot be computed"):
        value("sin(exp(100000))")


def test_threads_take_turns_at_the_precision():
    def decided(k):
        return prove(f"exp(x) >= 1 + x + x^2/{k}", on={"x": (0, 1)}).verdict

    before = ctx.prec
    with ThreadPoolExecutor(4) as threads:
        verdicts = list(threads.map(decided, range(1, 13)))
    assert (verdicts, ctx.prec) == (["refuted"] + ["proved"] * 11, before)
