"""Exact nearest neighbours. The points of one leaf walk the tree together, one in each lane."""

from collections.abc import Callable

import numpy as np

from clusterviz.kernels import kdtree
from clusterviz.kernels.kdtree import DEPTH, INNER, LEAN, Tree, middle, push_children, select
from clusterviz.kernels.lanes import LANES, first_lane, scan
from clusterviz.kernels.runtime import in_blocks, kernel

_LEAVES_PER_TASK = 64
_QUERIES_PER_TREE = 32_768  # queries are put in trees of their own, small enough to stay in the cache


def nearest_neighbors(
    points: np.ndarray, k: int, queries: np.ndarray | None = None, metric: str = "euclidean"
) -> tuple[np.ndarray, np.ndarray]:
    """The distances to, and the rows of, each query's k nearest points, nearest first.

    Without `queries` the points ask for themselves, and each is its own first neighbour.
    k is lowered to the number of points.
    """
    k = min(k, len(points))
    raw, rows = _answers(points, queries, metric, lambda tree, asking: _sorted_neighbors(tree, asking, k))
    if queries is None:
        _put_self_first(rows)
    return kdtree.from_raw(raw, metric), rows


def kth_distances(
    points: np.ndarray, k: int, queries: np.ndarray | None = None, metric: str = "euclidean"
) -> np.ndarray:
    """The last column of the distances of `nearest_neighbors`, in memory that does not grow with k."""

    def answer(tree: Tree, asking: Tree) -> tuple[np.ndarray]:
        return (kdtree.in_rows(asking, search(tree, asking, min(k, len(points)), 0)[0]),)

    return kdtree.from_raw(_answers(points, queries, metric, answer)[0], metric)


def search(tree: Tree, asking: Tree, k: int, keep: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per slot of `asking`: the raw distance to its kth nearest point in `tree`, and the raw distances
    to, and the slots of, `keep` of those k points, in no order. Unused slots are infinitely far."""
    slots = len(asking.blocks) * LANES
    kth, raw, near = np.full(slots, -1.0), np.empty((slots, keep)), np.empty((slots, keep), np.int64)
    kth[: len(asking.rows)] = np.inf

    def work(start: int, stop: int) -> None:
        room = (LANES, 2 * k + LANES)
        found = np.full(room, np.inf), np.zeros(room, np.int64), np.zeros(LANES, np.int64)
        _search(
            tree, asking, start, stop, k, found, np.empty(DEPTH, np.int64), np.empty(LANES), kth, raw, near
        )

    in_blocks(work, len(asking.blocks), _LEAVES_PER_TASK)
    return kth, raw, near


def _answers(
    points: np.ndarray, queries: np.ndarray | None, metric: str, answer: Callable[[Tree, Tree], tuple]
) -> tuple:
    tree = kdtree.build(points, metric)
    if queries is None:
        return answer(tree, tree)
    parts = in_blocks(
        lambda start, stop: answer(tree, kdtree.build(queries[start:stop], metric)),
        max(len(queries), 1),
        _QUERIES_PER_TREE,
    )
    return tuple(np.concatenate(arrays) for arrays in zip(*parts, strict=True))


def _sorted_neighbors(tree: Tree, asking: Tree, k: int) -> tuple[np.ndarray, np.ndarray]:
    raw, near = (kdtree.in_rows(asking, part) for part in search(tree, asking, k, k)[1:])
    if k > 1:
        order = np.argsort(raw, axis=1)
        raw, near = np.take_along_axis(raw, order, 1), np.take_along_axis(near, order, 1)
    return raw, tree.rows[near]


def _put_self_first(rows: np.ndarray) -> None:
    """Among identical points any may have come first."""
    late = np.flatnonzero(rows[:, 0] != np.arange(len(rows)))
    rows[late, (rows[late] == late[:, None]).argmax(axis=1)] = rows[late, 0]
    rows[late, 0] = late


@kernel(**LEAN)
def _search(
    tree: Tree,
    asking: Tree,
    start: int,
    stop: int,
    k: int,
    found: tuple[np.ndarray, np.ndarray, np.ndarray],
    stack: np.ndarray,
    gaps: np.ndarray,
    kth: np.ndarray,
    raw: np.ndarray,
    near: np.ndarray,
) -> None:
    """Each lane collects the points below its limit, and now and then lowers it by keeping the best k."""
    keys, slots, counts = found
    for leaf in range(start, stop):
        block, limits = asking.blocks[leaf], kth[leaf * LANES :]
        stack[0], depth = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            lanes = scan(block, tree.low[node], tree.high[node], tree.manhattan, limits, gaps)
            other = node - len(tree.axis)
            if lanes and other < 0:
                depth = push_children(tree, node, middle(asking, leaf, tree.axis[node]), stack, depth)
                continue
            while lanes:
                lane, lanes = first_lane(lanes), lanes & (lanes - 1)
                hits = scan(tree.blocks[other], block[:, lane], None, tree.manhattan, limits[lane], gaps)
                count = counts[lane]
                while hits:
                    hit, hits = first_lane(hits), hits & (hits - 1)
                    keys[lane, count], slots[lane, count] = gaps[hit], other * LANES + hit
                    count += 1
                if count >= 2 * k:
                    limits[lane], count = _keep_best(keys[lane], slots[lane], count, k), k
                counts[lane] = count
        for lane in range(LANES):
            limits[lane], counts[lane] = _keep_best(keys[lane], slots[lane], counts[lane], k), 0
            for i in range(raw.shape[1]):
                raw[leaf * LANES + lane, i], near[leaf * LANES + lane, i] = keys[lane, i], slots[lane, i]


@kernel(**INNER)
def _keep_best(keys: np.ndarray, slots: np.ndarray, count: int, k: int) -> float:
    """Move the k least keys to the front, and return the greatest of them."""
    select(keys, slots, np.int64(0), count, k)
    worst = 0.0
    for i in range(k):
        worst = max(worst, keys[i])
    return worst if count >= k else np.inf
