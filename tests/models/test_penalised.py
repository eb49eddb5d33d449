import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import teachreg as tr
from reference import r_values
from teachreg.algorithms import coordinate_descent

FORMULAS = {
    "swiss": "Fertility ~ .",
    "longley": "Employed ~ .",
    "warpbreaks": "breaks ~ wool * tension",
    "gasoline": "octane ~ .",
}
METHODS = pytest.mark.parametrize("method", [tr.ridge, tr.lasso, tr.elastic_net])


@pytest.fixture
def swiss():
    return tr.datasets.load("swiss")


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("method", ["ridge", "lasso", "elastic_net"])
def test_equals_glmnet(method, name):
    r, data = r_values("penalised")[name][method], tr.datasets.load(name)
    options = {"l1_ratio": r["l1_ratio"]} if method == "elastic_net" else {}
    folds = np.arange(len(data)) % 7
    fit = getattr(tr, method)(FORMULAS[name], data, lambdas=r["lambdas"], folds=folds, **options)
    assert_allclose(fit.cv["mse"], r["mse"], rtol=1e-6)
    assert_allclose(fit.cv["se"], r["se"], rtol=1e-6)
    assert fit.cv["nonzero"].tolist() == r["nonzero"]
    assert_allclose([fit.lambda_min, fit.lambda_1se], [r["lambda_min"], r["lambda_1se"]])
    assert_allclose(fit.coef, r["coef"], rtol=1e-5, atol=1e-6 * np.abs(r["coef"][1:]).max())


def test_one_predictor_by_hand():
    # Both deviations are known: 2 for x and 5 for y, with z'y / n = 4.
    X, y = np.array([[1.0], [1], [5], [5]]), np.array([3.0, 9, 11, 17])
    assert_allclose(tr.lasso(X, y, lam=1).coef, [10 - 3 * 1.5, (4 - 1) / 2])
    assert_allclose(tr.ridge(X, y, lam=5).coef, [7, 4 / (1 + 5 / 5) / 2])
    assert_allclose(tr.elastic_net(X, y, lam=2).coef.iloc[1], (4 - 1) / (1 + 1 / 5) / 2)
    assert tr.ridge(X, y, lam=5).effective_df == pytest.approx(0.5)


@METHODS
def test_no_penalty_is_least_squares(method, swiss):
    expected = tr.ols("Fertility ~ .", swiss).coef
    assert_allclose(method("Fertility ~ .", swiss, lam=0).coef, expected)
    assert_allclose(method("Fertility ~ .", swiss, lambdas=[0, 1]).path.loc[0], expected)
    with pytest.raises(tr.DataError, match="no unique solution"):
        method("Fertility ~ .", swiss.assign(copy=swiss["Catholic"]), lam=0)


@METHODS
def test_the_chosen_fit_is_the_fit_at_that_penalty(method, swiss):
    tuned = method("Fertility ~ .", swiss, rule="1se")
    fixed = method("Fertility ~ .", swiss, lam=tuned.lambda_1se)
    assert tuned.lam == tuned.lambda_1se > tuned.lambda_min
    assert_allclose(fixed.coef, tuned.coef)
    assert_allclose(tuned.path.loc[tuned.lam], tuned.coef)
    pd.testing.assert_frame_equal(fixed.cv, tuned.cv)


def test_ridges_default_grid_reaches_the_best_penalty():
    fit = tr.ridge("Employed ~ .", tr.datasets.load("longley"))
    assert fit.cv["lam"].min() < fit.lambda_min < fit.cv["lam"].max()


def test_a_default_grid_that_ends_too_soon_is_stretched():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 60))
    fit = tr.lasso(X, X[:, :3] @ [100, 1, -1] + rng.normal(0, 0.1, 40))
    assert fit.lam < 0.01 * fit.cv["lam"].max()
    assert_allclose(fit.coef[1:4], [100, 1, -1], atol=0.1)


def test_ridge_and_the_elastic_net_share_a_coefficient_among_copies(swiss):
    twice = swiss.assign(copy=swiss["Education"])
    for method in (tr.ridge, tr.elastic_net):
        fit = method("Fertility ~ .", twice, lam=0.5)
        assert fit.coef["copy"] == pytest.approx(fit.coef["Education"])
        assert "linear function of earlier columns: copy" in " ".join(str(fit).split())


def test_the_lasso_names_a_copy_and_gives_it_no_estimate(swiss):
    fit = tr.lasso("Fertility ~ .", swiss.assign(copy=1 - 2 * swiss["Education"]))
    assert np.isnan(fit.coef["copy"])
    assert_allclose(fit.coef.drop("copy"), tr.lasso("Fertility ~ .", swiss).coef)
    assert "no estimate: copy" in " ".join(str(fit).split())


@pytest.mark.parametrize("seed", range(4))
def test_a_copy_with_a_large_offset_takes_no_part_of_the_coefficient(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(100, 49))
    X[:, 2], y = X[:, 0] + 3e5, X[:, 0] + rng.normal(size=100)
    fit = tr.lasso(X, y)
    assert np.isnan(fit.coef.iloc[3])
    assert fit.coef.index[3] not in fit.selected
    assert_allclose(fit.coef.dropna(), tr.lasso(np.delete(X, 2, axis=1), y).coef, atol=1e-9)


def test_selection_history_and_degrees_of_freedom(swiss):
    fit = tr.lasso("Fertility ~ .", swiss, lam=2)
    assert fit.selected == ["Examination", "Education", "Catholic", "Infant.Mortality"]
    assert fit.effective_df == 4
    assert fit.history.iloc[-1].tolist() == pytest.approx([2, 4, 0], abs=1e-11)
    assert tr.lasso("Fertility ~ .", swiss, lam=100).selected == []


def test_no_convergence_is_an_error_with_its_history(swiss, monkeypatch):
    monkeypatch.setattr(coordinate_descent, "TOLERANCE", -1.0)
    monkeypatch.setattr(coordinate_descent, "MAX_ROUNDS", 3)
    with pytest.raises(tr.FitError, match="did not converge") as caught:
        tr.lasso("Fertility ~ .", swiss, lam=1)
    assert len(caught.value.history) == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lam": -1}, "lam must"),
        ({"lam": np.nan}, "lam must"),
        ({"lam": [1, 2]}, "lambdas="),
        ({"lambdas": 50}, "lambdas must"),
        ({"lambdas": []}, "lambdas must"),
        ({"lambdas": [1, "2"]}, "lambdas must"),
        ({"lambdas": np.ones(3000)}, "limit"),
        ({"l1_ratio": 1.5}, "l1_ratio"),
        ({"rule": "best"}, "rule"),
        ({"rule": "1se", "lam": 1}, "only one"),
    ],
)
def test_bad_arguments_are_named(swiss, options, words):
    with pytest.raises(tr.DataError, match=words):
        tr.elastic_net("Fertility ~ .", swiss, **options)
