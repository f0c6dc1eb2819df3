import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import clusterviz as cv


def test_iris_has_its_textbook_wcss_and_sizes():
    run = cv.cluster(load_iris().data[:, :2], "kmeans", k=3, scale="none")
    assert run.wcss == pytest.approx(37.050702)
    assert run.sizes.tolist() == [53, 50, 47]


def test_centres_are_in_the_tables_units(customers):
    run = cv.cluster(customers, "kmeans", k=3)
    expected = customers.groupby(run.labels)[["Income", "Spending"]].mean()
    np.testing.assert_allclose(run.centers, expected)


def test_manhattan_centres_are_medians(customers):
    run = cv.cluster(customers, "kmeans", k=3, metric="manhattan")
    expected = customers.groupby(run.labels)[["Income", "Spending"]].median()
    np.testing.assert_allclose(run.centers, expected, atol=0.3)


def test_medoids_are_rows_of_the_table(customers):
    centers = cv.cluster(customers, "medoids", k=3).centers.round(6)
    assert len(centers.merge(customers)) >= 3


def test_excluded_and_empty_rows_keep_their_place(customers):
    customers.loc[5, ["Income", "Spending"]] = np.nan
    run = cv.cluster(customers, "gmm", k=3, exclude=[0, 149])
    expected = np.repeat([0, 1, 2], [60, 50, 40])
    expected[[0, 5, 149]] = -1
    np.testing.assert_array_equal(run.labels, expected)
    np.testing.assert_allclose(run.memberships.sum(axis=1), expected >= 0)


def test_an_export_keeps_cells_as_typed_and_a_taken_name(tmp_path):
    source = tmp_path / "in.csv"
    source.write_text(
        "id;cluster;x;y\n0001;=a;1,5;1\n0002;b;1,6;1,1\n0003;b;9,5;8\n0004;b;9,7;8,2\n0005;b;9,1;8\n"
    )
    cv.cluster(source, "kmeans", k=2, columns=["x", "y"]).save(tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv", sep=";", dtype=str, encoding="utf-8-sig")
    assert saved.iloc[0, :4].tolist() == ["0001", "'=a", "1,5", "1"]
    assert saved.iloc[:, 4].tolist() == ["1", "1", "0", "0", "0"]


def test_names_reach_the_export_and_the_model(customers):
    run = cv.cluster(customers, "kmeans", k=3).named({0: "Savers"})
    assert run.to_frame()["cluster_name"].iloc[[0, -1]].tolist() == ["Savers", "Cluster 2"]
    assert cv.load_model(io.BytesIO(run.model.to_json().encode())).names == {0: "Savers"}


def test_arguments_override_a_recipe(customers):
    recipe = cv.cluster(customers, "kmeans", k=3).recipe
    assert cv.cluster(customers, recipe=recipe, k=2).k == 2
    other = cv.cluster(customers, "gmm", recipe=recipe)
    assert (other.algorithm, other.k) == ("gmm", 3)


def test_a_recipe_carries_reading_overrides():
    content = b"a,b\n" + b"".join(b"%d,%d\n" % (i % 2 * 50 + i % 5, i % 3) for i in range(40))
    run = cv.cluster(cv.read(io.BytesIO(content), roles={"b": "category"}), "kmeans", k=2, columns=["a", "b"])
    assert cv.cluster(io.BytesIO(content), recipe=run.recipe).table.roles["b"] == "category"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"columns": ["Incme"]}, "no column “Incme”. Did you mean “Income”"),
        ({"columns": []}, "No column is chosen"),
        ({"columns": ["Channel"], "k": 8}, "k is 8, but the chosen columns hold only 2 different rows"),
        ({"k": 0}, "k is 0, but it must be a whole number, at least 1"),
        ({"k": 2.5}, "k is 2.5"),
        ({"k": 5_000}, "CLUSTERVIZ_MAX_K"),
        ({"algorithm": "magic"}, "algorithm is 'magic', but it must be auto, kmeans"),
        ({"algorithm": "dbscan", "k": 3}, "dbscan has no setting k"),
        ({"algorithm": "agglomerative", "k": 3, "height": 2}, "height"),
        ({"algorithm": "agglomerative", "linkage": "ward", "metric": "cosine"}, "(?i)ward"),
        ({"scale": "log"}, "scale is 'log'"),
        ({"exclude": [150]}, "only 150 rows"),
        ({"exclude": [-1]}, "row positions"),
        ({"exclude": [True, False]}, "row positions"),
        ({"exclude": range(150)}, "No row is left"),
        ({"recipe": "recipe.json"}, "must be a Recipe"),
    ],
)
def test_bad_input_names_its_cause(customers, arguments, message):
    with pytest.raises(cv.InputError, match=message):
        cv.cluster(customers, **arguments)


def test_infinity_is_named_with_its_row(customers):
    customers.loc[6, "Income"] = np.inf
    with pytest.raises(cv.InputError, match="“Income” holds an infinite value in data row 7"):
        cv.cluster(customers)


def test_ids_alone_are_nothing_to_cluster(customers):
    with pytest.raises(cv.InputError, match=r"nothing to cluster.*CustomerID \(ID\)"):
        cv.cluster(customers[["CustomerID"]])


def test_clustering_imports_no_front_end():
    code = (
        "import sys, clusterviz as cv; cv.cluster([[0], [1], [9]], 'kmeans', k=2); cv.report; "
        "sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    code = (
        "import sys, clusterviz as cv; cv.cluster, cv.compare, cv.quantize; sys.exit('plotly' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_filled_gaps_do_not_become_clusters():
    rng, group = np.random.default_rng(0), np.arange(900) % 3
    points = np.array([[-10, 0, 5], [0, 9, -6], [10, -9, -6]])[group] + rng.normal(size=(900, 3))
    points[rng.random(900) < 0.2, 0] = np.nan
    np.testing.assert_array_equal(cv.cluster(points).labels, group)
