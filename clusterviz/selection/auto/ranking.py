"""Which trial wins, and which others are worth a look."""

import numpy as np

from clusterviz.scores.agreement import adjusted_rand
from clusterviz.scores.criteria import davies_bouldin
from clusterviz.selection.auto.pool import Pool, Trial

SEGMENTS = range(3, 7)  # as many as an analyst can name and keep in mind
_SMALLEST_SEGMENT, _LARGEST_SEGMENT = 0.05, 0.6  # shares of the rows
_GIANT = 0.85  # beside a cluster with this share of the rows, the others must lie beyond real gaps
_PLAIN_TO_SEE = 3  # columns in which even a shallow valley shows on the chart
_DEEP, _GAP = 0.3, 0.05  # floors of valleys
_MOST_REFITS = 3
_PLAINNESS = {"kmeans": 0, "gmm": 1, "valleys": 2}  # a plainer method is quicker, and easier to explain
_SAME, _UNLIKE = 0.97, 0.9  # adjusted Rand indices
_RUNNERS_UP = 3


def winner(pool: Pool, trials: list[Trial]) -> Trial:
    """The trial with the most support, or a plainer one that says the same."""
    trials, refitted = list(trials), []
    while (best := _plainest(max(trials, key=_score), trials)).algorithm == "gmm" and best not in refitted:
        # The registry's fit tries more starts, and may settle on another mixture.
        trials.remove(best)
        if len(refitted) < _MOST_REFITS and (again := pool.refitted(best)).k == best.k:
            trials.append(again)
            refitted.append(again)
    return best


def is_natural(trial: Trial, columns: int) -> bool:
    """Whether these are groups that the data holds, which serve an analyst better than even segments."""
    if trial.score <= 0 or not trial.in_valleys:
        return False
    if trial.shares.max() > _GIANT:
        return _rests_on(trial, _GAP)
    return columns <= _PLAIN_TO_SEE or _rests_on(trial, _DEEP) or _could_be_segments(trial)


def segments(pool: Pool) -> Trial:
    """The most distinct of the balanced k-means segmentations; failing those, the least lopsided."""
    options = [pool.kmeans(k) for k in SEGMENTS if k <= pool.different] or [pool.kmeans(pool.different)]
    if balanced := [trial for trial in options if _could_be_segments(trial)]:
        return min(balanced, key=lambda trial: davies_bouldin(pool.points, trial.labels))
    return max(options, key=lambda trial: -(trial.shares @ np.log(trial.shares)) / np.log(trial.k))


def runners_up(best: Trial, trials: list[Trial]) -> list[Trial]:
    """The next best that differ from the winner and from each other."""
    kept = [best]
    for trial in sorted(trials, key=_score, reverse=True):
        if len(kept) > _RUNNERS_UP:
            break
        if trial.shares.max() <= _GIANT or trial.in_valleys or trial.algorithm == "kmeans":
            if all(adjusted_rand(trial.labels, other.labels) < _UNLIKE for other in kept):
                kept.append(_plainest(trial, trials))
    return kept[1:]


def _score(trial: Trial) -> float:
    return trial.score


def _plainest(trial: Trial, trials: list[Trial]) -> Trial:
    plainer = [
        other
        for other in trials
        if other.k == trial.k
        and _PLAINNESS[other.algorithm] < _PLAINNESS[trial.algorithm]
        and _say_the_same(trial, other)
    ]
    return min(plainer, key=lambda other: (_PLAINNESS[other.algorithm], -other.score), default=trial)


def _say_the_same(first: Trial, second: Trial) -> bool:
    """The index hardly notices a small cluster, so the smallest must be of a size too."""
    smallest = sorted((first.shares.min(), second.shares.min()))
    return smallest[1] < 2 * smallest[0] and adjusted_rand(first.labels, second.labels) >= _SAME


def _rests_on(trial: Trial, floor: float) -> bool:
    """Whether most of the clustering is backed by valleys this deep."""
    deep = sum(border.bits for border in trial.in_valleys if border.valley.floor <= floor)
    return deep > sum(border.bits for border in trial.borders) / 2


def _could_be_segments(trial: Trial) -> bool:
    shares = trial.shares
    return trial.k in SEGMENTS and shares.min() >= _SMALLEST_SEGMENT and shares.max() <= _LARGEST_SEGMENT
