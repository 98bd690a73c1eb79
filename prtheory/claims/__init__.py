"""Statements, claims, suites, and the runner that checks them."""

from ..outcome import Outcome
from .at_cases import AtCases, Simulated
from .by_quadrature import ByQuadrature
from .by_sgd import BySGD
from .claim import OURS, PRINTED, RECONSTRUCTED, Claim, Mutant, Provenance, Section, Suite
from .dynamics import Chance, Ends, MeanTime, MeanValue, Reaches, Stays
from .evidence import Context, Evidence, Plot, Series, Strength, Table
from .expectation import DERIVED, Expectation
from .flow import Flow, Phase
from .for_every import ForEveryLaw, ForEveryProcess
from .generated import Property
from .identity import Identity
from .inequality import Inequality
from .notation import Name
from .quantities import Quantity
from .recovery import Reuse, Vote
from .running.loading import load_suite
from .running.record import Result, Run
from .running.runner import verify
from .same_law import SameLaw, Sampler
from .sampled import Grid
from .samplers import chain_step, sgd_step
from .standard import model_suite
from .statement import All, Statement, Unchecked

__all__ = [
    "DERIVED",
    "OURS",
    "PRINTED",
    "RECONSTRUCTED",
    "All",
    "AtCases",
    "ByQuadrature",
    "BySGD",
    "Chance",
    "Claim",
    "Context",
    "Ends",
    "Evidence",
    "Expectation",
    "Flow",
    "ForEveryLaw",
    "ForEveryProcess",
    "Grid",
    "Identity",
    "Inequality",
    "MeanTime",
    "MeanValue",
    "Mutant",
    "Name",
    "Outcome",
    "Phase",
    "Plot",
    "Property",
    "Provenance",
    "Quantity",
    "Reaches",
    "Result",
    "Reuse",
    "Run",
    "SameLaw",
    "Sampler",
    "Section",
    "Series",
    "Simulated",
    "Statement",
    "Stays",
    "Strength",
    "Suite",
    "Table",
    "Unchecked",
    "Vote",
    "chain_step",
    "load_suite",
    "model_suite",
    "sgd_step",
    "verify",
]
