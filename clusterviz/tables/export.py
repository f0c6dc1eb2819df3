"""A table with added columns, as a file."""

import io
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from clusterviz import files
from clusterviz.tables.table import Table


def free_name(wanted: str, taken: Iterable[str]) -> str:
    used, name, n = {name.casefold() for name in taken}, wanted, 1
    while name.casefold() in used:
        n += 1
        name = f"{wanted}_{n}"
    return name


def encode(table: Table, added: Mapping[str, np.ndarray], format: str) -> bytes:
    buffer = io.BytesIO()
    getattr(table.frame.assign(**added), "to_" + format.replace("xlsx", "excel"))(buffer, index=False)
    return buffer.getvalue()


def save(table: Table, added: Mapping[str, np.ndarray], path: files.PathLike) -> None:
    files.write_whole(path, encode(table, added, Path(path).suffix[1:]), table.path)
