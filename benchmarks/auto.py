"""How well `auto` finds known groups, how long it takes, and how often the verdict is right."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product

import numpy as np

import clusterviz as cv
from benchmarks import shapes
from benchmarks.measure import HEADER, measure, run_cases, show
from clusterviz.scores.agreement import adjusted_rand

SEEDS = range(100, 110)  # none of which was used to set a threshold
ONE_GROUP_SIZES = ((50, 1), (50, 5), (200, 2), (200, 50), (2_000, 3), (2_000, 10), (100_000, 2))
ONE_GROUP_METHODS = (("auto", {}), ("kmeans", {"k": 2}), ("gmm", {"k": 3}), ("hdbscan", {}))


def _tables(make: Callable[[np.random.Generator], shapes.Labelled]) -> Iterable[shapes.Labelled]:
    return (make(np.random.default_rng([len(make.__name__), seed])) for seed in SEEDS)


def _row(*cells: object) -> None:
    print("| " + " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)


def _agreement(points: np.ndarray, groups: np.ndarray, given_k: bool) -> float:
    labels = cv.cluster(points, k=int(groups.max()) + 1 if given_k else None).labels
    return adjusted_rand(labels[groups >= 0], groups[groups >= 0])


def quality() -> None:
    """Mean ARI for each kind of table: with nothing given, and with k given."""
    print("| Kind | Nothing given | k given |\n|---|---|---|")
    means = []
    for make in shapes.GROUPED:
        scores = [[_agreement(*table, given_k) for given_k in (False, True)] for table in _tables(make)]
        means.append(np.mean(scores, axis=0))
        _row(make.__name__, *means[-1])
    _row("all", *np.mean(means, axis=0))


def speed() -> None:
    print(f"\n{HEADER}")
    rng = np.random.default_rng(0)
    cv.cluster(rng.normal(size=(2_000, 3)))
    for (n, columns), spread in product(((200, 4), (10_000, 2), (10_000, 10), (1_000_000, 10)), (5, 0)):
        points = (
            rng.normal(size=(n, columns)) + spread * rng.normal(size=(6, columns))[rng.integers(6, size=n)]
        )
        found = measure(partial(cv.cluster, points), repeats=1)
        work = f"auto, {'blobs' if spread else 'one group'}, {n:,} × {columns}"
        show(work, [("clusterviz", found, f"{found.result.algorithm}, k = {found.result.k}")])


def _rates(name: str, runs: Iterable[cv.Run]) -> None:
    levels = Counter(cv.verdict(run).level for run in runs)
    _row(
        name,
        levels.total(),
        *(f"{levels[level] / levels.total():.0%}" for level in ("clear", "weak", "none")),
    )


def verdicts() -> None:
    """The number of runs, and the shares judged clear, weak and none."""
    print("\n| Tables | Runs | clear | weak | none |\n|---|---|---|---|---|")
    for name, draw in shapes.ONE_GROUP.items():
        tables = (draw(np.random.default_rng([SEEDS[0], *size]), *size) for size in ONE_GROUP_SIZES)
        _rates(
            name, (cv.cluster(table, key, **given) for table in tables for key, given in ONE_GROUP_METHODS)
        )
    for make in shapes.SEPARATED:
        _rates(make.__name__, (cv.cluster(points) for points, _ in _tables(make)))
    curved = (table for make in (shapes.rings, shapes.moons, shapes.spirals) for table in _tables(make))
    _rates("curves cut by k-means", (cv.cluster(points, "kmeans", k=y.max() + 1) for points, y in curved))


CASES: dict[str, Callable[[], None]] = {"quality": quality, "speed": speed, "verdicts": verdicts}


if __name__ == "__main__":
    run_cases(CASES, header="")
