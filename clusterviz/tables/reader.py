"""From whatever the user holds to a Table."""

import io
from typing import Any

import numpy as np
import pandas as pd

from clusterviz import files
from clusterviz.tables.table import Reading, Table


def read(data: Any, *, roles: Any = None, **overrides: Any) -> Table:
    return read_with(data, Reading(roles=tuple(dict(roles or {}).items()), **overrides))


def read_with(data: Any, reading: Reading) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, np.ndarray | list):
        values = np.asarray(data, dtype=float).reshape(len(data), -1)
        frame = pd.DataFrame(values, columns=[f"x{i + 1}" for i in range(values.shape[1])], copy=False)
        return Table(frame, dict.fromkeys(frame, "number"), kind="array")
    if not isinstance(data, pd.DataFrame):
        data = pd.read_csv(io.BytesIO(files.read_bytes(data)), sep=reading.separator or ",")
    frame = data.rename(columns=str).reset_index(drop=True)
    roles = {name: "number" if frame[name].dtype.kind in "if" else "category" for name in frame}
    return Table(frame, roles | dict(reading.roles), asked=reading)
