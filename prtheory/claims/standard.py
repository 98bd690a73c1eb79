"""The standard suite of a model: its derived moments and its chain, against independent checks."""

from dataclasses import replace
from itertools import combinations_with_replacement
from math import inf, sqrt

from ..errors import InputError
from ..formula import Expr, formula, latex, var
from ..model import Model, as_model
from . import trial_states
from .at_points import integrated
from .by_quadrature import ByQuadrature
from .by_sgd import BySGD
from .claim import Claim, Mutant, Suite
from .expectation import DERIVED, Expectation
from .same_law import SameLaw
from .samplers import chain_name, chain_step, moving, sgd_step
from .standard_identities import identities
from .statement import Unchecked

MOST_BATCH = 256  #: the largest that is compared with literal SGD, which must draw all of it
_FEW = 8  # numbers in a state
_FREE_BATCH = 8  # A larger batch makes the checks longer, so that they see as much.


def model_suite(model: Model | str) -> Suite:
    """Claims that check what `derive` and `simulate` say about a model.

    >>> "drift.sgd" in [claim.id for claim in model_suite("linear").claims]
    True
    """
    model = as_model(model)
    model.require_values()
    drift_title, drift = _drift(model)
    claims = [
        *_moments(model, "drift", drift_title, drift),
        *_moments(model, "moments", *_second_moments(model)),
        *identities(model, whole_drift=drift == _increments(model)),
        _markov(model),
    ]
    name = f"{model.name}: {model}" if model.name else model
    description = f"SGD with {model}."
    return Suite(f"The standard suite for {name}", claims, description, setting=_setting(model))


def _setting(model: Model) -> str:
    """The step and the symbols, for the report."""
    space, update = model.space, model.update
    x, g = ("x", "g") if space.single else ("x_i", "g_i")
    rules = ", ".join(f"${latex(name)} = {latex(rule)}$" for name, rule in model.labelled.items())
    words = [
        f"Each step of SGD draws a fresh $a$ in dimension $d$, from the design `{model.design}`,",
        rf"and moves the iterate ${x}$ by $-\eta\,{g}\,a/d$.",
        rf"Here $\eta = {latex(update.eta)}$, and {rules}.",
    ]
    if update.batch > 1:
        words.append(rf"In place of ${g}\,a$ it takes the mean over {update.batch} draws.")
    if update.decay is not formula(0):
        words.append(rf"Weight decay adds ${x}$ times ${latex(update.decay)}$ to that gradient.")
    if space.spherical:
        words.append(f"Only the part across ${x}$ is taken, and ${x}$ is scaled back to norm 1.")
    noise = ["$z$ is standard normal noise, drawn afresh with each $a$."] if model.noisy else []
    symbols = [*_symbols(model), *noise, r"$\mathbb{E}$ is the mean over one step from a state."]
    return " ".join(words) + "\n\n" + "".join(f"- {each}\n" for each in symbols)


def _symbols(model: Model) -> list[str]:
    if not model.space.single:
        return [
            r"The signals $x_{*j}$ are orthonormal. $p_i = \langle a, x_i \rangle$ and "
            r"$y_j = \langle a, x_{*j} \rangle$.",
            r"The *state* is all of $q_{ij} = \langle x_i, x_j \rangle$ and "
            r"$s_{ij} = \langle x_i, x_{*j} \rangle$.",
            r"One step moves $q_{ij}$ by $\alpha_{ij}/d$, and $s_{ij}$ by $\beta_{ij}/d$. Their "
            "means are the *drift*.",
        ]
    overlap = r"\langle x, x_* \rangle"
    moves = r"One step moves the state by $(\alpha, \beta)/d$."
    if model.space.complex:
        moves = (
            rf"The vectors are complex. One step moves $r^2$ by $\alpha/d$, and ${overlap}$ by "
            rf"$\beta/d$ along its phase and by ${latex(var('beta_across'))}/d$ across it."
        )
        overlap = f"|{overlap}|"
    return [
        r"The signal $x_*$ has norm 1. $p = \langle a, x \rangle$, $y = \langle a, x_* \rangle$.",
        rf"The *state* is $(r^2, s)$, with $r = \|x\|$ and $s = {overlap}$. Also "
        r"$\cos\theta = s/r$ and $t = \sqrt{r^2 - s^2}$.",
        rf"{moves} The means of $\alpha$ and $\beta$ are the *drift*.",
    ]


def _drift(model: Model) -> tuple[str, list[Expr]]:
    """All of it, unless its closed forms may be long and many. Then one of each kind."""
    increments = _increments(model)
    if len(increments) <= _FEW or _is_polynomial(model):
        return "The drift", increments
    kinds = {"alpha11", "alpha12", "beta11", "beta12", increments[-1].name}
    return "Some of the drift", [x for x in increments if x.name in kinds]


def _second_moments(model: Model) -> tuple[str, list[Expr]]:
    """All of them for a single pair. Otherwise a few that between them reach each kind of term."""
    increments = _increments(model)
    if model.space.single:
        pairs = combinations_with_replacement(increments, 2)
        found = [a**2 if a is b else a * b for a, b in pairs]
        across = [var("beta_across") ** 2] if model.space.complex else []
        return "The second moments", found + across
    first, last = var("beta11"), increments[-1]
    found = [first**2]
    if len(increments) <= _FEW or _is_polynomial(model):
        found.append(first * last)
    if _is_polynomial(model):  # Those of an alpha have products of up to four gradients.
        alphas = [x for x in increments if x.name.startswith("alpha")][:2]
        found += [each for alpha in alphas for each in (alpha**2, alpha * last)]
    return "Some second moments", found


def _increments(model: Model) -> list[Expr]:
    return [var(entry.increment) for entry in moving(model.space)]


def _is_polynomial(model: Model) -> bool:
    from ..symbolic.integrand import degree

    fields = [field.name for field in model.space.fields]
    return all(degree(g, fields) < inf for g in model.gradients)


def _moments(model: Model, id: str, title: str, quantities: list[Expr]) -> list[Claim]:
    from ..symbolic import derive

    try:
        model.design.require_invariant()
    except InputError as error:
        return [_unchecked(f"{id}.sgd", title, error)]
    closed = [quantity for quantity in quantities if derive(model).closed(quantity)]
    derived = "closed forms" if closed == quantities else "derived values"
    by_sgd = _by_sgd(model, f"{id}.sgd", f"{title}: {derived} against SGD", quantities)
    if not closed:
        return [by_sgd]
    title = f"{title}: closed forms against quadrature"
    return [_by_quadrature(model, f"{id}.quadrature", title, closed), by_sgd]


def _by_quadrature(model: Model, id: str, title: str, quantities: list[Expr]) -> Claim:
    from ..symbolic import derive

    points, shift = trial_states.for_means(model.space), 1e-6 * (1 + abs(DERIVED))
    statement = ByQuadrature(Expectation(model, dict.fromkeys(quantities, DERIVED)), points[:4])
    if statement.is_sharp:
        statement = replace(statement, digits=9)
    else:
        least = min(each.error for each in integrated(model, quantities, points[0]))
        shift += formula(f"{30 * least:.1e}")
    return Claim(
        id,
        title=title,
        statement=statement,
        mutants=[{DERIVED: DERIVED + shift}],
        derivation=derive(model).steps(*quantities),
    )


def _by_sgd(model: Model, id: str, title: str, quantities: list[Expr]) -> Claim:
    from ..symbolic import DoesNotExist

    points = trial_states.for_means(model.space)
    try:
        _require_literal_steps(model)
        squares = integrated(model, [quantity**2 for quantity in quantities], points[0], rough=True)
    except DoesNotExist as error:
        return _unchecked(id, title, f"A confidence interval needs a finite variance. {error}")
    except InputError as error:
        return _unchecked(id, title, error)
    # With heavy tails the interval is wide, so the error that it can see scales with the spread.
    rounding = 1e-20 * max(each.value for each in squares)
    least = min((each.value for each in squares if each.value > rounding), default=1)
    statement = BySGD(Expectation(model, dict.fromkeys(quantities, DERIVED)), points)
    if (longer := model.update.batch // _FREE_BATCH) > 1:
        quick, standard, deep = statement.work
        work = longer * quick, longer * standard // 4, longer * deep // 4
        statement = replace(statement, work=work)
    shift = formula(f"{sqrt(least) / 5:.1e}")
    return Claim(id, title=title, statement=statement, mutants=[{DERIVED: DERIVED + shift}])


def _markov(model: Model) -> Claim:
    id, title = "state.markov", f"SGD has the law of {chain_name(model.space)}"
    try:
        model.design.require_invariant()
        _require_literal_steps(model)
    except InputError as error:
        return _unchecked(id, title, error)
    literal, faster = sgd_step(model), chain_step(model.with_options(eta=3 * model.eta))
    points = trial_states.for_laws(model.space)
    statement = SameLaw([literal, chain_step(model)], at=points)
    if len(moving(model.space)) > _FEW:
        statement = replace(statement, neighbours=2)
    if model.update.batch > _FREE_BATCH:
        statement = replace(statement, draws=(10_000, 40_000, 400_000))
    mutant = Mutant("a chain with three times the step", {"samplers": [literal, faster]})
    return Claim(id, title=title, statement=statement, mutants=[mutant])


def _require_literal_steps(model: Model) -> None:
    model.design.require_finite()
    if model.update.batch > MOST_BATCH:
        raise InputError(
            f"Literal SGD is too slow with batches of more than {MOST_BATCH}. Check a smaller one."
        )


def _unchecked(id: str, title: str, reason: object) -> Claim:
    return Claim(id, title=title, statement=Unchecked(f"{title}.", str(reason)))
