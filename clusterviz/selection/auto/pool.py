"""The clusterings that `auto` tries on a sample, each scored by how much of it rests on density valleys."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from clusterviz.algorithms import fitting
from clusterviz.algorithms.basins import MOST_CLUSTERS, SCALES, first_copies, hierarchy
from clusterviz.algorithms.em import EM
from clusterviz.algorithms.search import Search
from clusterviz.kernels.lloyd import Solution, lloyd
from clusterviz.kernels.runtime import frozen
from clusterviz.kernels.tiles import cost_matrix
from clusterviz.scores import valleys
from clusterviz.scores.separation import BETWEEN_CENTERS, SOUGHT_OUT, Border, borders, support
from clusterviz.scores.terrain import Terrain

FEW = 8  # every k up to this is tried; a larger one only where something points to it
_LEADS = 3  # the values of k taken from each such pointer
_ROWS_PER_CLUSTER = 6  # fewer cannot show a valley
_LEAST_ELBOW = 0.4  # the change in the slope of log cost against log k
_RESTARTS = 3
_WIDEST_MIXTURE = 40  # columns; past this a mixture is slow and mostly repeats k-means
_MOST_COMPONENTS = 20
_EM_ITERATIONS, _EM_TOLERANCE = 40, 5e-4


@dataclass(frozen=True, eq=False)
class Trial:
    algorithm: str
    settings: dict[str, Any]
    labels: np.ndarray
    borders: list[Border]
    needed: float  # the evidence past which a border counts as a valley
    score: float

    @property
    def k(self) -> int:
        return self.settings["k"]

    @property
    def shares(self) -> np.ndarray:
        return np.bincount(self.labels) / len(self.labels)

    @property
    def in_valleys(self) -> list[Border]:
        return [border for border in self.borders if border.valley.evidence > self.needed]


@dataclass(frozen=True, eq=False)
class Pool:
    points: np.ndarray
    weights: np.ndarray | None
    seed: int
    solutions: dict[int, Solution] = field(default_factory=dict)  # of k-means, by k

    @cached_property
    def terrain(self) -> Terrain:
        return Terrain.of(self.points, self.seed)

    @cached_property
    def copies(self) -> np.ndarray:
        return first_copies(self.points)

    @cached_property
    def different(self) -> int:
        return len(np.unique(self.copies))

    def trials(self, k: int | None) -> list[Trial]:
        """With k clusters, or with every promising number."""
        merged = [trial for scale in SCALES for trial in self._merged(scale, k)]
        ks = [k] if k else self._promising(max(merged, key=lambda trial: trial.score).k)
        found = [self.kmeans(each, thorough=bool(k)) for each in ks]
        return [*found, *(trial for start in found for trial in self._mixtures(start)), *merged]

    def kmeans(self, k: int, thorough: bool = False) -> Trial:
        search = Search(frozen(self.points), self.weights)
        if k not in self.solutions:
            best = search.best if thorough or k > FEW else search.best_start
            self.solutions[k] = best(k, 3 * _RESTARTS if thorough else _RESTARTS, self.seed)
        return self._judged("kmeans", {}, self.solutions[k].labels)

    def refitted(self, trial: Trial) -> Trial:
        """The trial as the registry's own, more thorough, fit gives it."""
        labels = fitting.fit(trial.algorithm, self.points, trial.settings, self.seed).labels
        return self._judged(trial.algorithm, trial.settings, labels)

    def _judged(self, algorithm: str, settings: dict[str, Any], labels: np.ndarray) -> Trial:
        labels = np.unique(labels, return_inverse=True)[1]
        free_form = algorithm == "valleys"
        measure, needed = (valleys.valley, SOUGHT_OUT) if free_form else (valleys.straight, BETWEEN_CENTERS)
        found = borders(self.terrain, labels, measure)
        score = support(self.terrain, labels, found, needed)
        return Trial(algorithm, {"k": int(labels.max()) + 1, **settings}, labels, found, needed, score)

    def _merged(self, neighbors: int, k: int | None) -> list[Trial]:
        tree = hierarchy(self.terrain, self.copies, neighbors, k or 2)
        gains = np.cumsum([border.worth(SOUGHT_OUT) for border in tree.borders])
        ks = [k] if k else 2 + np.argsort(-gains, kind="stable")[:_LEADS]
        return [self._judged("valleys", {"neighbors": neighbors}, tree.cut(each)) for each in ks]

    def _mixtures(self, start: Trial) -> list[Trial]:
        (n, d), k = self.points.shape, start.k
        if d > _WIDEST_MIXTURE or k > _MOST_COMPONENTS:
            return []
        found = []
        for covariance, rows_needed in (("full", 2 * d * k), ("tied", 2 * d + k)):
            if n >= rows_needed:
                em = EM(self.points, covariance, self.weights)
                mixture = em.run(em.start(start.labels, k), _EM_ITERATIONS, _EM_TOLERANCE).mixture
                if len(np.unique(labels := mixture.assign(self.points))) == k:
                    found.append(self._judged("gmm", {"covariance": covariance}, labels))
        return found

    def _promising(self, by_valleys: int) -> list[int]:
        few = range(2, min(FEW, self.different) + 1)
        most = min(MOST_CLUSTERS, self.different // _ROWS_PER_CLUSTER)
        return sorted({*few, by_valleys, *self._elbows(most)})

    def _elbows(self, most: int) -> list[int]:
        """The larger k at which one cluster fewer costs much more than one more saves."""
        if most <= FEW + 1:
            return []
        search = Search(frozen(self.points), self.weights, max_iter=3)
        found, costs = search.run(search.start(most, np.random.default_rng(self.seed))), {}
        for k in range(most, FEW - 1, -1):
            costs[k] = found.cost
            found = search.run(_one_fewer(found))
        ks = np.arange(FEW, most + 1)
        logs = np.log(np.array([costs[k] for k in ks]) + np.finfo(float).tiny)
        bends = np.diff(logs, 2) * ks[1:-1]
        sharpest = np.argsort(-bends, kind="stable")[:_LEADS]
        return ks[1:-1][sharpest[bends[sharpest] > _LEAST_ELBOW]].tolist()


def _one_fewer(solution: Solution) -> np.ndarray:
    """The centres, with the two that are cheapest to merge (by Ward's criterion) replaced by their mean."""
    centers = solution.centers.copy()
    sizes = np.bincount(solution.labels, minlength=len(centers)) + 1e-9
    costs = cost_matrix(centers, centers) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)
    pair = list(divmod(int(costs.argmin()), len(centers)))
    centers[pair[0]] = np.average(centers[pair], axis=0, weights=sizes[pair])
    return np.delete(centers, pair[1], axis=0)
