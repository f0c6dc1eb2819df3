"""Distances from rows to centres, a tile of rows at a time.

Distances come from differences, never from dot products, so large offsets such as timestamps are safe.
A row's *cost* is what k-means adds up: the squared Euclidean distance, or the Manhattan distance.
Cosine is Euclidean on unit rows, where the cost is twice the cosine distance.
"""

import numpy as np

from clusterviz.kernels.runtime import frozen, in_blocks, kernel

TILE = 64  # rows measured together: a few vectors' worth, which stays in the first-level cache
WIDE = 48  # from this many columns a row fills the vectors by itself, and is not worth transposing
_BLOCK_WORK = 8_000_000  # differences per block: about a millisecond, which repays handing it to a thread
_MOST_BLOCKS = 16  # each block has sums of its own to add up


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Each row at length 1. A row of zeros has no direction, and stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    return points / np.where(lengths > 0, lengths, 1.0)[:, None]


def measurable(points: np.ndarray, metric: str) -> np.ndarray:
    """The points as the kernels take them for this metric."""
    return frozen(unit_rows(frozen(points)) if metric == "cosine" else points)


def as_distances(costs: np.ndarray, metric: str) -> np.ndarray:
    """Costs in the metric's own measure."""
    if metric == "euclidean":
        return np.sqrt(costs)
    return costs / 2 if metric == "cosine" else costs


def block_size(points: np.ndarray, k: int) -> int:
    """Rows per thread's turn. It ignores the number of cores, so results do too."""
    n, d = points.shape
    wanted = min(_MOST_BLOCKS, n * (d + 2) * (k + 8) // _BLOCK_WORK)
    return max(TILE, -(-n // max(1, wanted - wanted % 2)))


@kernel(fastmath={"contract", "reassoc"})
def measure_tile(
    points: np.ndarray,
    rows: np.ndarray,
    size: int,
    centers: np.ndarray,
    manhattan: bool,
    tile: np.ndarray,
    out: np.ndarray,
) -> None:
    """out[c, t] becomes the cost of points[rows[t]] at centre c, for t below `size`."""
    k, d = centers.shape
    if d >= WIDE:
        for t in range(size):
            row = rows[t]
            for c in range(k):
                total = 0.0
                for j in range(d):
                    gap = points[row, j] - centers[c, j]
                    total += abs(gap) if manhattan else gap * gap
                out[c, t] = total
        return
    for t in range(size):
        row = rows[t]
        for j in range(d):
            tile[j, t] = points[row, j]
    for c in range(k):
        for t in range(TILE):
            out[c, t] = 0.0
        for j in range(d):
            value = centers[c, j]
            if manhattan:
                for t in range(TILE):
                    out[c, t] += abs(tile[j, t] - value)
            else:
                for t in range(TILE):
                    gap = tile[j, t] - value
                    out[c, t] += gap * gap


def scratch(centers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `rows`, `tile` and `out` of `measure_tile`. Allocating inside a kernel is slow to compile."""
    k, d = centers.shape
    return np.zeros(TILE, np.uint64), np.zeros((min(d, WIDE), TILE)), np.zeros((k, TILE))


@kernel()
def _all_costs(
    points: np.ndarray,
    start: int,
    stop: int,
    centers: np.ndarray,
    manhattan: bool,
    costs: np.ndarray,
    rows: np.ndarray,
    tile: np.ndarray,
    out: np.ndarray,
) -> None:
    for first in range(start, stop, TILE):
        size = min(TILE, stop - first)
        for t in range(size):
            rows[t] = first + t
        measure_tile(points, rows, size, centers, manhattan, tile, out)
        for c in range(len(centers)):
            for t in range(size):
                costs[c, np.uint64(first + t)] = out[c, t]


def cost_matrix(points: np.ndarray, centers: np.ndarray, metric: str = "euclidean") -> np.ndarray:
    """Centres × points: the cost of every point at every centre."""
    points, centers = measurable(points, metric), measurable(centers, metric)
    costs = np.empty((len(centers), len(points)))

    def work(start: int, stop: int) -> None:
        _all_costs(points, start, stop, centers, metric == "manhattan", costs, *scratch(centers))

    in_blocks(work, len(points), block_size(points, len(centers)))
    return costs
