"""What is usual in each group of rows, in the table's own units."""

import numpy as np
import pandas as pd

from clusterviz.prepare.categories import Categories, levels_of
from clusterviz.prepare.features import Encoder, Features
from clusterviz.prepare.numbers import as_dates, as_numbers, date_columns
from clusterviz.prepare.places import Places, in_degrees, on_unit_sphere
from clusterviz.prepare.topics import Topics
from clusterviz.tables import Table

TERMS_SHOWN = 5


def averages(table: Table, features: Features, labels: np.ndarray, k: int) -> pd.DataFrame:
    """A row per cluster: means, commonest levels, leading terms, and the middle of places on the globe."""
    parts = [
        _average(encoder, table.frame, features.matrix[:, span], labels, labels[features.rows], k)
        for encoder, span in features.preparation.spans()
    ]
    return pd.concat(parts, axis=1)[list(features.columns)].rename_axis("cluster")


def group_means(values: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Each cluster's column means, skipping missing values."""
    return pd.DataFrame(values, copy=False).groupby(labels).mean().reindex(range(k)).to_numpy()


def level_counts(values: pd.Series, labels: np.ndarray, k: int) -> tuple[np.ndarray, list[str]]:
    """How often each cluster (rows) holds each level (columns), and the levels."""
    codes, levels = levels_of(values)
    inside = labels >= 0
    pairs = np.bincount(labels[inside] * len(levels) + codes[inside], minlength=k * len(levels))
    return pairs.reshape(k, len(levels)), levels


def leading_terms(topics: Topics, features: np.ndarray, labels: np.ndarray, k: int) -> list[list[str]]:
    """The terms that weigh most in each cluster, beyond their weight in all rows."""
    lead = (group_means(features, labels, k) - (k > 1) * features.mean(axis=0)) @ topics.components
    return [[topics.terms[term] for term in np.argsort(-row)[:TERMS_SHOWN]] for row in lead]


def _average(
    encoder: Encoder,
    frame: pd.DataFrame,
    features: np.ndarray,
    by_row: np.ndarray,
    by_line: np.ndarray,
    k: int,
) -> pd.DataFrame:
    columns = list(encoder.columns)
    if isinstance(encoder, Categories):
        counts, levels = level_counts(frame[columns[0]], by_row, k)
        return pd.DataFrame({columns[0]: [levels[row.argmax()] for row in counts]})
    if isinstance(encoder, Topics) and encoder.terms:
        return pd.DataFrame(
            {columns[0]: [", ".join(t) for t in leading_terms(encoder, features, by_line, k)]}
        )
    values = as_numbers(frame, columns)
    if isinstance(encoder, Places):
        return pd.DataFrame(in_degrees(group_means(on_unit_sphere(values), by_row, k)), columns=columns)
    means = pd.DataFrame(group_means(values, by_row, k), columns=columns)
    for column in date_columns(frame[columns]):
        means[column] = as_dates(means[column].to_numpy())
    return means
