"""k-means, the sweep of k and the silhouette beside their peers, and related methods on a million rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import clusterviz as cv
from benchmarks.measure import measure, run_cases, show
from benchmarks.racing import Contenders, agreement, blobs, ours, race
from clusterviz.scores.criteria import wcss

K, STARTS, KS = 8, 10, range(1, 11)
MILLION = 1_000_000


def shaped(shape: str, n: int, columns: int = 10, k: int = K) -> np.ndarray:
    """Blobs that stand apart, that overlap, or of which one is 40 far rows; or one long-tailed cloud."""
    rng = np.random.default_rng(0)
    if shape == "long tails":
        return np.exp(0.5 * rng.normal(size=(n, columns)) + 0.5 * rng.normal(size=(n, 1)))
    centers = rng.uniform(-1, 1, (k, columns)) * (1.5 if shape == "overlapping" else 10)
    groups = rng.integers(k - (shape == "small far cluster"), size=n)
    points = centers[groups] + rng.normal(size=(n, columns))
    if shape == "small far cluster":
        points[rng.choice(n, 40)] += 1_000
    return points


def faiss_labels(points: np.ndarray, k: int) -> np.ndarray:
    import faiss

    single = points.astype(np.float32)
    model = faiss.Kmeans(points.shape[1], k, nredo=STARTS, seed=0)
    model.train(single)
    return model.assign(single)[1]


def kmeans(shape: str, n: int = MILLION, columns: int = 10, k: int = K) -> None:
    import sklearn.cluster
    import sklearnex.cluster

    points = shaped(shape, n, columns, k)
    contenders: Contenders = {
        "clusterviz": lambda points: ours("kmeans", k=k)(points).labels,
        "faiss": partial(faiss_labels, k=k),
        "scikit-learn-intelex": sklearnex.cluster.KMeans(k, n_init=STARTS, random_state=0).fit_predict,
        "scikit-learn": sklearn.cluster.KMeans(k, n_init=STARTS, random_state=0).fit_predict,
    }

    def tightness(labels: np.ndarray, reference: np.ndarray) -> str:
        return f"WCSS {wcss(points, labels) / wcss(points, reference) - 1:+.3%}"

    race(f"k-means, k = {k}, {shape}", points, contenders, tightness)


def choose_k(shape: str) -> None:
    from sklearn.cluster import KMeans

    def loop(points: np.ndarray) -> np.ndarray:
        return np.array([KMeans(k, n_init=STARTS, random_state=0).fit(points).inertia_ for k in KS])

    def worst(found: np.ndarray, reference: np.ndarray) -> str:
        return f"worst WCSS {(found / reference).max() - 1:+.3%}"

    contenders: Contenders = {
        "clusterviz": lambda points: cv.choose_k(points, KS, scale="none").scores["wcss"].to_numpy(),
        "scikit-learn": loop,
    }
    race(f"choose_k, k = 1…10, {shape}", shaped(shape, 200_000), contenders, worst)


def silhouette() -> None:
    from sklearn.metrics import silhouette_samples

    points, groups = blobs(30_000, 10)

    def scored(by: Callable[..., Any]) -> Callable[[np.ndarray], Any]:
        return lambda points: by(points, groups[: len(points)])

    contenders = {"clusterviz": scored(cv.silhouette), "scikit-learn": scored(silhouette_samples)}
    race("Silhouette", points, contenders, lambda found, exact: f"within {np.abs(found - exact).max():.0e}")


def million() -> None:
    """Default settings, on blobs that stand apart and on long tails, where convergence is slow."""
    points, groups = blobs(MILLION, 10)
    tails = shaped("long tails", MILLION)
    methods = {f"k-means, {metric}": ours("kmeans", k=K, metric=metric) for metric in ("manhattan", "cosine")}
    methods |= {key: ours(key, k=K) for key in ("minibatch", "medoids", "fuzzy", "gmm", "divisive")}
    for name, call in methods.items():
        call(points[:1_000])
        apart, slow = (measure(partial(call, table), repeats=0) for table in (points, tails))
        show(f"{name}, blobs, 1,000,000 × 10", [("clusterviz", apart, agreement(apart.result, groups))])
        show(f"{name}, long tails, 1,000,000 × 10", [("clusterviz", slow, "")])


CASES: dict[str, Callable[[], None]] = {
    "kmeans-apart": partial(kmeans, "apart"),
    "kmeans-overlapping": partial(kmeans, "overlapping"),
    "kmeans-far": partial(kmeans, "small far cluster"),
    "kmeans-tails": partial(kmeans, "long tails"),
    "kmeans-many": partial(kmeans, "apart", 100_000, 4, 100),
    "kmeans-wide": partial(kmeans, "overlapping", 50_000, 200, 20),
    "kmeans-small": partial(kmeans, "overlapping", 10_000),
    "choose-k-apart": partial(choose_k, "apart"),
    "choose-k-overlapping": partial(choose_k, "overlapping"),
    "silhouette": silhouette,
    "million": million,
}


if __name__ == "__main__":
    run_cases(CASES)
