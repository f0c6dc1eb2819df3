"""Scores that need only each cluster's mean. Rows labelled -1 take no part."""

import math

import numpy as np

from clusterviz.kernels.assignment import totals
from clusterviz.kernels.tiles import cost_matrix

_GLANCE = 4_096  # rows that are looked at first for a member of each cluster


def cluster_means(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """A row for each label from 0 to the highest; NaN for a label that no row has."""
    return _summary(points, labels)[0]


def wcss(points: np.ndarray, labels: np.ndarray) -> float:
    """The within-cluster sum of squares."""
    return _summary(points, labels)[2]


def calinski_harabasz(points: np.ndarray, labels: np.ndarray) -> float:
    """The variance between clusters over that within them. Higher is better; NaN for one cluster."""
    means, sizes, within = _summary(points, labels)
    means, sizes = means[sizes > 0], sizes[sizes > 0]
    k, n = len(sizes), sizes.sum()
    if not 1 < k < n:
        return math.nan
    offsets = means - means[0]
    between = float(sizes @ np.square(offsets - np.average(offsets, axis=0, weights=sizes)).sum(axis=1))
    return between * float(n - k) / (within * (k - 1)) if within else math.inf


def davies_bouldin(points: np.ndarray, labels: np.ndarray) -> float:
    """How much each cluster overlaps its closest rival, on average. Lower is better; NaN for one cluster."""
    means, sizes, _ = _summary(points, labels)
    used = sizes > 0
    if used.sum() < 2:
        return math.nan
    offsets = points - means[labels]
    radii = np.bincount(labels + 1, np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))[1:][used] / sizes[used]
    apart = np.sqrt(cost_matrix(means[used], means[used]))
    overlaps = np.divide(radii + radii[:, None], apart, out=np.zeros_like(apart), where=apart > 0)
    return float(overlaps.max(axis=1).mean())


def _summary(points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """Means, sizes and WCSS in one pass. Measuring from a member of each cluster keeps the digits."""
    anchors = points[_members(labels)]
    about = totals(points, labels, anchors)
    excess = np.square(about.offsets).sum(axis=1) / np.maximum(about.counts, 1)
    means = np.where(about.counts[:, None] > 0, about.means(anchors), np.nan)
    return means, about.counts, float(np.maximum(about.costs - excess, 0).sum())


def _members(labels: np.ndarray) -> np.ndarray:
    """A row of each cluster."""
    rows = np.full(labels.max(initial=-1) + 2, -1)  # the last entry takes the noise
    for step in (1 + len(labels) // _GLANCE, 1):
        rows[labels[::step]] = np.arange(0, len(labels), step)
        if (rows[:-1] >= 0).all():
            break
    return rows[:-1]
