"""Texts and baskets are both bags of things. Rare things are weighted up, and the bags reduced to topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clusterviz.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

TEXT_TOPICS = 100
# A basket holds a handful of items, so more topics than this each follow a single item.
BASKET_TOPICS = 20
MOST_TERMS = 10_000
# Terms and topics settle long before this many rows; the rest are only projected.
FITTED_ROWS = 30_000
_WORD = r"(?u)\b[^\W\d_]{2,}\b"


@dataclass(frozen=True, eq=False)
class Topics:
    """TF-IDF, then SVD, then rows of length `weight`. With no `terms`, the columns are a basket's items."""

    columns: tuple[str, ...]
    terms: tuple[str, ...]
    idf: np.ndarray
    components: np.ndarray
    weight: float

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.columns[0] if self.terms else "items",) * len(self.components)

    @property
    def names(self) -> tuple[str, ...]:
        things = np.array(self.terms or self.columns, object)
        return tuple(", ".join(things[np.argsort(-topic)[:3]]) for topic in self.components)

    def counts(self, frame: pd.DataFrame) -> "csr_matrix":
        """How often each row holds each term or item."""
        if not self.terms:
            return _item_counts(frame, self.columns)
        from sklearn.feature_extraction.text import CountVectorizer

        return CountVectorizer(vocabulary=self.terms, token_pattern=_WORD).transform(
            _texts(frame, self.columns[0])
        )

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        return self.project(self.counts(frame))

    def project(self, counts: "csr_matrix") -> np.ndarray:
        from sklearn.preprocessing import normalize

        return self.weight * normalize(_weighted(counts, self.idf) @ self.components.T)


def fit_text(frame: pd.DataFrame, column: str, weight: float) -> tuple[Topics, np.ndarray, str]:
    from sklearn.feature_extraction.text import CountVectorizer

    fitted = frame.iloc[:: -(-len(frame) // FITTED_ROWS)]
    words = CountVectorizer(stop_words="english", token_pattern=_WORD, min_df=2, max_features=MOST_TERMS)
    try:
        counts = words.fit_transform(_texts(fitted, column))
    except ValueError:
        raise InputError(
            f"No two rows of “{column}” share a word, as with IDs, so it cannot group them. Leave it out."
        ) from None
    encoder = _fit_topics((column,), tuple(words.get_feature_names_out()), counts, TEXT_TOPICS, weight)
    sampled = len(fitted) < len(frame)
    note = f"Read {column} as text: {len(encoder.terms):,} words, reduced to {len(encoder.components)} topics"
    note += f" found in a sample of {len(fitted):,} rows." if sampled else "."
    return encoder, encoder.encode(frame) if sampled else encoder.project(counts), note


def fit_baskets(frame: pd.DataFrame, items: Sequence[str]) -> tuple[Topics, np.ndarray, str]:
    counts = _item_counts(frame, items)
    encoder = _fit_topics(tuple(items), (), counts, BASKET_TOPICS, 1.0)
    note = (
        f"Read the rows as baskets of {len(items):,} items, compared by what they hold and not by their size."
    )
    return encoder, encoder.project(counts), note


def _fit_topics(
    columns: tuple[str, ...], terms: tuple[str, ...], counts: "csr_matrix", topics: int, weight: float
) -> Topics:
    from sklearn.utils.extmath import randomized_svd

    idf = np.log((1 + counts.shape[0]) / (1 + counts.getnnz(axis=0))) + 1
    _, _, components = randomized_svd(_weighted(counts, idf), min(topics, *counts.shape), random_state=0)
    return Topics(columns, terms, idf, components.round(5), weight)  # rounding keeps a model file small


def _weighted(counts: "csr_matrix", idf: np.ndarray) -> "csr_matrix":
    from sklearn.preprocessing import normalize

    weighted = counts.astype(np.float64)
    weighted.data = (1 + np.log(weighted.data)) * idf[weighted.indices]
    return normalize(weighted, copy=False)


def _texts(frame: pd.DataFrame, column: str) -> pd.Series:
    return frame[column].astype("str").fillna("")


def _item_counts(frame: pd.DataFrame, items: Sequence[str]) -> "csr_matrix":
    from scipy.sparse import csr_matrix

    return csr_matrix(frame.reindex(columns=list(items), fill_value=0).to_numpy() > 0)
