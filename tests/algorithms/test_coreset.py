import numpy as np
import pytest

from clusterviz.algorithms.coreset import coreset
from clusterviz.kernels import runtime

TAILS = np.random.default_rng(0).lognormal(size=(100_000, 3))


def test_a_small_table_is_kept_whole():
    core = coreset(TAILS[:50], 100, 3, seed=0)
    assert np.array_equal(core.points, TAILS[:50])
    assert core.weights is None and core.sample is None


@pytest.mark.parametrize("seed", range(3))
def test_the_weighted_rows_stand_for_the_table(seed):
    core = coreset(TAILS, 5_000, 3, seed)
    assert len(core.rows) == pytest.approx(5_000, rel=0.25)
    assert (np.diff(core.rows) > 0).all()
    assert core.weights.sum() == pytest.approx(len(TAILS))
    assert core.weights @ np.square(core.points) == pytest.approx(np.square(TAILS).sum(axis=0), rel=0.05)


def test_the_draw_ignores_the_number_of_cores(monkeypatch):
    spread = coreset(TAILS, 5_000, 3, seed=0)
    monkeypatch.setattr(runtime, "CORES", 1)
    assert np.array_equal(coreset(TAILS, 5_000, 3, seed=0).weights, spread.weights)
