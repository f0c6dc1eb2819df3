"""Past its row budget, a method fits a seeded sample and assigns the rest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from clusterviz.algorithms.base import Fit


def sample_rows(n: int, most: int, seed: int) -> np.ndarray:
    """Up to `most` of 0…n, drawn evenly, in rising order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False))


def within_budget(points: np.ndarray, budget: int, seed: int, fit: Callable[[np.ndarray], Fit]) -> Fit:
    """`fit(points)`, or past the budget `fit(sample)` with the other points given their nearest cluster."""
    if len(points) <= budget:
        return fit(points)
    rows = sample_rows(len(points), budget, seed)
    part = fit(points[rows])
    labels = part.labeller.assign(points)
    labels[rows] = part.labels
    note = f"Fitted on a sample of {budget:,} of {len(points):,} rows; the others joined the nearest cluster."
    return replace(
        part, labels=labels, sample=rows, memberships=None, oddness=None, notes=(*part.notes, note)
    )
