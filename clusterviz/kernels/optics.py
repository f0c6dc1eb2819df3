"""The OPTICS ordering (Ankerst et al. 1999) with no bound on the radius: quadratic time, linear memory."""

import numpy as np

from clusterviz import progress
from clusterviz.kernels import kdtree, neighbors
from clusterviz.kernels.kdtree import INNER, LEAN, Tree
from clusterviz.kernels.lanes import LANES, first_lane, scan
from clusterviz.kernels.runtime import kernel

_STEPS_PER_REPORT = 4_096
_VISITED = -1.0  # a reachability that nothing can improve on


def optics(points: np.ndarray, min_samples: int, metric: str) -> tuple[np.ndarray, ...]:
    """The rows in the order visited; then per row its reachability, predecessor and core distance."""
    tree, n = kdtree.build(points, metric), len(points)
    core = neighbors.search(tree, tree, min(min_samples, n), 0)[0]
    waiting = kdtree.in_slots(tree, np.full(n, np.inf), _VISITED)
    order, reach, source = np.empty(n, np.int64), np.empty(n), np.full(n, -1)
    fronts, gaps = np.full(len(tree.blocks), -1), np.empty(LANES)
    slot = int(tree.rows.argmin())
    for start in range(0, n, _STEPS_PER_REPORT):
        progress.report(start / n, "Ordering rows")
        steps = order[start : start + _STEPS_PER_REPORT]
        slot = _visit(tree, core, waiting, fronts, gaps, slot, steps, reach, source)
    reach, core = (kdtree.from_raw(kdtree.in_rows(tree, raw), metric) for raw in (reach, core))
    return order, reach, kdtree.in_rows(tree, source), core


@kernel(**LEAN)
def _visit(
    tree: Tree,
    core: np.ndarray,
    waiting: np.ndarray,
    fronts: np.ndarray,
    gaps: np.ndarray,
    slot: int,
    order: np.ndarray,
    reach: np.ndarray,
    source: np.ndarray,
) -> int:
    """Visit slots from `slot` on until `order` is full. `fronts` holds each leaf's next slot, or -1."""
    for step in range(len(order)):
        order[step], reach[slot], waiting[slot] = tree.rows[slot], waiting[slot], _VISITED
        home, following = slot // LANES, -1
        point, fronts[home] = tree.blocks[home, :, slot % LANES], -1
        for other in range(home * LANES, (home + 1) * LANES):
            if waiting[other] != _VISITED:
                fronts[home] = _sooner(tree, waiting, fronts[home], other)
        for leaf in range(len(fronts)):
            if fronts[leaf] < 0 and reach[slot] < np.inf:
                continue
            hits = scan(tree.blocks[leaf], point, None, tree.manhattan, waiting[leaf * LANES :], gaps)
            while hits:
                hit, hits = first_lane(hits), hits & (hits - 1)
                other = leaf * LANES + hit
                if core[slot] < waiting[other]:
                    waiting[other], source[other] = max(gaps[hit], core[slot]), order[step]
                    fronts[leaf] = _sooner(tree, waiting, fronts[leaf], other)
            if fronts[leaf] >= 0:
                following = _sooner(tree, waiting, following, fronts[leaf])
        slot = following
    return slot


@kernel(**INNER)
def _sooner(tree: Tree, waiting: np.ndarray, a: int, b: int) -> int:
    """The more reachable of two slots; of equals, the earlier row. `a` may be -1, for none."""
    if a < 0 or waiting[b] < waiting[a] or (waiting[b] == waiting[a] and tree.rows[b] < tree.rows[a]):
        return b
    return a
