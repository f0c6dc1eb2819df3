import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_samples

from clusterviz.errors import InputError
from clusterviz.scores.silhouette import sampled_silhouette, silhouette


def test_three_points_on_paper():
    assert silhouette([[0], [0.1], [1]], [0, 0, 1]) == pytest.approx([0.9, 0.888889, 0], abs=1e-6)


def test_noise_takes_no_part():
    values = silhouette([0, 1, 10, 11, 5, 30], [0, 0, 1, 1, -1, -1])
    assert np.isnan(values[4:]).all()
    assert np.nanmean(values) == pytest.approx(0.899749, abs=1e-6)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(
    ("n", "d", "k"), [(10, 2, 3), (129, 3, 2), (700, 10, 8), (300, 5, 200), (64, 900, 4), (3_000, 4, 5)]
)
def test_matches_scikit_learn(n, d, k, metric):
    rng = np.random.default_rng(n)
    points, labels = rng.normal(size=(n, d)), rng.integers(k, size=n) * 3
    points[0] = 0
    expected = silhouette_samples(points, labels, metric=metric)
    np.testing.assert_allclose(silhouette(points, labels, metric), expected, atol=1e-9)


@pytest.mark.parametrize(("scale", "offset"), [(1, 1.7e12), (1e200, 0), (1e-200, 0)])
def test_ignores_units_amid_duplicates_and_a_constant_column(scale, offset):
    rng = np.random.default_rng(0)
    points, labels = (
        np.column_stack([rng.integers(4, size=(200, 2)), np.ones(200)]),
        rng.integers(3, size=200),
    )
    np.testing.assert_allclose(
        silhouette(points * scale + offset, labels), silhouette_samples(points, labels), atol=1e-9
    )


def test_takes_a_frame_and_names():
    frame = pd.DataFrame({"x": pd.array([0, 1, 10, 11, None], "Int64"), "kind": ["a", "a", "b", "b", None]})
    values = silhouette(frame[["x"]], frame["kind"])
    assert values[:4].mean() == pytest.approx(0.899749, abs=1e-6)
    assert np.isnan(values[4])


@pytest.mark.parametrize("labels", [[0, 0, 0], [-1, -1, -1], [4, 4, -1]])
def test_is_undefined_without_two_clusters(labels):
    assert np.isnan(silhouette([1, 2, 3], labels)).all()
    assert np.isnan(sampled_silhouette(np.eye(3), np.array(labels)).mean)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2, 3], [0, 1]), "2 labels for 3 rows"),
        (([1, np.inf], [0, 1]), "missing or infinite"),
        (([[1, 2], [3]], [0, 1]), "table of numbers"),
        ((["a", "b"], [0, 1]), "table of numbers"),
        (([], []), "at least one row"),
        ((pd.DataFrame({"name": ["a", "b"]}), [0, 1]), "Leave out name"),
        (([1, 2], np.eye(2)), "one list"),
        (([1, 2], [0, 1], "chebyshev"), "metric is 'chebyshev'"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        silhouette(*arguments)


def test_a_sample_sees_a_tiny_cluster_and_weighs_it_rightly():
    labels = np.repeat([0, -1, 1, 2], [5_000, 100, 3_000, 4])
    points = np.random.default_rng(0).normal(size=(len(labels), 2)) + np.array([0, 2, 500, 9])[labels, None]
    sample = sampled_silhouette(points, labels, size=1_000)
    assert sample.sampled
    assert (labels[sample.rows] == 2).sum() == 4
    assert np.bincount(labels[sample.rows], sample.weights) == pytest.approx([5_000, 3_000, 4])
    assert sample.mean == pytest.approx(np.nanmean(silhouette(points, labels)), abs=0.02)
