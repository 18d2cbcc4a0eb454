from pathlib import Path

import pytest
from sklearn.datasets import load_digits


@pytest.fixture(scope="session")
def digits():
    x, y = load_digits(return_X_y=True)
    return (x[:900], y[:900]), (x[900:], y[900:])


@pytest.fixture
def case():
    """The training and test files of one of tests/cases."""
    folder = Path(__file__).parents[1] / "cases"
    return lambda name: (folder / f"{name}-train.csv", folder / f"{name}-test.csv")
