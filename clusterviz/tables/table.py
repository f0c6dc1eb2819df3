"""A table as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

ROLES = ("number", "category", "date", "text", "id", "constant")


@dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves the matter to the reader."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    day_first: bool | None = None
    missing_codes: bool | None = None
    roles: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Typed data. The frame has a RangeIndex and unique column names, all of them strings."""

    frame: pd.DataFrame
    roles: Mapping[str, str]
    notes: tuple[str, ...] = ()
    name: str = "table"
    kind: str = "frame"  # "csv", "xlsx", "parquet", "baskets", "frame" or "array"
    asked: Reading = field(default_factory=Reading)  # the user's overrides
    found: Reading = field(default_factory=Reading)  # what was used; None where it does not apply
    guessed: tuple[str, ...] = ()  # the decisions in `found` that nothing in the file settled
    sheets: tuple[str, ...] = ()
    source: bytes | None = None  # an export takes the cells as typed from here
    path: Path | None = None  # an export is never written here

    def __repr__(self) -> str:
        return f"<Table {self.name}: {len(self.frame):,} rows, {len(self.roles):,} columns>"
