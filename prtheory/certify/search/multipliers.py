"""Lagrange multipliers for one box: a linear program with few unknowns and many constraints."""

import numpy as np

from .polynomials import Array

_LARGEST = 1e4  # weight, once the formula and the givens have the same size
_PIVOTS = 40


def best_weights(f: Array, givens: Array) -> Array:
    """The λ ≥ 0 at which τ = min(f − Σ λᵢ·givenᵢ) is greatest, by the dual simplex method.

    A general solver takes longer to start than this takes to finish.
    """
    m, scale = len(givens), np.abs(f).max() or 1
    sizes = np.maximum(np.abs(givens).max(axis=1), 1e-300)
    bounds = np.hstack([np.zeros((m, 1)), np.eye(m)])
    # Each row of A·(τ, λ) ≤ b is one of: λᵢ ≥ 0, λᵢ ≤ the largest, or an entry of f.
    A = np.vstack([-bounds, bounds, np.column_stack([np.ones(len(f)), givens.T / sizes])])
    b = np.concatenate([np.zeros(m), np.full(m, _LARGEST), f / scale])
    first = 2 * m + int(f.argmin())
    basis = [first, *(i if A[first, 1 + i] >= 0 else m + i for i in range(m))]
    for _ in range(_PIVOTS):
        inverse = np.linalg.inv(A[basis])
        z = inverse @ b[basis]
        excess = A @ z - b
        worst = int(excess.argmax())
        prices, rates = inverse[0], A[worst] @ inverse
        if excess[worst] < 1e-9 or rates.max() <= 1e-9:
            break
        ratios = np.where(rates > 1e-9, prices / np.maximum(rates, 1e-9), np.inf)
        basis[int(ratios.argmin())] = worst
    weights: Array = np.where(z[1:] > 1e-9, z[1:], 0) * scale / sizes
    return weights
