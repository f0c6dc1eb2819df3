"""The algorithms by key. Each module holds one `ALGORITHM`, and is imported when first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line reads KEYS, and must not wait for numpy
    from clusterviz.algorithms.base import Algorithm

KEYS = (
    "kmeans",
    "minibatch",
    "medoids",
    "fuzzy",
    "gmm",
    "agglomerative",
    "divisive",
    "dbscan",
    "hdbscan",
    "optics",
    "meanshift",
    "spectral",
    "affinity",
    "valleys",
)


def get(key: str) -> "Algorithm":
    if key not in KEYS:
        raise KeyError(key)
    return import_module(f"clusterviz.algorithms.{key}").ALGORITHM
