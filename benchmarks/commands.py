"""The command line, from starting the process to its last file, with compiled kernels on disk."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from benchmarks.dashboard import write_blobs
from benchmarks.measure import measure

PARTS = 10
COMMANDS = (
    "--help",
    "run blobs_200.csv -o out.csv",
    "run blobs_10000.csv -o out.xlsx --report report.html",
    "run wide/blobs_200.csv -o out.csv",
    "inspect blobs_1000000.csv",
    "run blobs_1000000.csv -o out.csv --model model.json",
    "assign model.json blobs_1000000.csv -o out.csv",
    "run parts --dask local -o labelled",
)


def _write_inputs(folder: Path) -> None:
    for name in ("wide", "parts"):
        (folder / name).mkdir()
    write_blobs(folder, 200)
    write_blobs(folder, 10_000)
    write_blobs(folder / "wide", 200, columns=10_000)
    million = pyarrow.csv.read_csv(write_blobs(folder, 1_000_000))
    for part in range(PARTS):
        pyarrow.parquet.write_table(million, folder / "parts" / f"{part}.parquet")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _write_inputs(Path(folder))
        print("| Command | Seconds |\n|---|---|")
        for command in COMMANDS:
            words = [sys.executable, "-m", "clusterviz", *command.split()]
            call = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
            call()
            print(f"| `{command}` | {measure(call).seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
