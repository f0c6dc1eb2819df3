"""Transactions become one row per customer, or per anything else that repeats."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterviz import limits
from clusterviz.errors import InputError
from clusterviz.prepare.categories import cell_text
from clusterviz.tables import Table, free_name

# Fewer values than this make a category to describe clusters by, not things to cluster.
FEWEST_GROUPS = 20

_AMOUNTS = ("sales|revenue|amount|spen[dt]|turnover", "total|value", "price|cost", "quantity|qty|units")
_WHO = re.compile("customer|client|user|member|account|buyer|patient", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Table):
    suggested: tuple[str, ...] = ()  # how often, how lately and how much: the usual grounds for segments


def repeating_columns(table: Table) -> list[str]:
    """The columns that rows could be summed up by, those that name people first."""
    head = table.frame.head(50_000)
    keys = [column for column, role in table.roles.items() if role in ("id", "category", "text")]
    repeating = [
        column for column in keys if FEWEST_GROUPS <= head[column].nunique() <= head[column].count() * 0.7
    ]
    return sorted(repeating, key=lambda column: (not names_people(column), table.roles[column] != "id"))


def names_people(column: str) -> bool:
    return bool(_WHO.search(column))


def summarise(table: Table, key: str) -> Summary:
    """A row per value of `key`: the count, each number's sum and mean, each date's recency."""
    frame = table.frame[table.frame[key].notna()]
    if frame[key].nunique() < 2:
        raise InputError(f"“{key}” has fewer than two different values. Sum up by another column.")
    numbers, dates, categories = (
        [column for column, its_role in table.roles.items() if its_role == role and column != key]
        for role in ("number", "date", "category")
    )
    notes = [*table.notes, f"Summed up {len(frame):,} rows as one row per {key}."]
    if len(frame) < len(table.frame):
        notes.append(f"{len(table.frame) - len(frame):,} rows with no {key} are in no summary.")
    items = [c for c, role in table.roles.items() if role in ("category", "id", "text") and c != key]
    if not numbers and items:
        summary, kind = _baskets(frame, key, max(items, key=lambda c: frame[c].nunique())), "baskets"
        roles, suggested = dict.fromkeys(summary.columns, "number"), []
    else:
        summary, kind = _habits(frame, key, numbers, dates), "frame"
        roles, suggested = dict.fromkeys(summary.columns, "number"), _suggested(frame, numbers, dates)
        for column in categories:
            summary[f"Usual {column}"], roles[f"Usual {column}"] = (
                _most_common(frame, key, column),
                "category",
            )
    name = free_name(key, list(summary.columns))
    summary = summary.rename_axis(name).reset_index()
    roles = {name: "id", **roles}
    return Summary(
        summary,
        roles,
        tuple(notes),
        table.name,
        kind,
        table.asked,
        path=table.path,
        suggested=tuple(suggested),
    )


def _habits(frame: pd.DataFrame, key: str, numbers: list[str], dates: list[str]) -> pd.DataFrame:
    groups = frame.groupby(key, sort=False, observed=True)
    parts = {"Number of rows": groups.size()}
    for column in dates:
        parts[f"Days since last {column}"] = (frame[column].max() - groups[column].max()) / pd.Timedelta(
            days=1
        )
    for column in numbers:
        parts[f"Total {column}"], parts[f"Mean {column}"] = (
            groups[column].sum(min_count=1),
            groups[column].mean(),
        )
    return pd.DataFrame(parts)


def _suggested(frame: pd.DataFrame, numbers: list[str], dates: list[str]) -> list[str]:
    named = [column for words in _AMOUNTS for column in numbers if re.search(words, column, re.IGNORECASE)]
    if not named:
        return [f"Mean {column}" for column in numbers if frame[column].count() >= len(frame) / 2]
    recency = [f"Days since last {column}" for column in dates[:1]]
    return ["Number of rows", *recency, f"Total {named[0]}", f"Mean {named[0]}"]


def _most_common(frame: pd.DataFrame, key: str, column: str) -> pd.Series:
    pairs = frame[[key, column]].value_counts().index.to_frame(index=False)
    return pairs.drop_duplicates(key).set_index(key)[column]


def _baskets(frame: pd.DataFrame, key: str, item: str) -> pd.DataFrame:
    (rows, keys), (columns, items) = pd.factorize(frame[key]), pd.factorize(frame[item])
    limits.CELLS.check(len(keys) * len(items), "The baskets would take", "Sum up fewer rows.")
    held = np.zeros((len(keys), len(items)), np.int8)
    held[rows[columns >= 0], columns[columns >= 0]] = 1
    return pd.DataFrame(held, index=keys, columns=[cell_text(name) for name in items])
