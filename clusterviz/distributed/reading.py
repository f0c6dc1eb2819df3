"""How cells become values is settled once, on the sample. Each part alone might decide otherwise."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterviz import tables
from clusterviz.distributed.parts import Part
from clusterviz.errors import InputError
from clusterviz.tables import Reading, Table, dates, numbers
from clusterviz.tables.cells import is_text

Codes = Mapping[str, list[int]]  # by column, the numbers that stand for no value

_ROLES = {"M": "date", "b": "category"} | dict.fromkeys("fiu", "number")  # by the kind of NumPy type


@dataclass(frozen=True)
class Reader:
    """Reads some columns of any part as they were read in the sample."""

    layout: Reading
    readings: Mapping[str, Reading]  # by column
    codes: Codes

    @classmethod
    def like(cls, sample: Table, cells: pa.Table, columns: list[str], codes: Codes) -> "Reader":
        readings = {column: _reading_of(column, sample, cells[column]) for column in columns}
        return cls(sample.asked, readings, {column: codes[column] for column in columns if column in codes})

    def read(self, part: Part) -> Table:
        cells, _ = part.cells(self.layout, list(self.readings))
        raw = cells.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        frame = pd.DataFrame(
            {name: _typed(raw[name], how) for name, how in self.readings.items()}, copy=False
        )
        roles = dict(pair for reading in self.readings.values() for pair in reading.roles)
        return without_codes(Table(frame, roles), self.codes)


def _reading_of(column: str, sample: Table, cells: pa.ChunkedArray) -> Reading:
    """What the user asked for, else what the column's cells prove, else what the whole sample showed."""
    asked, found, role = sample.asked, sample.found, _ROLES.get(sample.frame[column].dtype.kind, "text")
    text = numbers.tidy(cells.drop_null()) if is_text(cells) else None
    mark = numbers.proven_mark(text) if text and role == "number" else None
    order = dates.proven_order(dates.two_way(text)) if text and role == "date" else None
    day_first = next((each for each in (asked.day_first, order, found.day_first) if each is not None), None)
    return Reading(
        decimal=asked.decimal or mark or found.decimal, day_first=day_first, roles=((column, role),)
    )


def _typed(cells: pd.Series, reading: Reading) -> pd.Series:
    try:
        return tables.read_with(cells, reading).frame[cells.name]
    except InputError:
        if reading.roles != ((cells.name, "number"),):
            raise
        # Marks such as "<0.1" count as missing in the whole column, and may be all that one part has.
        return pd.Series(np.nan, cells.index)


def missing_codes(sample: Table) -> Codes:
    """The codes that would stand for "no value" in each column, though they may be too rare to be drawn."""
    if sample.asked.missing_codes is False:
        return {}
    usual = numbers.MISSING_CODES
    return {
        column: numbers.missing_codes(np.concatenate([values, usual, usual]), min(usual), max(usual))
        for column, values in sample.frame.select_dtypes("number").items()
        if sample.roles[column] != "id"
    }


def without_codes(table: Table, codes: Codes) -> Table:
    frame = table.frame.copy(deep=False)
    for column, its_codes in codes.items():
        if (coded := np.isin(frame[column].to_numpy(), its_codes)).any():
            frame[column] = frame[column].mask(coded)
    return replace(table, frame=frame)
