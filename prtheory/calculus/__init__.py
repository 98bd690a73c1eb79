"""Lemmas for every law and every process: proofs, counterexamples and sharp constants."""

from .example import Example, JointLaw
from .extrema import bound
from .hints import (
    Hint,
    at_quantile,
    exceeds,
    half_line,
    have,
    induction,
    instance,
    let,
    majorant,
    pointwise,
    same_law,
    supermartingale,
)
from .proof import LemmaProof, recheck
from .prover import prove
from .statement import as_lemma

__all__ = [
    "Example",
    "Hint",
    "JointLaw",
    "LemmaProof",
    "as_lemma",
    "at_quantile",
    "bound",
    "exceeds",
    "half_line",
    "have",
    "induction",
    "instance",
    "let",
    "majorant",
    "pointwise",
    "prove",
    "recheck",
    "same_law",
    "supermartingale",
]
