"""What an analyst waits for in the browser. Chromium shares the cores with the server."""

import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.driver import Visitor, chromium, serving
from benchmarks.measure import measure, run_cases

HEADER = "| Work | Seconds | Notes |\n|---|---|---|"
GROUPS = 8
PAGES = ("Data", "Choose k", "Dendrogram", "Compare", "Profiles", "Outliers", "Step by step")


def write_blobs(folder: Path, rows: int, columns: int = 10) -> Path:
    """Eight Gaussian groups, to six decimals."""
    rng = np.random.default_rng(11)
    points = rng.uniform(-6, 6, (GROUPS, columns))[rng.integers(GROUPS, size=rows)] + rng.normal(
        size=(rows, columns)
    )
    path = folder / f"blobs_{rows}.csv"
    pyarrow.csv.write_csv(pa.table({f"x{i}": values for i, values in enumerate(points.round(6).T)}), path)
    return path


def _show(work: str, seconds: float, notes: str = "") -> None:
    print(f"| {work} | {seconds:.2f} | {notes} |", flush=True)


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def first_chart(browser: Any, folder: Path) -> None:
    """From starting the command, with no compiled kernels and then with them."""
    for work in ("First chart, first ever start", "First chart, later start"):
        start = time.perf_counter()
        with serving(env={"NUMBA_CACHE_DIR": str(folder / "kernels")}) as server:
            visitor = Visitor(browser, server)
            visitor.page.goto(server.address)
            visitor.wait_for_points(600)
            _show(work, time.perf_counter() - start, "from starting the command")
            visitor.page.context.close()


def redraw(browser: Any, folder: Path) -> None:
    path = write_blobs(folder, 10_000)
    with serving() as server:
        visitor = _warm_visitor(browser, server, path, 10_000)
        for algorithm in ("Automatic", "k-means", "Gaussian mixture"):
            visitor.pick("Algorithm", algorithm)
            for pace, at_rest in (("back to back", False), ("page at rest", True)):
                times = [_change_k(visitor, k, at_rest) for k in (3, 4, 5, 6, 7, 9, 10)]
                work = f"Change k on 10,000 × 10, {algorithm}, {pace}"
                _show(work, statistics.median(times), f"median of 7; worst {max(times):.2f}")
        visitor.page.context.close()


def _change_k(visitor: Visitor, k: int, at_rest: bool) -> float:
    """Back to back, the browser is still painting the last chart, and the server judging its clusters."""
    if at_rest:
        visitor.settle()
    return _timed(lambda: (visitor.type("Clusters (k)", k), visitor.wait_for_traces(k + 1)))


def million(browser: Any, folder: Path) -> None:
    from sklearn.cluster import KMeans

    path = write_blobs(folder, 1_000_000)
    bare = measure(lambda: KMeans(GROUPS, n_init=10, random_state=0).fit(pd.read_csv(path)), repeats=2)
    _show(
        "Bare `read_csv` and `KMeans(8, n_init=10)` on 1M × 10",
        bare.seconds,
        f"{path.stat().st_size / 1e6:.0f} MB file",
    )
    with serving() as server:
        visitor = _warm_visitor(browser, server, write_blobs(folder, 1_000), 1_000)
        seconds = _timed(lambda: (visitor.upload(path), visitor.wait_for_points(15_000)))
        headline = visitor.page.locator("h1").inner_text()
        _show(
            "Upload of the same file to its chart, defaults",
            seconds,
            f"{seconds / bare.seconds:.2f} × bare; {headline}",
        )
        visitor.settle()
        start = time.perf_counter()
        lines = visitor.download("Download CSV").splitlines()
        labelled = sum(not line.endswith(b",-1") for line in lines[1:])
        _show("Its CSV download", time.perf_counter() - start, f"{labelled:,} rows labelled")
        for title in PAGES:
            _show(
                f"Its {title} page, complete",
                _timed(lambda title=title: visitor.go_to(title)),
                " ".join(visitor.alerts),
            )
        visitor.page.context.close()


def _warm_visitor(browser: Any, server: Any, path: Path, rows: int) -> Visitor:
    visitor = Visitor(browser, server)
    visitor.open()
    visitor.upload(path)
    visitor.heading(f"in {rows:,} rows")
    visitor.settle()
    server.wait_until_quiet()
    return visitor


def _in_browser(case: Callable[[Any, Path], None]) -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        case(browser, Path(folder))


if __name__ == "__main__":
    run_cases({case.__name__: partial(_in_browser, case) for case in (first_chart, redraw, million)}, HEADER)
