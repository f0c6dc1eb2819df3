"""Timing contenders side by side."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import psutil

from clusterviz.jobs.heap import release_freed_memory

# Contenders that take longer than this are timed once: their warm-up is lost in the noise.
PATIENCE_SECONDS = 3.0
HEADER = "| Work | Contender | Seconds | Against clusterviz | Peak MB | Quality |\n|---|---|---|---|---|---|"


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # the rise in resident memory during the first call
    result: Any


@contextmanager
def _watching_memory() -> Iterator[list[int]]:
    process, done = psutil.Process(), threading.Event()
    release_freed_memory()  # or a contender could reuse what the last one freed, and seem to need none
    seen = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.002):
            seen.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        done.set()
        watcher.join()
        seen.append(process.memory_info().rss)


def measure(call: Callable[[], Any], repeats: int = 3) -> Measured:
    """The best wall time of `call`, warm. Compile kernels first with a small call."""
    with _watching_memory() as seen:
        start = time.perf_counter()
        result = call()
        best = time.perf_counter() - start
    for _ in range(repeats if best < PATIENCE_SECONDS else 0):
        start = time.perf_counter()
        call()
        best = min(best, time.perf_counter() - start)
    return Measured(best, (max(seen) - seen[0]) / 1e6, result)


def show(work: str, rows: list[tuple[str, Measured, str]]) -> None:
    """Print Markdown rows of (contender, measurement, quality). The first contender is clusterviz."""
    ours = rows[0][1].seconds
    for i, (name, measured, quality) in enumerate(rows):
        cells = [work if i == 0 else "", name, f"{measured.seconds:.3f}", f"{measured.seconds / ours:.1f}×"]
        print("| " + " | ".join([*cells, f"{measured.megabytes:.0f}", quality]) + " |", flush=True)


def run_cases(cases: Mapping[str, Callable[[], None]], header: str = HEADER) -> None:
    """Run the cases named on the command line, or all of them."""
    if unknown := set(sys.argv[1:]) - set(cases):
        raise SystemExit(f"There is no case {unknown.pop()}. The cases are: {', '.join(cases)}.")
    print(header)
    for name in sys.argv[1:] or cases:
        cases[name]()
