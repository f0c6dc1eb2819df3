"""A small weighted stand-in for a big table, which keeps the far rows that an even sample would miss."""

from dataclasses import dataclass

import numpy as np

from clusterviz.algorithms.sampling import sample_rows
from clusterviz.kernels.assignment import assigned
from clusterviz.kernels.runtime import frozen, in_blocks
from clusterviz.kernels.seeding import spread_centers

_FAR_SHARE = 0.05  # of the coreset, kept for the rows farthest from a rough set of centres
_ROUGH_CENTERS = 8  # enough to tell the bulk of the rows from the outskirts
_ROUGH_ROWS = 2_000
_BLOCK = 32_768  # rows whose labels and costs stay in the cache


@dataclass(frozen=True, eq=False)
class Coreset:
    rows: np.ndarray  # in rising order
    points: np.ndarray
    weights: np.ndarray | None  # how many rows each stands for; None where these are all the rows

    @property
    def sample(self) -> np.ndarray | None:
        """The rows, as `Fit.sample` takes them."""
        return None if self.weights is None else self.rows


def coreset(points: np.ndarray, size: int, seed: int) -> Coreset:
    """At most `size` rows: the farthest ones, each for itself, and an even sample for the others."""
    n = len(points)
    if n <= size:
        return Coreset(np.arange(n), frozen(points), None)
    most_far = int(_FAR_SHARE * size)
    even = sample_rows(n, size - most_far, seed)
    far = _far_rows(points, points[even], most_far, np.random.default_rng(seed))
    even = np.setdiff1d(even, far, assume_unique=True)
    rows = np.concatenate([even, far])
    weights = np.repeat([(n - len(far)) / len(even), 1.0], [len(even), len(far)])
    order = rows.argsort()
    return Coreset(rows[order], frozen(points[rows[order]]), weights[order])


def _far_rows(points: np.ndarray, sample: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    rough = spread_centers(sample[:: 1 + len(sample) // _ROUGH_ROWS], _ROUGH_CENTERS, rng)
    usual = np.quantile(assigned(sample, rough).costs, 1 - most / len(points), method="lower")

    def beyond(start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        costs = assigned(points[start:stop], rough).costs
        rows = np.flatnonzero(costs > usual)
        return start + rows, costs[rows]

    rows, costs = map(np.concatenate, zip(*in_blocks(beyond, len(points), _BLOCK), strict=True))
    return rows[np.argsort(-costs, kind="stable")[:most]]
