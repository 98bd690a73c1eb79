"""Statements, claims, suites, and the runner that checks them."""

from .claim import OURS, PRINTED, RECONSTRUCTED, Claim, Mutant, Provenance, Section, Suite
from .evidence import Context, Evidence, Outcome, Plot, Series, Strength, Table
from .expectation import DERIVED, ByQuadrature, BySGD, Expectation
from .inequality import Inequality
from .loading import load_suite
from .notation import Name
from .record import Result, Run
from .regional import Identity
from .runner import verify
from .same_law import SameLaw, Sampler
from .statement import All, Statement, Unchecked

__all__ = [
    "DERIVED",
    "OURS",
    "PRINTED",
    "RECONSTRUCTED",
    "All",
    "ByQuadrature",
    "BySGD",
    "Claim",
    "Context",
    "Evidence",
    "Expectation",
    "Identity",
    "Inequality",
    "Mutant",
    "Name",
    "Outcome",
    "Plot",
    "Provenance",
    "Result",
    "Run",
    "SameLaw",
    "Sampler",
    "Section",
    "Series",
    "Statement",
    "Strength",
    "Suite",
    "Table",
    "Unchecked",
    "load_suite",
    "verify",
]
