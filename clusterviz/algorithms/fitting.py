"""What is the same for every algorithm: defaults, the check on k, and numbering by size."""

from dataclasses import replace

import numpy as np

from clusterviz.algorithms import registry
from clusterviz.algorithms.base import Fit
from clusterviz.errors import InputError
from clusterviz.params import Settings
from clusterviz.phrases import count


def fit(key: str, points: np.ndarray, settings: Settings, seed: int = 0) -> Fit:
    """Run a method on finite float64 points. A method that takes k must be given k, or a height."""
    algorithm = registry.get(key)
    full = {param.name: settings.get(param.name, param.default) for param in algorithm.params}
    if full.get("k") is not None:
        check_k(points, full["k"])
    return _numbered_by_size(algorithm.fit(points, full, seed))


def distinct_rows(points: np.ndarray, enough: int) -> int:
    """How many different rows there are; the count stops at `enough`."""
    seen: set[bytes] = set()
    start, step = 0, 2 * enough
    while start < len(points) and len(seen) < enough:
        seen.update(map(bytes, points[start : start + step] + 0.0))  # adding 0 turns -0.0 into 0.0
        start, step = start + step, min(2 * step, 100_000)
    return min(len(seen), enough)


def check_k(points: np.ndarray, k: int) -> None:
    if (different := distinct_rows(points, k)) < k:
        raise InputError(
            f"k is {k}, but the chosen columns hold only {count(different, 'different row')}. "
            "Lower k, or add a column."
        )


def _numbered_by_size(result: Fit) -> Fit:
    """Clusters count from 0 by falling size, ties by their first row. Empty ones are dropped."""
    labels = result.labels
    known = max((len(part) for part in (result.centers,) if part is not None), default=0)
    sizes = np.bincount(labels + 1, minlength=known + 1)[1:]
    first = np.zeros(len(sizes) + 1, np.int64)
    if len(np.unique(sizes)) < len(sizes):
        first[labels[::-1]] = np.arange(len(labels))[::-1]
    order = np.lexsort((first[:-1], -sizes))[: np.count_nonzero(sizes)]
    new = np.full(len(sizes) + 1, -1)  # the last entry keeps noise at -1
    new[order] = np.arange(len(order))
    return replace(
        result,
        labels=new[labels],
        labeller=result.labeller.renumbered(new[:-1]),
        centers=None if result.centers is None else result.centers[order],
        memberships=None if result.memberships is None else result.memberships[:, order],
    )
