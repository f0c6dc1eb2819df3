"""Which rows and columns under the header are data: not the blank ones, the totals or the footnotes."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clusterviz.phrases import count
from clusterviz.tables import numbers
from clusterviz.tables.cells import Array, Cells, Row, as_text, is_numeric, is_text, matches, sample, to_numpy
from clusterviz.tables.header import filled, kind_of
from clusterviz.tables.notes import quoted_row

FOOT_ROWS = 30  # how far up from the end totals and footnotes are looked for
FOOT_COLUMNS = 12  # and in how many columns
SUMMED_ROWS = 5_000  # in longer tables, only a row that is labelled as a total is checked against the sums
ROUNDING = 0.002  # how far a printed total may be from the sum of the printed values

_TOTALS = "totals?|totale|totaal|totalt|sum|summe|gesamt|insgesamt|итого|合计|合計"
_TOTAL = re.compile(rf"(?i)(grand |overall )?({_TOTALS})( general| général)? ?:?( ?\(.*\))?")
_SUMMARY = re.compile(rf"(?i).*\b({_TOTALS}|average|avg|mean|all|overall)\b.*")
_STATISTIC = re.compile(r"(?i)(average|avg|mean|median|min|max|minimum|maximum|count|std|sd|stdev)\.?:?")
_SUBTOTAL = r"(?i:\s*(?:sub-? ?total.*|.+ (?:sub)?total|total)\s*)"
FOOTNOTE = re.compile(r"(?is)([*#©†`\x1a]|(sources?|notes?|quelle)\b|\(?\d+ rows?\b|[^:]{1,30}:( |$)).*")


def trim(cells: Cells, foot: bool = True) -> Cells:
    """Keep the data rows, and the columns that have a name or a value."""
    cells = _without_empty_columns(cells)
    blank = _rows_equal_to(cells.columns, [""] * len(cells.columns))
    keep, notes = ~blank, list(cells.notes)
    if len(cells.columns) > 1:
        repeats = _header_repeats(cells) & keep
        keep &= ~repeats
        notes += [f"Set aside {count(int(repeats.sum()), 'repeat')} of the header."] * bool(repeats.any())
    if foot and (aside := _Foot(cells.columns, keep).rows()):
        keep[aside] = False
        shown = quoted_row(_row(cells.columns, aside[0]))
        notes.append(f"Set aside {count(len(aside), 'row')} of totals or footnotes: {shown}.")
    if keep.all():
        return cells
    mask = pa.array(keep)
    return _without_empty_columns(
        replace(cells, columns=[c.filter(mask) for c in cells.columns], notes=tuple(notes))
    )


def _without_empty_columns(cells: Cells) -> Cells:
    pairs = list(zip(cells.header, cells.columns, strict=True))
    kept = [
        (name, column) for name, column in pairs if name.strip() or not _equal_to(column, "").all()
    ] or pairs
    return replace(cells, header=[name for name, _ in kept], columns=[column for _, column in kept])


def _equal_to(column: Array, cell: str) -> np.ndarray:
    if is_text(column):
        return to_numpy(pc.equal(pc.utf8_trim_whitespace(column), cell.strip()))
    return np.zeros(len(column), bool) if cell else to_numpy(column.is_null())


def _rows_equal_to(columns: Sequence[Array], row: Sequence[str]) -> np.ndarray:
    equal = np.ones(len(columns[0]), bool)
    for column, cell in zip(columns, row, strict=True):
        equal &= _equal_to(column, cell)
        if not equal.any():
            break
    return equal


def _header_repeats(cells: Cells) -> np.ndarray:
    """Files that were joined keep their headers. Names that are numbers could be data, so prove nothing."""
    named = [j for j, name in enumerate(cells.header[:FOOT_COLUMNS]) if kind_of(name) == "word"]
    if not named:
        return np.zeros(len(cells.columns[0]), bool)
    return _rows_equal_to([cells.columns[j] for j in named], [cells.header[j] for j in named])


def _row(columns: Sequence[Array], i: int) -> Row:
    values = (column[i].as_py() for column in columns[:FOOT_COLUMNS])
    return ["" if value is None else str(value).strip() for value in values]


class _Foot:
    """Looks for the rows that sum up the data or comment on it."""

    def __init__(self, columns: Sequence[Array], keep: np.ndarray) -> None:
        self.columns, self.keep = columns[:FOOT_COLUMNS], keep
        self.kept = np.flatnonzero(keep)

    def rows(self) -> list[int]:
        aside: list[int] = []
        tail = self.kept[1:][-FOOT_ROWS:].tolist()
        while tail and (self._is_footnote(tail[-1]) or self._is_summary(tail[-1], tail[-2:-1])):
            aside.insert(0, tail.pop())
        if len(self.kept) > 2 and self._is_total(
            int(self.kept[0]), self.kept[1 : len(self.kept) - len(aside)]
        ):
            aside.insert(0, int(self.kept[0]))
        return list(dict.fromkeys(aside + self._subtotals(aside)))

    def _label(self, i: int) -> tuple[int, str]:
        """The first word of a row, and its column."""
        return next(
            ((j, cell) for j, cell in enumerate(_row(self.columns, i)) if kind_of(cell) == "word"), (0, "")
        )

    def _holds_numbers(self, j: int) -> bool:
        column = self.columns[j]
        if not is_text(column):
            return is_numeric(column)
        some = numbers.tidy(sample(column))
        return bool(matches(some, numbers.NUMBER).sum() > (~matches(some, numbers.MISSING)).sum() / 2)

    def _is_footnote(self, i: int) -> bool:
        """A lone remark, which must not be a data row that has only its name or its text."""
        row, (j, label) = _row(self.columns, i), self._label(i)
        if not label or len(row) == 1 or filled(row) > (2 if len(row) > 3 else 1):
            return label.startswith("```")
        usual = np.median([len(cell) for cell in as_text(sample(self.columns[j])).to_pylist()])
        marked = FOOTNOTE.fullmatch(label) is not None and usual < 40
        if filled(row) == 2:
            return marked and j == 0 and not FOOTNOTE.fullmatch(_row(self.columns, self.kept[0])[0])
        apart = not self.keep[max(i - 3, 0) : i].all() and self.keep[: max(i - FOOT_ROWS, 2)].all()
        sentence = len(label.split()) >= 4 and len(label) > 2 * usual
        return marked or bool(j == 0 and (apart or sentence or (self._holds_numbers(j) and len(row) > 2)))

    def _is_summary(self, i: int, above: list[int]) -> bool:
        j, label = self._label(i)
        if _STATISTIC.fullmatch(label) and j == 0 and _equal_to(self.columns[0], label).sum() == 1:
            stacked = any(p.fullmatch(self._label(k)[1]) for k in above for p in (_TOTAL, _STATISTIC))
            if stacked or self._holds_numbers(0):
                return True
        return self._is_total(i, self.kept[self.kept < i])

    def _is_total(self, i: int, others: np.ndarray) -> bool:
        """Whether a row is called a total, or holds the sums or the named means of the `others`."""
        row, (j, label) = _row(self.columns, i), self._label(i)
        if not any(kind_of(cell) == "number" for cell in row):
            return bool(_TOTAL.fullmatch(label)) and filled(row) == 1 < len(row)
        if _TOTAL.fullmatch(label) and _equal_to(self.columns[j], label).sum() == 1:
            return True
        if _SUMMARY.fullmatch(label):
            return self._agreeing(i, others, means=True) >= 1
        suspect = not row[0] or (bool(label) and len(others) <= SUMMED_ROWS)
        return suspect and len(others) >= 4 and self._agreeing(i, others, means=False) >= 2

    def _agreeing(self, i: int, others: np.ndarray, means: bool) -> int:
        """In how many columns row `i` holds the sum of the `others`; 0 once two columns say otherwise."""
        agreeing = differing = 0
        for column, cell in zip(self.columns, _row(self.columns, i), strict=True):
            if kind_of(cell) != "number" or differing > agreeing + 1:
                continue
            text = numbers.tidy(as_text(column))
            values = numbers.parse(text, numbers.proven_mark(text) or ".").astype(float)
            known = values[others][np.abs(values[others]) < numbers.HUGE]
            if np.count_nonzero(known) > 1 and values[i]:
                agrees = np.isclose(values[i], [known.sum(), known.mean()][: 1 + means], ROUNDING, 0).any()
                agreeing, differing = agreeing + int(agrees), differing + int(not agrees)
        return agreeing if agreeing >= differing else 0

    def _subtotals(self, aside: list[int]) -> list[int]:
        """A table with a grand total may have a total under each group too."""
        labels = (self._label(i) for i in aside)
        totalled = {j for j, label in labels if _TOTAL.fullmatch(label)}
        return [i for j in totalled for i in np.flatnonzero(matches(self.columns[j], _SUBTOTAL)).tolist()]
