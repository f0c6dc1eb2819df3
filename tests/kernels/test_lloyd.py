import time

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from clusterviz.kernels import runtime
from clusterviz.kernels.lloyd import lloyd, nearest, one_pass
from clusterviz.kernels.seeding import spread_centers
from clusterviz.kernels.tiles import cost_matrix

SCIPY_NAMES = {"euclidean": "euclidean", "manhattan": "cityblock", "cosine": "cosine"}
SHAPES = [(1, 1), (63, 1), (64, 2), (65, 3), (500, 4), (300, 5), (200, 10), (130, 47), (130, 48), (64, 6_830)]


@pytest.mark.parametrize("metric", SCIPY_NAMES)
@pytest.mark.parametrize("shape", SHAPES)
def test_nearest_matches_scipy(shape, metric):
    rng = np.random.default_rng(shape)
    points, centers = rng.normal(size=shape), rng.normal(size=(7, shape[1]))
    expected = cdist(points, centers, SCIPY_NAMES[metric])
    labels, distances = nearest(points, centers, metric)
    assert labels.tolist() == expected.argmin(axis=1).tolist()
    np.testing.assert_allclose(distances, expected.min(axis=1), atol=1e-12)


@pytest.mark.parametrize("shape", SHAPES)
def test_costs_survive_a_large_offset(shape):
    rng = np.random.default_rng(shape)
    points, centers = rng.integers(9, size=shape), rng.integers(9, size=(5, shape[1]))
    assert np.array_equal(
        cost_matrix(points + 1.7e15, centers + 1.7e15), cdist(centers, points, "sqeuclidean")
    )


@pytest.mark.parametrize(
    ("n", "d", "k"), [(200, 1, 4), (900, 3, 40), (400, 10, 8), (90, 300, 3), (70_000, 10, 12)]
)
@pytest.mark.parametrize("weighted", [False, True])
def test_follows_scikit_learn_step_for_step(n, d, k, weighted):
    rng = np.random.default_rng(n)
    points, weights = rng.normal(size=(n, d)), rng.uniform(0.1, 5, n) if weighted else None
    expected = KMeans(k, init=points[:k], n_init=1, tol=0, max_iter=25).fit(points, sample_weight=weights)
    found = lloyd(points, points[:k], weights=weights, max_iter=25)
    assert np.array_equal(found.labels, expected.labels_)
    np.testing.assert_allclose(found.centers, expected.cluster_centers_, atol=1e-9)
    assert found.cost == pytest.approx(expected.inertia_)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("seed", range(10))
def test_labels_are_the_nearest_centres_amid_ties_duplicates_and_offsets(seed, metric):
    rng = np.random.default_rng(seed)
    points = np.column_stack([rng.integers(5, size=(300, 2)), np.full(300, 7)]) + 1.7e9 * (seed % 2)
    for max_iter in (0, 1, 2, 300):
        found = lloyd(points, points[:9], metric=metric, max_iter=max_iter)
        assert np.array_equal(found.labels, nearest(points, found.centers, metric)[0])
        assert len(set(found.labels)) == 9


def test_manhattan_centres_are_medians():
    points = np.array([[0.0], [1], [2], [9], [100], [101], [130]])
    found = lloyd(points, points[[0, 6]], metric="manhattan")
    assert (found.centers.ravel().tolist(), found.cost) == ([1.5, 101], 40)
    weighted = lloyd(points, points[[0, 6]], metric="manhattan", weights=np.array([1.0, 1, 1, 9, 1, 1, 1]))
    assert weighted.centers.ravel().tolist() == [9, 101]


def test_cosine_ignores_length():
    points = np.array([[1, 0.1], [100, -10], [0.1, 1], [-5, 50]])
    found = lloyd(points, points[[0, 2]], metric="cosine")
    assert found.labels.tolist() == [0, 0, 1, 1]
    np.testing.assert_allclose(found.centers, np.eye(2), atol=1e-12)


def test_more_centres_than_different_rows_ends_at_no_cost():
    points = np.repeat([[0.0], [4.0]], 50, axis=0)
    found = lloyd(points, np.array([[1.0], [1], [1], [90]]))
    assert (found.cost, found.stopped) == (0, "converged")


def test_says_why_it_stopped():
    points = np.random.default_rng(0).random((2_000, 2))
    assert lloyd(points, points[:20]).stopped == "converged"
    limited, late = (
        lloyd(points, points[:20], max_iter=2),
        lloyd(points, points[:20], deadline=time.monotonic()),
    )
    assert (limited.stopped, limited.iterations, late.stopped) == ("max_iter", 2, "max_seconds")


def test_the_totals_of_blocks_add_up_to_an_iteration():
    points = np.random.default_rng(0).normal(size=(1_000, 3)) + 1e9
    centers = points[:5]
    total = one_pass(points[:300], centers) + one_pass(points[300:], centers) + one_pass(points[:0], centers)
    costs = cdist(points, centers, "sqeuclidean")
    means = [points[costs.argmin(axis=1) == c].mean(axis=0) for c in range(5)]
    np.testing.assert_allclose(total.means(centers), means, rtol=0, atol=1e-5)
    assert (total.counts.sum(), total.cost) == (1_000, pytest.approx(costs.min(axis=1).sum()))


def test_results_ignore_the_number_of_cores(monkeypatch):
    points = np.random.default_rng(0).normal(size=(120_000, 10))
    spread = lloyd(points, points[:8], max_iter=5)
    monkeypatch.setattr(runtime, "CORES", 1)
    assert np.array_equal(lloyd(points, points[:8], max_iter=5).centers, spread.centers)


@pytest.mark.parametrize("seed", range(5))
def test_seeding_takes_each_different_row_before_any_twice(seed):
    points = np.repeat(np.arange(6.0), [500, 1, 1, 200, 1, 1])[:, None]
    assert sorted(spread_centers(points, 6, np.random.default_rng(seed)).ravel()) == list(range(6))
