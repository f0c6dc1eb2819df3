"""The search for the best centres: several starts of Lloyd's loop, then moves that no start would make."""

import math
import time
from dataclasses import dataclass

import numpy as np

from clusterviz import progress
from clusterviz.kernels.assignment import assigned
from clusterviz.kernels.lloyd import Solution, lloyd
from clusterviz.kernels.runtime import CORES, each
from clusterviz.kernels.seeding import random_centers, spread_centers
from clusterviz.kernels.tiles import cost_matrix

# A trial run ends once this share of the rows changes cluster: enough to rank it against the others.
_TRIAL_TOLERANCE = 0.002
_WORTH_A_THREAD = 400_000  # differences per pass; below it, threads mostly wait for the interpreter
_DEEPEST_BREATH = 5  # centres added and removed at once, as Fritzke recommends
_MOST_BREATHS = 40
_REAL_GAIN = 1e-4  # a smaller share of the cost is not worth another breath of the same depth
_RESTART_WORK = 1_000_000  # differences per pass, over all the starts
_FEWEST_RESTARTS, _MOST_RESTARTS = 4, 100


def affordable_restarts(points: np.ndarray, k: int) -> int:
    return min(_MOST_RESTARTS, max(_FEWEST_RESTARTS, _RESTART_WORK // (points.size * k)))


@dataclass(frozen=True, eq=False)
class Search:
    """Some weighted points, and the rules by which Lloyd's loop runs on them."""

    points: np.ndarray
    weights: np.ndarray | None = None
    metric: str = "euclidean"
    init: str = "kmeans++"
    max_iter: int = 300
    deadline: float = math.inf

    def best(self, k: int, restarts: int, seed: int) -> Solution:
        """The best of several starts, improved by breathing. One start is left as it ends."""
        found = self.best_start(k, restarts, seed)
        if restarts > 1 and k > 1 and found.stopped == "converged":
            return self.breathe(found, np.random.default_rng(seed))
        return found

    def best_start(self, k: int, restarts: int, seed: int) -> Solution:
        together = CORES if self.points.size * (k + 8) >= _WORTH_A_THREAD else 1
        found: list[Solution] = []
        for first in range(0, restarts, together):
            progress.report(first / restarts, "Trying starting centres")
            starts = range(first, min(first + together, restarts))
            found += each(lambda i: self.run(self.start(k, np.random.default_rng([seed, i]))), starts)
            found = [min(found, key=lambda solution: solution.cost)]
            if self.out_of_time:
                break
        return found[0]

    def start(self, k: int, rng: np.random.Generator, given: np.ndarray | None = None) -> np.ndarray:
        if self.init == "random" and given is None:
            return random_centers(self.points, k, rng, self.weights)
        return spread_centers(self.points, k, rng, self.weights, self.metric, given)

    def run(self, centers: np.ndarray, tolerance: float = _TRIAL_TOLERANCE) -> Solution:
        return lloyd(
            self.points,
            centers,
            weights=self.weights,
            metric=self.metric,
            max_iter=self.max_iter,
            tolerance=tolerance,
            deadline=self.deadline,
        )

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def breathe(self, best: Solution, rng: np.random.Generator) -> Solution:
        """Add centres where the cost is high, then remove those least missed (after Fritzke, 2020)."""
        k = len(best.centers)
        depth = min(_DEEPEST_BREATH, (k + 1) // 2, len(self.points) - k)
        for breath in range(_MOST_BREATHS):
            if depth < 1 or best.cost == 0 or self.out_of_time:
                break
            progress.report(breath / _MOST_BREATHS, "Moving centres to where they are needed")
            grown = self.run(self.start(k + depth, rng, best.centers))
            trial = self.run(self._without_least_useful(grown.centers, depth))
            depth -= trial.cost > best.cost * (1 - _REAL_GAIN)
            best = min(best, trial, key=lambda solution: solution.cost)
        return best

    def _without_least_useful(self, centers: np.ndarray, surplus: int) -> np.ndarray:
        rows = assigned(self.points, centers, self.metric)
        losses = rows.margins if rows.manhattan else rows.margins * (rows.margins + 2 * np.sqrt(rows.costs))
        use = np.bincount(
            rows.labels, losses if self.weights is None else losses * self.weights, len(centers)
        )
        apart = cost_matrix(centers, centers, self.metric)
        np.fill_diagonal(apart, np.inf)
        kept = np.ones(len(centers), bool)
        for _ in range(surplus):
            least = np.flatnonzero(kept)[use[kept].argmin()]
            kept[least] = False
            use[apart[least].argmin()] = np.inf  # its neighbour looked needless only beside it
        return centers[kept]
