"""Choosing the method and k: the clustering whose borders best follow valleys in the data's density."""

import numpy as np

from clusterviz.algorithms import registry
from clusterviz.algorithms.fitting import check_k, distinct_rows
from clusterviz.algorithms.survey import survey
from clusterviz.phrases import count
from clusterviz.selection.auto import ranking
from clusterviz.selection.auto.choice import Candidate, Choice
from clusterviz.selection.auto.pool import Pool, Trial

__all__ = ["Candidate", "Choice", "choose"]

_SHAPES = {
    "kmeans": "compact groups",
    "gmm": "groups of oval shape",
    "valleys": "groups of free shape",
}


def choose(points: np.ndarray, k: int | None, seed: int) -> Choice:
    """The method and settings that suit `points` best, with `k` clusters if that is given."""
    if k is not None:
        check_k(points, k)
    rows, weights = survey(points, seed)
    pool = Pool(points[rows], weights, seed)
    if k == 1 or pool.different < (k or 2):
        return _without_trials(k or distinct_rows(points, 2))
    trials = pool.trials(k)
    best = ranking.winner(pool, trials)
    others = ranking.runners_up
    if k is None and not ranking.is_natural(best, points.shape[1]):
        best, reason = ranking.segments(pool), None
    elif k is not None and not best.in_valleys:
        best, reason = pool.kmeans(k), None
    else:
        reason = _by_valleys(best, len(trials))
    reason = reason or (
        f"No method found groups with clear gaps between them, so k-means cut the rows into {best.k} segments"
    )
    judged = f" (judged on a sample of {len(rows):,} rows)" if len(rows) < len(points) else ""
    return Choice(_candidate(best), tuple(map(_candidate, others(best, trials))), f"{reason}{judged}.")


def _without_trials(k: int) -> Choice:
    why = "One cluster holds every row." if k == 1 else "Nearly all rows are copies of a few."
    best = Candidate("kmeans", {"k": k}, k, why)
    return Choice(best, (), f"There was nothing to choose between, so k-means made {count(k, 'cluster')}.")


def _by_valleys(best: Trial, tried: int) -> str:
    return (
        f"{registry.get(best.algorithm).title} found {best.k} {_SHAPES[best.algorithm]}, whose borders follow "
        f"the thin places in the data best of the {tried} clusterings tried"
    )


def _candidate(trial: Trial) -> Candidate:
    backed, borders = len(trial.in_valleys), len(trial.borders)
    if not backed:
        why = f"{trial.k} segments with no gap between them."
    elif backed == borders:
        why = f"{trial.k} {_SHAPES[trial.algorithm]}, all with thin places between them."
    else:
        why = f"{trial.k} {_SHAPES[trial.algorithm]}; {backed} of {borders} borders run through thin places."
    return Candidate(trial.algorithm, trial.settings, trial.k, why)
