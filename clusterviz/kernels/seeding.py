"""Where Lloyd's loop starts."""

import math

import numpy as np

from clusterviz.kernels.assignment import assigned
from clusterviz.kernels.tiles import cost_matrix, unit_rows


def random_centers(
    points: np.ndarray, k: int, rng: np.random.Generator, weights: np.ndarray | None = None
) -> np.ndarray:
    """Any k rows."""
    return points[
        rng.choice(len(points), k, replace=False, p=None if weights is None else weights / weights.sum())
    ]


def spread_centers(
    points: np.ndarray,
    k: int,
    rng: np.random.Generator,
    weights: np.ndarray | None = None,
    metric: str = "euclidean",
    given: np.ndarray | None = None,
) -> np.ndarray:
    """Greedy k-means++ (Arthur and Vassilvitskii, 2007): `given`, and rows added until there are k centres.

    Each is the best of a few rows, drawn with odds that grow with their cost at the centres so far.
    """
    if metric == "cosine":
        return spread_centers(
            unit_rows(points), k, rng, weights, given=None if given is None else unit_rows(given)
        )
    weights = np.ones(len(points)) if weights is None else weights
    given = points[_draw(weights, rng.random(1))] if given is None else given
    costs, added = assigned(points, given, metric).costs, []
    for chances in rng.random((k - len(given), 2 + int(math.log(k)))):
        rows = _draw(costs * weights, chances)
        trials = cost_matrix(points, points[rows], metric)
        best = np.einsum("ti,i->t", np.minimum(trials, costs, out=trials), weights).argmin()
        costs = trials[best]
        added.append(rows[best])
    return np.concatenate([given, points[added]])


def _draw(odds: np.ndarray, chances: np.ndarray) -> np.ndarray:
    running = odds.cumsum()
    return running[:-1].searchsorted(chances * running[-1], side="right")
