"""Choosing the method and k."""

from dataclasses import dataclass

import numpy as np

from clusterviz.algorithms.fitting import check_k, distinct_rows
from clusterviz.algorithms.sampling import sample_rows
from clusterviz.params import Settings


@dataclass(frozen=True)
class Candidate:
    """A registry algorithm with ordinary settings, and what speaks for it."""

    algorithm: str
    settings: Settings
    k: int
    why: str


@dataclass(frozen=True)
class Choice:
    best: Candidate
    runners_up: tuple[Candidate, ...]
    reason: str


def choose(points: np.ndarray, k: int | None, seed: int) -> Choice:
    """The method and settings that suit `points` best, with `k` clusters if that is given."""
    if k is None:
        k = _best_k(points[sample_rows(len(points), 2_000, seed)], seed)
    check_k(points, k)
    others = (
        Candidate(key, {"k": k}, k, "Another method at the same k.") for key in ("gmm", "agglomerative")
    )
    best = Candidate("kmeans", {"k": k}, k, "Compact groups.")
    return Choice(best, tuple(others), f"k-means with k = {k} gives compact groups.")


def _best_k(points: np.ndarray, seed: int) -> int:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    different = distinct_rows(points, 9)
    if different < 3:
        return different
    return max(
        range(2, different),
        key=lambda k: silhouette_score(points, KMeans(k, random_state=seed).fit_predict(points)),
    )
