import numpy as np
import pytest
from numpy.testing import assert_allclose

from teachreg.algorithms import ridge_large as large
from teachreg.algorithms.ridge import ridge
from teachreg.algorithms.row_space import row_products
from teachreg.algorithms.standardise import standardise


@pytest.mark.parametrize("shape", [(400, 160), (160, 160), (160, 1_300)])
@pytest.mark.parametrize("has_copies", [False, True])
@pytest.mark.parametrize("least", [1e-2, 1e-9])
def test_the_tridiagonal_route_gives_the_plain_fit_or_gives_way_to_it(
    shape, has_copies, least, monkeypatch
):
    rng = np.random.default_rng(0)
    X = rng.standard_t(4, size=shape)
    if has_copies:
        X[1] = X[0]
        X[:, 1] = X[:, 0]
    Z, y, _ = standardise(X, X[:, 0] + rng.normal(size=len(X)))
    penalties, plain_calls = np.geomspace(100, least, 7), []
    monkeypatch.setattr(large, "ridge", lambda *given: plain_calls.append(1) or ridge(*given))
    assert_allclose(large.ridge_large(Z, y, penalties), ridge(Z, y, penalties), 1e-9, 1e-11)
    assert bool(plain_calls) == (has_copies and least < 1e-2)


def test_row_products_in_quarters_are_the_whole_product():
    Z = np.random.default_rng(0).normal(size=(201, 800))
    assert_allclose(row_products(Z), Z @ Z.T, atol=1e-11)
