import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

from clusterviz.scores.criteria import cluster_means, scatter, wcss


def test_means_and_wcss_on_paper():
    points, labels = np.array([[0.0], [2], [10], [14], [99]]), np.array([0, 0, 2, 2, -1])
    np.testing.assert_array_equal(cluster_means(points, labels), [[1], [np.nan], [12]])
    assert wcss(points, labels) == 10


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize(("n", "d"), [(40, 1), (500, 6), (20_000, 3)])
def test_match_scikit_learn_on_the_clustered_rows(n, d, offset):
    rng = np.random.default_rng(n)
    labels = rng.integers(-1, 4, n)
    labels[1] = 4  # a cluster of one row
    points = rng.normal(size=(n, d)) + labels[:, None]
    clustered = points[labels >= 0], labels[labels >= 0]
    assert scatter(points + offset, labels).calinski_harabasz == pytest.approx(
        calinski_harabasz_score(*clustered), 1e-4
    )
    assert scatter(points + offset, labels).davies_bouldin == pytest.approx(
        davies_bouldin_score(*clustered), 1e-4
    )


@pytest.mark.parametrize(("label", "total"), [(0, 2), (-1, 0)])
def test_without_two_clusters_only_wcss_is_defined(label, total):
    points, labels = np.eye(3), np.full(3, label)
    assert wcss(points, labels) == pytest.approx(total)
    assert np.isnan([scatter(points, labels).calinski_harabasz, scatter(points, labels).davies_bouldin]).all()
