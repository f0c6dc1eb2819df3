import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_circles

from clusterviz.scores.dbcv import dbcv


def test_a_case_solved_on_paper():
    # Each pair is 1 wide; the pairs are 9 apart; one row in five is noise.
    points = np.array([[0.0], [1], [10], [11], [50]])
    assert dbcv(points, np.array([0, 0, 1, 1, -1])) == pytest.approx(8 / 9 * 4 / 5)


def test_true_rings_beat_a_straight_cut():
    points, rings = make_circles(1_000, noise=0.03, factor=0.5, random_state=0)
    assert dbcv(points, rings) > 0.5
    assert -1 <= dbcv(points, (points[:, 0] > 0).astype(int)) < -0.5


@pytest.mark.parametrize("labels", [[0, 0, 0, 0], [-1, -1, -1, -1], [0, 0, -1, -1], [0, 1, 2, 3]])
def test_undefined_without_two_clusters(labels):
    assert np.isnan(dbcv(np.arange(4.0)[:, None], np.array(labels)))


def test_identical_rows():
    labels = np.arange(100) % 2
    assert dbcv(labels[:, None] * 1.0, labels) == 1
    assert dbcv(np.zeros((100, 1)), labels) == 0


def test_a_sample_is_seeded_and_sees_a_tiny_cluster():
    points, labels = make_blobs([50_000, 10], centers=[[0, 0], [40, 0]], random_state=0)
    assert dbcv(points, labels, seed=1) == dbcv(points, labels, seed=1) > 0.9


def test_thousands_of_clusters():
    labels = np.arange(20_000) // 2
    assert dbcv((10.0 * labels + np.arange(20_000) % 2)[:, None], labels) == pytest.approx(8 / 9)
