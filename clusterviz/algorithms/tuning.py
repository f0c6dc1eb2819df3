"""Choosing settings from the data, and saying so."""

import numpy as np

from clusterviz.params import Settings
from clusterviz.phrases import listing, number

# Clusters that last while the scale grows by this factor are real; chance splits last less.
LASTING = 1.5
FLEETING = 1.1  # and those that last less than this are no clusters at all
SIZEABLE = 0.01  # the share of rows from which a cluster counts; smaller ones are crumbs
FEW_VALUES = 12  # so few different rows, most of them repeated, are each a cluster


def readable(value: float) -> float:
    """Three significant figures: what a note shows is then exactly what was used."""
    return float(f"{value:.3g}")


def left_out(settings: Settings, **used: float | str) -> Settings:
    """Those of the values used that were not given."""
    return {name: value for name, value in used.items() if settings[name] is None}


def chosen_notes(chosen: Settings) -> tuple[str, ...]:
    words = [
        f"{name} = {value if isinstance(value, str) else number(value)}" for name, value in chosen.items()
    ]
    return (f"Chosen from the data: {listing(words)}.",) if words else ()


def ladder(low: float, high: float, step: float) -> np.ndarray:
    """Scales from `low` until past `high`, each `step` times the last."""
    return low * step ** np.arange(2 + int(max(np.log(high) - np.log(low), 0) / np.log(step)))


def steadiest(scales: np.ndarray, clusters: np.ndarray, spacing: np.ndarray) -> slice:
    """The stretch of a ladder of scales whose number of clusters is most to be believed.

    That is the most clusters that last; failing that, the split that lasts longest; failing that, one
    cluster. The longest stretch alone would merge two near groups whenever a third lay far away.
    `spacing` holds k-distances: in many dimensions they hardly vary, and chance splits last still less.
    """
    low, high = np.quantile(spacing, [0.1, 0.9])
    lasting = high / low if high < LASTING * low else LASTING
    starts = np.flatnonzero(np.diff(clusters, prepend=-1))
    stops = np.append(starts[1:], len(scales))
    spans, counts = scales[stops - 1] / scales[starts], clusters[starts]
    splits = (counts > 1) & (spans >= FLEETING)
    best = np.lexsort((spans * splits, counts * (splits & (spans >= lasting))))[-1]
    return slice(starts[best], stops[best])
