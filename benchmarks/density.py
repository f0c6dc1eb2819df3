"""DBSCAN, HDBSCAN, Ward and mean shift beside their peers, and every such method on a million rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import clusterviz as cv
from benchmarks.measure import measure, run_cases, show
from benchmarks.racing import GROUPS, WARM_UP_ROWS, Contenders, agreement, blobs, labels_of, ours, race


def shaped(shape: str, n: int, columns: int) -> np.ndarray:
    """Blobs, one shapeless cloud, or thin rings in 5% of noise."""
    rng = np.random.default_rng(1)
    if shape != "rings":
        return blobs(n, columns)[0] if shape == "blobs" else rng.normal(size=(n, columns))
    points = rng.normal(0, 0.3, (n, columns))
    angles, radii = rng.uniform(0, 2 * np.pi, n), rng.choice([3, 7, 11], n)
    points[:, :2] += radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.where(rng.random((n, 1)) < 0.05, rng.uniform(-12, 12, (n, columns)), points)


def same_noise(result: Any, reference: np.ndarray) -> str:
    differ = np.count_nonzero((labels_of(result) < 0) != (reference < 0))
    return f"{agreement(result, reference)}; noise differs in {differ} rows"


def same_heights(result: Any, reference: np.ndarray) -> str:
    heights = (result.tree if isinstance(result, cv.Run) else result)[:, 2]
    return f"heights within {np.abs(heights / reference[:, 2] - 1).max():.0e}"


def dbscan(n: int, columns: int, radii: dict[str, float]) -> None:
    from dbscan import DBSCAN as GridDBSCAN
    from sklearn.cluster import DBSCAN

    for shape, eps in radii.items():
        contenders: Contenders = {
            "clusterviz": ours("dbscan", eps=eps, min_samples=10),
            "dbscan": lambda points, eps=eps: GridDBSCAN(points, eps, 10)[0],
            "scikit-learn": DBSCAN(eps, min_samples=10, n_jobs=-1).fit_predict,
        }
        race(f"DBSCAN, {shape}", shaped(shape, n, columns), contenders, same_noise)


def hdbscan() -> None:
    import fast_hdbscan
    from sklearn.cluster import HDBSCAN

    contenders: Contenders = {
        "clusterviz": ours("hdbscan", min_cluster_size=50, min_samples=10),
        # Its min_samples leaves out the point itself.
        "fast_hdbscan": fast_hdbscan.HDBSCAN(min_cluster_size=50, min_samples=9).fit_predict,
        "scikit-learn": HDBSCAN(50, 10, copy=True).fit_predict,
    }
    for shape in ("blobs", "rings"):
        race(f"HDBSCAN, {shape}", shaped(shape, 50_000, 4), contenders, agreement)


def ward(n: int, columns: int) -> None:
    from fastcluster import linkage_vector

    contenders: Contenders = {
        "clusterviz": ours("agglomerative", k=GROUPS, linkage="ward"),
        "fastcluster": partial(linkage_vector, method="ward"),
    }
    for shape in ("blobs", "cloud", "rings"):
        race(f"Ward, {shape}", shaped(shape, n, columns), contenders, same_heights)


def meanshift() -> None:
    from sklearn.cluster import MeanShift

    contenders: Contenders = {
        "clusterviz": ours("meanshift", bandwidth=2.0),
        "scikit-learn": MeanShift(bandwidth=2.0).fit_predict,
    }
    for shape in ("blobs", "rings"):
        race(f"Mean shift, {shape}", shaped(shape, 5_000, 2), contenders, agreement)


def million() -> None:
    """Default settings. No peer finishes these, so quality is agreement with the planted groups."""
    points, groups = blobs(1_000_000, 10)
    methods = {key: ours(key) for key in ("dbscan", "hdbscan", "optics", "meanshift", "affinity")}
    methods["spectral"] = ours("spectral", k=GROUPS)
    for linkage in ("ward", "single", "complete", "average", "centroid"):
        methods[f"{linkage} linkage"] = ours("agglomerative", k=GROUPS, linkage=linkage)
    for name, call in methods.items():
        call(points[:WARM_UP_ROWS])
        measured = measure(partial(call, points), repeats=0)
        show(
            f"{name}, 1,000,000 × 10, sampled", [("clusterviz", measured, agreement(measured.result, groups))]
        )


CASES: dict[str, Callable[[], None]] = {
    "dbscan-2": partial(dbscan, 200_000, 2, {"blobs": 0.3, "cloud": 0.02, "rings": 0.1}),
    "dbscan-8": partial(dbscan, 50_000, 8, {"blobs": 2.0, "cloud": 1.2, "rings": 0.8}),
    "hdbscan": hdbscan,
    "ward-2": partial(ward, 50_000, 2),
    "ward-10": partial(ward, 30_000, 10),
    "meanshift": meanshift,
    "million": million,
}


if __name__ == "__main__":
    run_cases(CASES)
