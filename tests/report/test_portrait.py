import pytest

from prtheory import Model
from prtheory.report.portrait import portrait
from prtheory.simulate.chain import simulate

SENSING = "(p1^2 + p2^2 - y1^2 - y2^2)^2/4"


def drawn(model):
    figure = portrait(simulate(model, d=50, runs=2, paths=2, until=[], max_steps=200, jobs=1))
    return figure.axes, " ".join(text.get_text() for text in figure.legends[0].get_texts())


def test_a_complex_overlap_is_drawn_from_zero():
    (plane, _), keys = drawn(Model.named("amplitude", complex=True))
    assert plane.get_xlim()[0] == 0 and "phase 2" in keys


def test_the_phases_are_left_out_where_the_norm_does_not_go_to_one():
    (plane, _), keys = drawn(Model.named("amplitude", decay=0.5))
    assert plane.get_xlim()[0] < 0 and "phase" not in keys


def test_independent_entries_get_the_gaussian_ode_by_name():
    assert "ODE of Gaussian measurements" in drawn(Model.named("linear", design="uniform"))[1]


@pytest.mark.parametrize(
    ("model", "lines"),
    [
        (Model.from_loss(SENSING, eta=0.02), [3 + 3, 4 + 4, 2 + 1]),
        (Model.named("amplitude", spherical=True), [2 + 1, 2 + 1]),
        # This model has no exact solution, and so no panel for its error.
        (Model.from_loss("(p1^2 - y1^2 - y2^2)^2/4", eta=0.02), [1 + 1, 2 + 2]),
    ],
)
def test_each_overlap_is_drawn_against_time_with_its_ode(model, lines):
    axes, _ = drawn(model)
    assert [len(panel.lines) for panel in axes] == lines
    assert {panel.get_xlabel() for panel in axes} == {"time $k/d$"}
