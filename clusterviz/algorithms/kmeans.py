"""k-means: a search for the best centres on a coreset, then Lloyd's loop on every row."""

import math
import time
from dataclasses import replace

import numpy as np

from clusterviz import params
from clusterviz.algorithms.base import Algorithm, Fit
from clusterviz.algorithms.centers import Centers
from clusterviz.algorithms.coreset import coreset
from clusterviz.algorithms.search import Search
from clusterviz.kernels.lloyd import Solution
from clusterviz.params import Settings
from clusterviz.phrases import count

_SEARCH_ROWS = 16_000
_SEARCH_ROWS_PER_CLUSTER = 200
_RESTART_WORK = 5_000_000  # differences per pass, over all the starts
_FEWEST_RESTARTS, _MOST_RESTARTS = 4, 40
# On all rows the loop ends once this share changes cluster; the cost then falls by about its square.
_TOLERANCE = 0.001


def _fit(points: np.ndarray, settings: Settings, seed: int) -> Fit:
    k, metric = settings["k"], settings["metric"]
    deadline = time.monotonic() + (settings["max_seconds"] or math.inf)
    whole = Search(points, None, metric, settings["init"], settings["max_iter"], deadline)
    core = coreset(points, max(_SEARCH_ROWS, _SEARCH_ROWS_PER_CLUSTER * k), seed)
    restarts = settings["restarts"] or affordable_restarts(core.points, k)
    found = replace(whole, points=core.points, weights=core.weights).best(k, restarts, seed)
    solution = whole.run(found.centers, _TOLERANCE)
    chosen = {} if settings["restarts"] else {"restarts": restarts}
    notes = (_how_it_stopped(solution, settings),)
    return Fit(solution.labels, Centers.of(solution.centers, metric), chosen, notes, solution.centers)


def affordable_restarts(points: np.ndarray, k: int) -> int:
    return min(_MOST_RESTARTS, max(_FEWEST_RESTARTS, _RESTART_WORK // (points.size * k)))


def _how_it_stopped(solution: Solution, settings: Settings) -> str:
    return f"k-means stopped ({solution.stopped}) after {count(solution.iterations, 'iteration')}."


ALGORITHM = Algorithm(
    key="kmeans",
    title="k-means",
    how="Gives each row to the nearest of k centres, moves each centre to its rows' middle, and repeats.",
    good_at="Round groups of similar spread, cutting a continuum into even segments, and very big tables.",
    fails_at="Long, curved or nested shapes, and groups of very different spread. Far rows pull the centres.",
    params=(params.K, params.METRIC, params.INIT, params.RESTARTS, params.MAX_ITER, params.MAX_SECONDS),
    fit=_fit,
)
