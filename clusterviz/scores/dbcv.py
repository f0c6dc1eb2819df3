"""Density-based clustering validation (Moulavi et al. 2014), which does not favour round clusters.

Core distances are those to a near neighbour, as in HDBSCAN. The paper's all-points core distance
raises distances to the power of the number of columns, which overflows on wide tables.
"""

import numpy as np

from clusterviz.kernels.spanning import mutual_reachability
from clusterviz.kernels.tiles import cost_matrix

SAMPLE_ROWS = 3_000
_LEAST_PER_CLUSTER = 20  # so that a small cluster is still judged on its shape
_MIN_SAMPLES = 5


def dbcv(points: np.ndarray, labels: np.ndarray, seed: int = 0) -> float:
    """From -1 to 1: how much wider the gaps between clusters are than the widest gap inside each.

    Clusters count by their size; noise (-1) and lone rows count as 0. NaN with fewer than two clusters.
    Past `SAMPLE_ROWS` clustered rows, the score is that of a sample.
    """
    names, sizes = np.unique(labels[labels >= 0], return_counts=True)
    names, sizes = names[sizes > 1], sizes[sizes > 1]
    if len(names) < 2:
        return float("nan")
    clusters, weights = _sampled(labels, names, sizes, np.random.default_rng(seed))
    inner, cores, sparseness = zip(*(_interior(points[rows]) for rows in clusters), strict=True)
    separation = _separations(inner, cores)
    larger = np.maximum(separation, sparseness)
    validity = (separation - sparseness) / np.where(larger > 0, larger, 1)
    return float(np.average(validity, weights=weights) * sizes.sum() / len(labels))


def _sampled(
    labels: np.ndarray, names: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> tuple[list[np.ndarray], np.ndarray]:
    """Some rows of each cluster, and the clusters' sizes. Of very many, the largest stand for all."""
    share = SAMPLE_ROWS / sizes.sum()
    largest = np.argsort(-sizes, kind="stable")
    quotas = np.minimum(np.maximum(sizes * share, _LEAST_PER_CLUSTER), sizes).astype(int)[largest]
    largest = largest[np.cumsum(quotas) <= 2 * SAMPLE_ROWS]
    order = np.argsort(labels, kind="stable")
    starts = np.searchsorted(labels[order], names)
    picks = zip(starts[largest], sizes[largest], quotas, strict=False)
    return [
        order[start + np.sort(rng.choice(size, quota, replace=False))] for start, size, quota in picks
    ], sizes[largest]


def _interior(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The points that are not leaves of a cluster's spanning tree, their core distances, and the longest
    edge between them. A cluster too small to have such an edge is taken whole."""
    core, ends, lengths = mutual_reachability(points, min(_MIN_SAMPLES, len(points) // 2 + 1), "euclidean")
    inner = np.bincount(ends.ravel()) > 1
    if inner.sum() < 2:
        inner[:] = True
    return points[inner], core[inner], lengths[inner[ends].all(axis=1)].max()


def _separations(inner: tuple[np.ndarray, ...], cores: tuple[np.ndarray, ...]) -> np.ndarray:
    """Per cluster, the least mutual reachability distance from its interior to another's."""
    points, core = np.concatenate(inner), np.concatenate(cores)
    owner = np.repeat(np.arange(len(inner)), [len(part) for part in inner])
    least = np.empty(len(inner))
    for cluster, (own, own_core) in enumerate(zip(inner, cores, strict=True)):
        distances = np.sqrt(cost_matrix(own, points[owner != cluster]))
        least[cluster] = np.maximum(np.maximum(distances, own_core), core[owner != cluster, None]).min()
    return least
