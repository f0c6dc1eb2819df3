"""Reading and exporting files, beside pandas, which is told each file's separator and decimal mark."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import clusterviz as cv
from benchmarks.measure import measure, run_cases, show
from clusterviz import tables


def _floats(rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns)).round(6)).add_prefix("m")


def _orders(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return _floats(rows, 3).assign(
        customer=pd.Series(rng.integers(0, rows, rows)).map("C{:07d}".format),
        city=rng.choice(["Lyon", "Porto", "Gent", "Paris, Texas"], rows),
        placed=np.datetime64("2020-01-01") + rng.integers(0, 1_500, rows),
        quantity=rng.integers(1, 30, rows),
    )


def _csv(frame: pd.DataFrame, **dialect: Any) -> bytes:
    return frame.to_csv(index=False, **dialect).encode()


def _read(work: str, make: Callable[[], pd.DataFrame], **dialect: Any) -> None:
    content = _csv(make(), **dialect)
    ours = measure(lambda: cv.read(io.BytesIO(content)).frame)
    theirs = measure(lambda: pd.read_csv(io.BytesIO(content), **dialect))
    same = np.allclose(ours.result.select_dtypes("number"), theirs.result.select_dtypes("number"))
    show(work, [("clusterviz", ours, "the same numbers" if same else "DIFFERENT"), ("pandas", theirs, "")])


def _export(work: str, rows: int, format: str, writer: str) -> None:
    table = cv.read(io.BytesIO(_csv(_floats(rows, 10))))
    added = {"cluster": np.arange(rows) % 8}
    ours = measure(lambda: tables.encode(table, added, format), repeats=1)
    theirs = measure(lambda: getattr(table.frame.assign(**added), writer)(io.BytesIO(), index=False), 1)
    show(work, [("clusterviz", ours, "cells as typed"), ("pandas", theirs, "cells as parsed")])


CASES: dict[str, Callable[[], None]] = {
    "tall": partial(_read, "Read 1M × 10", partial(_floats, 1_000_000, 10)),
    "commas": partial(
        _read, "Read 500k × 10, decimal commas", partial(_floats, 500_000, 10), sep=";", decimal=","
    ),
    "mixed": partial(_read, "Read 500k orders", partial(_orders, 500_000)),
    "wide": partial(_read, "Read 100 × 10,000", partial(_floats, 100, 10_000)),
    "small": partial(_read, "Read 500 orders", partial(_orders, 500)),
    "csv": partial(_export, "Export 1M × 10 as CSV", 1_000_000, "csv", "to_csv"),
    "xlsx": partial(_export, "Export 100k × 10 as xlsx", 100_000, "xlsx", "to_excel"),
}


if __name__ == "__main__":
    run_cases(CASES)
