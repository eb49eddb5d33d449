"""On tiny problems, a fit is refused exactly when a linear programme finds a way up for ever."""

import numpy as np
import pytest
from scipy.optimize import linprog

import teachreg as tr


def rises_for_ever(margins):
    """Whether some direction lowers none of these linear functions and raises one."""
    A = np.array(margins)
    return -linprog(-A.sum(axis=0), -A, np.zeros(len(A)), bounds=(-1, 1)).fun > 1e-7


def cox_problem(X, rng):
    time, event = (2 * X[:, 0] + rng.normal(size=len(X)) + 20).round(), rng.random(len(X)) < 0.6
    event[time.argmin()] = True
    margins = [X[i] - x for i in np.flatnonzero(event) for x in X[time >= time[i]]]
    return tr.cox, np.column_stack([time, event]), margins


def three_classes(X, rng):
    return np.argsort(np.argsort(2 * X[:, 0] + rng.normal(size=len(X)))) * 3 // len(X)


def ordinal_problem(X, rng):
    y, cut = three_classes(X, rng), np.eye(2)
    upper = [np.r_[cut[k], -x] for x, k in zip(X, y, strict=True) if k < 2]
    lower = [np.r_[-cut[k - 1], x] for x, k in zip(X, y, strict=True) if k > 0]
    return tr.ordinal, y, upper + lower


def multinomial_problem(X, rng):
    y, unit = three_classes(X, rng), np.eye(3)[:, 1:]
    rows = zip(X, y, strict=True)
    return tr.multinomial, y, [np.kron(unit[k] - e, np.r_[1, x]) for x, k in rows for e in unit]


@pytest.mark.parametrize("problem", [cox_problem, ordinal_problem, multinomial_problem])
@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.full)])
def test_refused_exactly_when_there_is_no_maximum(problem, count):
    outcomes = set()
    for seed in range(count):
        rng = np.random.default_rng(seed)
        n = rng.integers(7, 30)
        X = np.column_stack([rng.normal(size=(n, 2)).round(seed % 3), np.arange(n) < 1 + seed % 4])
        method, y, margins = problem(X, rng)
        try:
            method(X * 10.0 ** rng.integers(-4, 5, 3), y)
            verdict = "fitted"
        except tr.FitError as error:
            verdict = "infinite" if "no finite estimate" in str(error) else "stuck"
        assert verdict == ("infinite" if rises_for_ever(margins) else "fitted"), seed
        outcomes.add(verdict)
    assert len(outcomes) == 2


@pytest.mark.parametrize("method", [tr.cox, tr.ordinal, tr.multinomial])
def test_a_far_out_row_against_the_trend_of_large_data_is_fitted(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=21_000)
    y = np.digitize(x + rng.logistic(size=len(x)), [-1, 1])
    x[0], y[0] = 1e5, 0
    fit = method(x, np.column_stack([3 - y, np.arange(len(x)) > 0]) if method is tr.cox else y)
    at = fit.ascent.likelihood
    assert at.score @ np.linalg.solve(at.information, at.score) < 1e-12


@pytest.mark.parametrize("method", [tr.cox, tr.ordinal, tr.multinomial])
@pytest.mark.parametrize("size", [3, 40, 3000])
def test_score_steps_on_wide_data_do_not_hide_a_group_at_the_extreme(method, size):
    rng = np.random.default_rng(size)
    X = rng.normal(size=(6000, 30))
    y = np.digitize(X[:, 0] + rng.logistic(size=len(X)), [-1, 1])
    X[:, -1] = np.arange(len(X)) < size

    def fit():
        return method(X, np.column_stack([1 + y, y < 2]) if method is tr.cox else y)

    y[:3] = 0, 1, 2
    assert len(fit().history) <= 2
    y[:size] = 2
    with pytest.raises(tr.FitError, match="no finite estimate"):
        fit()
