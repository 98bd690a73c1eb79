"""Statements, claims, suites, and the runner that checks them."""

from .claim import OURS, PRINTED, RECONSTRUCTED, Claim, Mutant, Provenance, Section, Suite
from .evidence import Context, Evidence, Outcome, Plot, Series, Strength, Table
from .loading import load_suite
from .record import Result, Run
from .runner import verify
from .statement import All, Statement, Unchecked

__all__ = [
    "OURS",
    "PRINTED",
    "RECONSTRUCTED",
    "All",
    "Claim",
    "Context",
    "Evidence",
    "Mutant",
    "Outcome",
    "Plot",
    "Provenance",
    "Result",
    "Run",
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
