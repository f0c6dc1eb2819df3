import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def blobs():
    """Three plain blobs of 120, 100 and 80 rows, shuffled, and which blob each row is from."""
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat([0, 1, 2], [120, 100, 80]))
    return np.array([[0, 0], [12, 2], [4, 12]])[truth] + rng.normal(size=(300, 2)), truth


@pytest.fixture
def customers():
    """Three kinds of customer, in order: 60 rich savers, 50 rich spenders and 40 poor spenders."""
    rng = np.random.default_rng(1)
    kind = np.repeat([0, 1, 2], [60, 50, 40])
    values = np.array([[90, 15], [90, 85], [25, 85]])[kind] + rng.normal(0, 4, (150, 2))
    return pd.DataFrame(
        {
            "CustomerID": [f"{i:04}" for i in range(1, 151)],
            "Income": values[:, 0].round(1),
            "Spending": values[:, 1].round(1),
            "Channel": np.array(["store", "store", "online"])[kind],
            "Region": rng.choice(["NA", "EU"], 150),
        }
    )


@pytest.fixture
def customers_csv(customers, tmp_path):
    path = tmp_path / "customers.csv"
    customers.to_csv(path, index=False)
    return path
