"""clusterviz and its peers on the same table."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score

import clusterviz as cv
from benchmarks.measure import measure, show

GROUPS = 8
WARM_UP_ROWS = 3_000
Contenders = dict[str, Callable[[np.ndarray], Any]]


def blobs(n: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    groups = rng.integers(GROUPS, size=n)
    return rng.uniform(-10, 10, (GROUPS, columns))[groups] + rng.normal(size=(n, columns)), groups


def ours(algorithm: str, **settings: Any) -> Callable[[np.ndarray], cv.Run]:
    return partial(cv.cluster, algorithm=algorithm, scale="none", **settings)


def race(work: str, points: np.ndarray, contenders: Contenders, quality: Callable[[Any, Any], str]) -> None:
    """Time each contender warm. `quality` compares a result with that of the last one, the reference."""
    measured = {}
    for name, call in contenders.items():
        call(points[: min(WARM_UP_ROWS, len(points) // 10)])
        measured[name] = measure(partial(call, points))
    reference = measured[name].result
    rows = [(name, one, quality(one.result, reference)) for name, one in measured.items()]
    show(f"{work}, {len(points):,} × {points.shape[1]}", rows)


def labels_of(result: Any) -> np.ndarray:
    return result.labels if isinstance(result, cv.Run) else result


def agreement(result: Any, reference: np.ndarray) -> str:
    return f"ARI {adjusted_rand_score(reference, labels_of(result)):.4f}"
