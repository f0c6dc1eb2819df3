"""What every algorithm in the registry must do."""

import io

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterviz as cv
from clusterviz import params
from clusterviz.algorithms import registry
from clusterviz.recipe import settings_of

pytestmark = [pytest.mark.parametrize("key", ["auto", *registry.KEYS]), pytest.mark.filterwarnings("error")]
BY_CENTERS = ("kmeans", "minibatch", "medoids", "fuzzy", "gmm")


def only_k(key, k=3):
    return {"k": k} if params.K in settings_of(key) else {}


def test_finds_three_blobs_and_numbers_them_by_size(key, blobs):
    points, truth = blobs
    before = points.copy()
    run = cv.cluster(points, key, **only_k(key))
    assert run.k == 3
    assert adjusted_rand_score(truth, run.labels) > 0.9
    assert (run.labels == truth).mean() > 0.9
    np.testing.assert_allclose(run.centers, [points[truth == c].mean(axis=0) for c in range(3)], atol=0.8)
    np.testing.assert_array_equal(points, before)


def test_its_recipe_repeats_the_labels(key, blobs):
    run = cv.cluster(blobs[0][:, ::-1] * [1, 0.2], key, scale="none", seed=5)
    recipe = cv.Recipe.from_json(run.recipe.to_json())
    assert recipe == run.recipe
    np.testing.assert_array_equal(cv.cluster(blobs[0][:, ::-1] * [1, 0.2], recipe=recipe).labels, run.labels)


def test_its_saved_model_labels_old_and_new_rows(key, blobs):
    points, truth = blobs
    run = cv.cluster(points, key, **only_k(key))
    model = cv.load_model(io.BytesIO(run.model.to_json().encode()))
    assert (model.assign(points) == run.labels).mean() >= (1 if key in BY_CENTERS else 0.85)
    new = np.array([[0, 0], [12, 2], [4, 12], [200, -30]])
    assert model.assign(new)[:3].tolist() == [0, 1, 2]
    assert model.assign(new)[3] >= 0
    assert model.far(new).tolist() == [False, False, False, True]
    assert model.labeller.rows_held < len(truth) / 10


@pytest.mark.parametrize(
    "points",
    [
        np.array([[1.0, 2.0]]),
        np.array([[0.0], [1.0]]),
        np.ones((30, 2)),
        np.repeat([[0.0, 1], [5, 1], [9, 1]], 20, axis=0),
        np.random.default_rng(0).normal(size=(12, 300)),
        np.random.default_rng(0).normal(size=(50, 1)) + 1.7e9,
    ],
    ids=["one row", "two rows", "identical", "repeats", "wide", "offset"],
)
def test_awkward_data_give_a_whole_result(key, points):
    run = cv.cluster(points, key)
    assert run.labels.shape == (len(points),)
    assert sorted(set(run.labels) - {-1}) == list(range(run.k))
    assert len(run.centers) == len(cv.profile(run)) == run.k
    assert len(cv.outliers(run, 1)) == 1
    assert cv.verdict(run).level in ("clear", "weak", "none")
    assert cv.load_model(io.BytesIO(run.model.to_json().encode())).assign(points).shape == (len(points),)


def test_each_setting_refuses_nonsense(key, blobs):
    for param in settings_of(key):
        with pytest.raises(cv.InputError, match=param.name):
            cv.cluster(blobs[0], key, **{param.name: "nonsense"})
