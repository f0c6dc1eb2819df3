import pickle
from itertools import combinations

import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from benchmarks import shapes
from clusterviz.algorithms.fitting import fit
from clusterviz.errors import InputError
from clusterviz.selection.auto import choose


def labels_of(candidate, points):
    return fit(candidate.algorithm, points, candidate.settings, 0).labels


def auto(points, k=None):
    points = np.asarray(points, dtype=float)
    return labels_of(choose(points, k, 0).best, points)


def three_blobs(n=300):
    return make_blobs(n, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def test_round_groups_go_to_kmeans():
    points, _ = three_blobs()
    choice = choose(points, None, 0)
    assert (choice.best.algorithm, choice.best.settings, choice.best.k) == ("kmeans", {"k": 3}, 3)
    assert "sample" not in choice.reason
    assert pickle.loads(pickle.dumps(choice)) == choice == choose(points, None, 0)


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize(
    "table",
    [make_moons(500, noise=0.06, random_state=0), make_circles(600, noise=0.04, factor=0.5, random_state=0)],
    ids=["moons", "rings"],
)
def test_curved_groups(table, k):
    assert adjusted_rand_score(table[1], auto(table[0], k)) > 0.99


def test_the_arcs_of_two_chain_links_are_not_taken_for_lumps():
    rng, links = np.random.default_rng(0), np.repeat([0, 1], 1_000)
    angle = rng.uniform(0, 2 * np.pi, 2_000)
    points = np.column_stack([np.cos(angle) + links, np.sin(angle) * links, np.sin(angle) * (1 - links)])
    points += rng.normal(0, 0.1, points.shape)
    assert adjusted_rand_score(links, auto(points / points.std(axis=0))) == 1


def test_forty_touching_groups():
    grid = 4.5 * np.array([[x, y] for x in range(8) for y in range(5)])
    points, groups = make_blobs(2_400, centers=grid, random_state=0)
    labels = auto(points)
    assert labels.max() == 39
    assert adjusted_rand_score(groups, labels) > 0.88


def test_long_tilted_groups_side_by_side():
    rng, groups = np.random.default_rng(0), np.repeat([0, 1], 200)
    points = rng.normal(size=(400, 4)) + 6 * rng.normal(size=(400, 1)) + np.outer(groups, [4, -4, 4, -4])
    assert adjusted_rand_score(groups, auto(points)) > 0.9


@pytest.mark.parametrize("kind", shapes.ONE_GROUP)
def test_one_group_is_cut_into_a_few_balanced_segments(kind):
    points = shapes.ONE_GROUP[kind](np.random.default_rng(0), 800, 3)
    points = np.arcsinh(points) if kind in ("skewed", "heavy-tailed") else points  # as preparation would
    choice = choose(points, None, 0)
    shares = np.bincount(labels_of(choice.best, points)) / len(points)
    assert choice.best.algorithm == "kmeans"
    assert "segments" in choice.reason
    assert 3 <= len(shares) <= 6
    assert 0.05 <= shares.min() <= shares.max() <= 0.6


def test_a_small_far_group_that_an_even_sample_would_miss():
    points, groups = make_blobs(200_000, centers=12 * np.eye(3, 12), random_state=0)
    points[:25] += 40
    points[:25, :3], groups[:25] = points[:25, 3:6], 3
    choice = choose(points, None, 0)
    assert adjusted_rand_score(groups, labels_of(choice.best, points)) == 1
    assert "sample" in choice.reason


def test_a_few_outliers_are_not_a_cluster_beside_a_giant():
    points = np.random.default_rng(0).normal(size=(1_000, 2))
    points[:2] += 9
    assert np.bincount(auto(points)).max() < 600


@pytest.mark.parametrize("k", [None, 3])
def test_runners_up_differ_from_the_best_and_each_other(k):
    points, _ = three_blobs()
    choice = choose(points, k, 0)
    found = [labels_of(candidate, points) for candidate in (choice.best, *choice.runners_up)]
    assert 2 <= len(choice.runners_up) <= 4
    assert all(adjusted_rand_score(a, b) < 0.95 for a, b in combinations(found, 2))


def test_a_given_k_is_not_spent_on_crumbs():
    points = np.random.default_rng(0).standard_t(5, (1_500, 4))
    assert np.bincount(auto(points, 4)).min() > 150


@pytest.mark.parametrize("k", [1, 2, 7, 40, 200])
def test_a_given_k_is_kept(k):
    assert set(auto(three_blobs()[0], k)) == set(range(k))


@pytest.mark.parametrize(
    ("points", "groups"),
    [
        ([[1.0]], [0]),
        ([[1, 2]] * 5, [0] * 5),
        ([[0], [1]], [0, 1]),
        ([[0], [1], [2], [20], [21], [22]], [0, 0, 0, 1, 1, 1]),
        ([[0, 0]] * 50 + [[5, 1]] * 30, [0] * 50 + [1] * 30),
        ([[0, 0]] * 20_000 + [[5, 1]], [0] * 20_000 + [1]),
    ],
    ids=["one row", "one value", "two rows", "two triples", "two values", "one odd row"],
)
def test_tiny_and_repetitive_tables(points, groups):
    assert auto(points).tolist() == groups


def test_far_more_columns_than_rows():
    points, groups = make_blobs(64, n_features=3_000, centers=4, cluster_std=12, random_state=0)
    assert adjusted_rand_score(groups, auto(points)) == 1


def test_k_past_the_different_rows_is_refused():
    with pytest.raises(InputError, match="only 2 different rows"):
        choose(np.array([[0.0], [0.0], [1.0]]), 3, 0)
