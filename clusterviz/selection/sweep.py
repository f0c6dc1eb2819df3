"""Choosing k: one method run at each k, scored, with a recommendation."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd

from clusterviz import limits, params, progress
from clusterviz.algorithms import gmm, registry, trees
from clusterviz.algorithms.fitting import distinct_rows, fit, size_ranks
from clusterviz.algorithms.sampling import sample_rows
from clusterviz.errors import InputError
from clusterviz.params import Settings
from clusterviz.phrases import count, listing
from clusterviz.scores.criteria import scatter
from clusterviz.scores.silhouette import sampled_silhouette
from clusterviz.selection import gap, picks

T = TypeVar("T")

_ON_ALL_ROWS = ("kmeans", "minibatch")  # the others are too slow to run at every k on a big table
_SWEEP_ROWS = 5_000
_SILHOUETTE_ROWS = 3_000
_LABEL_ROWS = 20_000
_SLOW_CRITERIA_ROWS, _SLOW_CRITERIA_CELLS, _FEWEST_ROWS = 2_000, 200_000, 200  # for the gap and BIC
_BIC_STARTS = 3
# For `pick_k`: the silhouettes' work is the square of the rows times the columns.
_QUICK_ROWS, _QUICK_WORK, _QUICK_CELLS, _QUICK_COLUMNS, _QUICK_STARTS = 1_500, 50_000_000, 5_000_000, 128, 3
_TINY_CELLS = 1_500  # so small a table gets the full search, and so the same k as the sweep
USUAL_KS = range(1, 11)


@dataclass(frozen=True, eq=False)
class Sweep:
    """The scores at each k. `gap` and `bic` are computed when first asked for."""

    best: int
    reason: str
    picks: Mapping[str, int]  # elbow, silhouette, calinski_harabasz and davies_bouldin, where defined
    scores: pd.DataFrame  # indexed by k
    labels: pd.DataFrame  # indexed by row position, for a sample of the rows; a column per k
    notes: tuple[str, ...]
    sample: np.ndarray = field(repr=False)  # the points that the gap and BIC are taken on
    covariance: str | None = None
    seed: int = 0

    @property
    def gap(self) -> pd.Series:
        """The gap statistic of k-means. Higher is better."""
        return self._gap["gap"]

    @property
    def gap_error(self) -> pd.Series:
        return self._gap["error"]

    @property
    def gap_pick(self) -> int:
        return gap.gap_pick(self.gap, self.gap_error)

    @cached_property
    def bic(self) -> pd.Series:
        """The BIC of a Gaussian mixture, with the best kind of covariance at each k. Lower is better."""

        def at(k: int) -> float:
            return gmm.estimate(self.sample, k, self.covariance, self.seed, _BIC_STARTS).bic

        found = _at_each(self._sample_ks, at, "Fitting mixtures for BIC")[0]
        return pd.Series(found, name="bic", dtype=float).reindex(self.scores.index)

    @property
    def bic_pick(self) -> int:
        return int(self.bic.fillna(math.inf).idxmin())

    @cached_property
    def _gap(self) -> pd.DataFrame:
        return gap.gap_statistic(self.sample, self._sample_ks, self.seed).reindex(self.scores.index)

    @property
    def _sample_ks(self) -> list[int]:
        different = distinct_rows(self.sample, int(self.scores.index[-1]))
        return [k for k in self.scores.index if k <= different]


@dataclass(frozen=True, eq=False)
class _Outcome:
    """What is kept of the clustering at one k."""

    scores: dict[str, float]
    lopsided: bool
    sampled: bool
    labels: np.ndarray


def sweep(
    points: np.ndarray,
    ks: Iterable[int] = USUAL_KS,
    *,
    algorithm: str = "kmeans",
    settings: Settings | None = None,
    seed: int = 0,
) -> Sweep:
    """Run a method that takes k at each of `ks`. Any k or height among `settings` is ignored."""
    _check_takes_k(algorithm)
    settings = {name: value for name, value in (settings or {}).items() if name not in ("k", "height")}
    n = len(points)
    rows = sample_rows(n, n if algorithm in _ON_ALL_ROWS else _SWEEP_ROWS, seed)
    fitted = points if len(rows) == n else points[rows]
    usable, notes = _usable(ks, fitted)
    shown, label = sample_rows(len(rows), _LABEL_ROWS, seed), _labelling(algorithm, fitted, settings, seed)
    metric = settings.get("metric") or "euclidean"
    outcomes, failures = _at_each(
        usable, lambda k: _score(fitted, label(k), shown, metric, seed), "Trying each k"
    )
    if not outcomes:
        raise next(iter(failures.values()))
    scores = _table(outcomes)
    scores["wcss"] *= n / len(rows)
    sample = points[sample_rows(n, _affordable(_SLOW_CRITERIA_ROWS, _SLOW_CRITERIA_CELLS, points), seed)]
    notes += [f"k = {k} was left out. {failure}" for k, failure in failures.items()]
    notes += _sampling_notes(n, len(rows), any(outcome.sampled for outcome in outcomes.values()), len(sample))
    labels = pd.DataFrame({k: outcome.labels for k, outcome in outcomes.items()}, rows[shown])
    best, reason = _recommend(outcomes)
    return Sweep(
        best,
        reason,
        picks.picks(scores),
        scores,
        labels,
        tuple(notes),
        sample,
        settings.get("covariance"),
        seed,
    )


def pick_k(points: np.ndarray, seed: int = 0) -> tuple[int, str]:
    """A k for any table in a moment, from a light k-means sweep of a sample, and a note that says so."""
    most = min(_QUICK_ROWS, math.isqrt(_QUICK_WORK // min(points.shape[1], _QUICK_COLUMNS)))
    rows = sample_rows(len(points), _affordable(most, _QUICK_CELLS, points), seed)
    sample = _narrowed(points[rows], seed)
    label = _labelling(
        "kmeans", sample, {} if points.size <= _TINY_CELLS else {"restarts": _QUICK_STARTS}, seed
    )
    ks = USUAL_KS[: distinct_rows(sample, len(USUAL_KS))]
    outcomes = _at_each(ks, lambda k: _score(sample, label(k), rows[:0], "euclidean", seed), "Choosing k")[0]
    best, reason = _recommend(outcomes)
    source = "the data" if len(rows) == len(points) else f"a sample of {len(rows):,} rows"
    return best, f"k was chosen from {source}: {reason}"


def _check_takes_k(algorithm: str) -> None:
    if algorithm not in registry.KEYS or params.K not in registry.get(algorithm).params:
        able = [key for key in registry.KEYS if params.K in registry.get(key).params]
        raise InputError(
            f"{algorithm} is not a method that takes k. Choose {listing(able, most=20, last='or')}."
        )


def _usable(ks: Iterable[int], points: np.ndarray) -> tuple[list[int], list[str]]:
    """The different ks in rising order, less those that the rows cannot fill, and a note on those."""
    if isinstance(ks, str) or not isinstance(ks, Iterable):
        raise InputError("ks must list the numbers of clusters to try, such as range(1, 11).")
    wanted = sorted({params.K.check(k) for k in islice(ks, limits.K.value + 1)})
    if not wanted:
        raise InputError("ks is empty. List the numbers of clusters to try, such as range(1, 11).")
    different = distinct_rows(points, wanted[-1])
    holding = f"the rows swept hold only {count(different, 'different row')}"
    if different < wanted[0]:
        raise InputError(f"The lowest k is {wanted[0]}, but {holding}. Lower k, or add a column.")
    notes = [f"k above {different} was left out, as {holding}."] if different < wanted[-1] else []
    return [k for k in wanted if k <= different], notes


def _labelling(
    algorithm: str, points: np.ndarray, settings: Settings, seed: int
) -> Callable[[int], np.ndarray]:
    """k → labels. A method that gives a tree over all the points is run only once."""
    tree = None

    def label(k: int) -> np.ndarray:
        nonlocal tree
        if tree is not None:
            labels = trees.cut(tree, k)
            return size_ranks(labels)[labels]
        result = fit(algorithm, points, {**settings, "k": k}, seed)
        tree = result.tree if result.sample is None else None
        return result.labels

    return label


def _at_each(
    ks: Sequence[int], work: Callable[[int], T], doing: str
) -> tuple[dict[int, T], dict[int, InputError]]:
    """The result at each k where there is one, and the failure at the others."""
    results, failures = {}, {}
    for done, k in enumerate(ks):
        progress.report(done / len(ks), doing)
        try:
            with progress.listening(None):
                results[k] = work(k)
        except InputError as error:
            failures[k] = error
        except (ArithmeticError, ValueError, RuntimeError, MemoryError) as error:
            failures[k] = InputError(f"The method failed on this data ({error}). Try another method.")
    return results, failures


def _score(points: np.ndarray, labels: np.ndarray, shown: np.ndarray, metric: str, seed: int) -> _Outcome:
    about = scatter(points, labels)
    silhouettes = sampled_silhouette(points, labels, metric, size=_SILHOUETTE_ROWS, seed=seed)
    scores = {
        "wcss": about.wcss,
        "silhouette": silhouettes.mean,
        "calinski_harabasz": about.calinski_harabasz,
        "davies_bouldin": about.davies_bouldin,
    }
    return _Outcome(scores, picks.is_lopsided(about.sizes), silhouettes.sampled, labels[shown])


def _table(outcomes: Mapping[int, _Outcome]) -> pd.DataFrame:
    return pd.DataFrame([outcome.scores for outcome in outcomes.values()], pd.Index(outcomes, name="k"))


def _recommend(outcomes: Mapping[int, _Outcome]) -> tuple[int, str]:
    return picks.recommend(_table(outcomes), [k for k, outcome in outcomes.items() if outcome.lopsided])


def _affordable(rows: int, cells: int, points: np.ndarray) -> int:
    return min(rows, max(cells // points.shape[1], _FEWEST_ROWS))


def _narrowed(points: np.ndarray, seed: int) -> np.ndarray:
    """A wide table's columns added up in random bundles with random signs. Distances change little."""
    d = points.shape[1]
    if d <= _QUICK_COLUMNS:
        return points
    rng = np.random.default_rng(seed)
    signed = (points - points[0]).take(rng.permutation(d), axis=1) * rng.choice([-1.0, 1.0], d)
    return np.add.reduceat(signed, np.arange(_QUICK_COLUMNS) * d // _QUICK_COLUMNS, axis=1)


def _sampling_notes(n: int, fitted: int, silhouettes_sampled: bool, slow: int) -> list[str]:
    notes = []
    if fitted < n:
        notes.append(f"Each k was tried on a sample of {fitted:,} of {n:,} rows, and its WCSS scaled up.")
    if silhouettes_sampled:
        notes.append("Silhouettes come from a sample of the rows, drawn from every cluster however small.")
    if slow < n:
        notes.append(f"The gap statistic and BIC come from a sample of {slow:,} rows.")
    return notes
