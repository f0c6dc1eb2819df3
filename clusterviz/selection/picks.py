"""Reading a k off the curves of a sweep."""

import numpy as np
import pandas as pd

from clusterviz.phrases import listing

# Below this mean silhouette, clusters touch or overlap (Kaufman and Rousseeuw, 1990).
_SEPARATE = 0.5
# A split that sets aside fewer rows than this has found outliers, and no second group.
_FEW_SHARE, _FEW_ROWS = 0.02, 3
# The silhouette favours a coarse split wherever clusters themselves lie in groups. A higher k is taken if
# its silhouette comes near, and its WCSS bends sharply, both outright and beside the coarse split's bend.
_NEAR_SILHOUETTE, _SHARP_BEND, _NEAR_BEND = 0.72, 0.2, 0.25
_NAMES = {"elbow": "the elbow", "calinski_harabasz": "Calinski–Harabasz", "davies_bouldin": "Davies–Bouldin"}


def is_lopsided(sizes: np.ndarray) -> bool:
    """Whether one cluster holds all but a few stray rows."""
    n = sizes.sum()
    return bool(0 < n - sizes.max() < max(_FEW_SHARE * n, min(_FEW_ROWS, n / 10)))


def picks(scores: pd.DataFrame) -> dict[str, int]:
    """Each criterion's own k. One that is defined at no k is left out."""
    merits = {
        "elbow": _bends(scores["wcss"]),
        "silhouette": scores["silhouette"],
        "calinski_harabasz": scores["calinski_harabasz"],
        "davies_bouldin": -scores["davies_bouldin"],
    }
    return {name: int(merit.idxmax()) for name, merit in merits.items() if merit.notna().any()}


def recommend(scores: pd.DataFrame, lopsided: list[int]) -> tuple[int, str]:
    """One k, and the reason for it."""
    silhouettes = scores["silhouette"].dropna()
    if silhouettes.empty:
        k = int(scores.index[0])
        return k, f"k = {k}, as there was no split into two or more clusters to score."
    fair = (
        silhouettes if silhouettes.index.isin(lopsided).all() else silhouettes.drop(lopsided, errors="ignore")
    )
    k, why = _finest_good_split(fair, _bends(scores["wcss"]))
    if fair.max() < silhouettes.max():
        why += " among the splits that do more than set a few far rows aside"
    chosen = picks(scores)
    agreeing = [name for key, name in _NAMES.items() if chosen.get(key) == k]
    support = f", and is the pick of {listing(agreeing)}" if agreeing else ""
    return k, f"k = {k} {why}{support}.{_caution(fair[k], k in lopsided)}"


def _finest_good_split(silhouettes: pd.Series, bends: pd.Series) -> tuple[int, str]:
    coarse, highest = int(silhouettes.idxmax()), silhouettes.max()
    sharp = bends[silhouettes.index] >= np.fmax(_SHARP_BEND, _NEAR_BEND * bends[coarse])
    k = int(max([coarse, *silhouettes.index[sharp & (silhouettes >= _NEAR_SILHOUETTE * highest)]]))
    if k == coarse:
        return k, f"has the highest silhouette ({highest:.2f})"
    return k, (
        f"is where WCSS last bends sharply, with a silhouette ({silhouettes[k]:.2f}) "
        f"not far below the highest ({highest:.2f}, at k = {coarse})"
    )


def _caution(silhouette: float, lopsided: bool) -> str:
    if lopsided:
        return " Every split that was tried only sets a few far rows aside."
    if silhouette < _SEPARATE:
        return " The clusters touch, so they may be cuts through a continuum and not separate groups."
    return ""


def _bends(wcss: pd.Series) -> pd.Series:
    """The second difference of log WCSS, which ignores both the data's units and where the sweep ends."""
    logs = np.log(wcss.clip(lower=np.finfo(float).tiny))
    slopes = logs.diff() / wcss.index.to_series().diff()
    return slopes.shift(-1) - slopes
