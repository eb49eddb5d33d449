import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import teachreg as tr
from reference import r_values

MODEL = "Surv(t, s) ~ x + g"


def simulate(seed=0, n=120, slope=0.7):
    rng = np.random.default_rng(seed)
    d = pd.DataFrame({"x": rng.normal(size=n), "g": rng.choice(list("abc"), n)})
    death, censoring = rng.exponential(np.exp(-slope * d.x)), rng.exponential(2, n)
    return d.assign(t=np.minimum(death, censoring), s=death <= censoring, k=np.arange(n) % 3)


def test_three_patients_solved_by_hand():
    # With u = exp(beta), L = u / (2u + 1) * 1 / (u + 1), which peaks where 2u^2 = 1.
    fit = tr.cox(np.array([1.0, 0, 1]), np.array([[1, 1], [2, 1], [3, 1]]))
    u = 0.5**0.5
    assert_allclose(fit.ratios()["ratio"], u)
    assert_allclose(fit.se, (2 * u / (2 * u + 1) ** 2 + u / (u + 1) ** 2) ** -0.5)
    assert fit.concordance == 0.5
    hazard = np.cumsum([0, 1 / (2 * u + 1), 1 / (u + 1)])
    assert_allclose(fit.survival(np.array([0.0]), [0, 1, 2.5])[0], np.exp(-hazard))


@pytest.mark.parametrize("r", r_values("likelihood")["cox"], ids=lambda r: r["formula"])
def test_agrees_with_coxph(r):
    data = tr.datasets.load(r["data"])
    fit = tr.cox(r["formula"], data, ties=r["ties"])
    zph = tr.diagnostics.proportional_hazards(fit)
    ours = {
        "coef": fit.coef,
        "se": fit.se,
        "measures": [fit.lr_test.statistic, fit.aic, fit.bic, fit.concordance],
        "fitted": fit.fitted[:6],
        "martingale": fit.residuals[:6],
        "schoenfeld": fit.schoenfeld_residuals().iloc[:6],
        "scaled": fit.schoenfeld_residuals(scaled=True).iloc[:6],
        "survival": fit.survival(data.iloc[[1]], [10, 50]).squeeze(),
        "zph": [*zph.table["statistic"], zph.statistic],
    }
    for name, values in ours.items():
        assert_allclose(values, r[name], rtol=1e-6, err_msg=name)


@pytest.mark.parametrize("formula", [MODEL, f"{MODEL} + strata(k)"])
@pytest.mark.parametrize(("unit", "origin"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_row_order_units_and_origins_change_nothing(formula, unit, origin):
    d = simulate().round(2)
    moved = d.assign(x=d.x * unit + origin, t=d.t * unit + origin).sample(frac=1, random_state=0)
    fit, other = tr.cox(formula, d), tr.cox(formula, moved)
    assert_allclose(other.table()["statistic"], fit.table()["statistic"], rtol=1e-5)
    assert_allclose(other.predict(moved).sort_index(), fit.fitted, rtol=1e-5)
    tests = [tr.diagnostics.proportional_hazards(f).table for f in (fit, other)]
    assert_allclose(*tests, rtol=1e-4)


def test_times_that_differ_by_rounding_are_tied():
    d = simulate().round(1)
    start = np.linspace(0, 2020, len(d))
    blurred = d.assign(t=(start + d.t) - start)
    assert blurred.t.nunique() > d.t.nunique()
    assert_allclose(tr.cox(MODEL, blurred).coef, tr.cox(MODEL, d).coef, rtol=1e-12)


def test_columns_that_no_risk_set_can_see_are_redundant():
    d = simulate()
    d.loc[0, ["t", "s"]] = [0.0, False]
    d = d.assign(site=0.1 * d.k + 0.7, both=d.x + 0.3 * d.k, early=1.0 * (d.index == 0))
    fit = tr.cox("Surv(t, s) ~ site + x + both + early + strata(k)", d)
    assert fit.coef.isna().tolist() == [True, False, True, True]
    assert_allclose(fit.coef["x"], tr.cox("Surv(t, s) ~ x + strata(k)", d).coef["x"])
    assert "at risk together" in str(fit)
    assert tr.diagnostics.proportional_hazards(fit).df == 1
    assert_allclose(fit.predict(d[1:]), fit.fitted[1:])


@pytest.mark.parametrize("n", [20, 300])
def test_a_monotone_likelihood_is_named(n):
    d = simulate(n=n).assign(z=lambda d: -d.t)
    with pytest.raises(tr.FitError, match=r"no finite estimate for z") as caught:
        tr.cox("Surv(t, s) ~ z", d)
    assert caught.value.history["log_likelihood"].iloc[-1] > -1e-3
    with pytest.raises(tr.FitError, match=r"for g \(g\[T.c\]\)\."):
        tr.cox(MODEL, d.assign(s=d.s & (d.g != "c")))


def test_a_strong_effect_and_a_far_outlier_are_fitted():
    d = simulate(n=1000)
    noise = np.random.default_rng(1).gumbel(size=len(d))
    strong = tr.cox("Surv(t) ~ x", d.assign(t=(-400 * d.x - noise).rank()))
    assert abs(strong.coef["x"] - 400) < 3 * strong.se["x"]
    outlier = pd.DataFrame({"x": [1e5], "g": "a", "t": 0.0, "s": True})
    assert_allclose(tr.cox(MODEL, pd.concat([d, outlier])).coef, tr.cox(MODEL, d).coef, rtol=1e-6)


def test_survival_is_unknown_for_missing_rows_and_past_follow_up():
    d = simulate()
    fit = tr.cox(MODEL, d)
    curves = fit.survival(d[:2].assign(x=[0, np.nan]), [0, 1, d.t.max() + 1])
    assert curves.isna().to_numpy().tolist() == [[False, True], [False, True], [True, True]]
    assert fit.survival(d[:1])[0].is_monotonic_decreasing
    with pytest.raises(tr.DataError, match="times"):
        fit.survival(d, ["soon"])
    with pytest.raises(tr.DataError, match="limit"):
        fit.survival(pd.concat([d] * 100), np.arange(10_000))


def test_comparisons_need_the_same_ties_and_may_start_from_no_predictor():
    d = simulate().round(1)
    null, fit = tr.cox("Surv(t, s) ~ strata(k)", d), tr.cox(f"{MODEL} + strata(k)", d)
    assert_allclose(tr.compare(null, fit).statistic, fit.lr_test.statistic)
    fixed = tr.cox("Surv(t, s) ~ offset(x) + g + strata(k)", d)
    assert tr.compare(fixed, fit).df == 1
    with pytest.raises(tr.DataError, match="ties"):
        tr.compare(tr.cox("Surv(t, s) ~ x", d, ties="breslow"), tr.cox(MODEL, d))
    with pytest.raises(tr.DataError, match="efron"):
        tr.cox(MODEL, d, ties="exact")


@pytest.mark.parametrize(
    ("response", "event", "line"),
    [
        ("time, status == 2", None, "165, where status == 2; 63 censored"),
        ("time, I(status > 1)", None, "165, where status > 1; 63 censored"),
        ("time, status == 1", False, "165, where status == 1 is False; 63 censored"),
        ("time, status - 1", None, "165, where status - 1 is 1; 63 censored"),
        ("time, status", 2, "165, where status is 2; 63 censored"),
        ("time", None, "228, since no status was given; 0 censored"),
    ],
)
def test_the_summary_says_what_marks_an_event(response, event, line):
    lung = tr.datasets.load("lung")
    for method in (tr.cox, tr.kaplan_meier):
        assert line in str(method(f"Surv({response}) ~ sex", lung, event=event))


@pytest.mark.parametrize("right", ["1", "x + I(2 * x)", "x * g + strata(k)"])
def test_every_view_of_a_pickled_fit_works(right):
    fit = pickle.loads(pickle.dumps(tr.cox(f"Surv(t, s) ~ {right}", simulate())))
    assert f"{fit.n_events}, where s is True" in str(fit)
    assert "partial likelihood" in str(fit.explain())
    assert fit.check()["Uninformative censoring"].status == "not testable"
    assert len(fit.plot().axes) == 2 + fit.coef.notna().sum()


def test_check_finds_crossing_hazards_and_a_bend():
    d = simulate(n=600)
    crossing = d.assign(t=d.t ** np.where(d.g == "a", 0.3, 1))
    finding = tr.cox(MODEL, crossing).check()["Proportional hazards"]
    assert finding.status == "problem"
    assert "By term: g" in finding.evidence
    assert tr.cox(MODEL, d.assign(x=np.exp(1.5 * d.x))).check()["Linearity"].status == "problem"
    assert set(tr.cox(MODEL, d).check().table()["status"]) == {"nothing found", "not testable"}


@pytest.mark.full
def test_intervals_cover_and_the_test_of_proportion_keeps_its_level():
    fits = [tr.cox("Surv(t, s) ~ x", simulate(seed, n=200)) for seed in range(1000)]
    limits = np.array([fit.conf_int().loc["x"] for fit in fits])
    assert 0.93 < np.mean((limits[:, 0] < 0.7) & (limits[:, 1] > 0.7)) < 0.97
    assert (
        0.03 < np.mean([tr.diagnostics.proportional_hazards(f).p_value < 0.05 for f in fits]) < 0.07
    )


def test_check_finds_a_row_that_moves_a_hazard_ratio():
    d = simulate(n=200)
    row = d.t.idxmax()
    d.loc[row, "x"] = 8
    fit = tr.cox("Surv(t, s) ~ x + strata(g)", d)
    shift = (tr.cox("Surv(t, s) ~ x + strata(g)", d.drop(row)).coef - fit.coef) / fit.se
    finding = fit.check()["Influential rows"]
    assert (finding.status, finding.rows) == ("problem", (row,))
    assert f"by {shift['x']:.3g} times" in finding.evidence


@pytest.mark.parametrize("seed", range(12))
def test_no_trend_is_tested_where_only_one_time_has_a_choice(seed):
    x = np.random.default_rng(seed).normal(size=6)
    x[:2] = x.min() - 0.1, x.max() + 0.1
    data = {"time": [1, 1, 1, 1, 1, 2], "died": [1, 1, 1, 0, 0, 1], "x": x}
    with pytest.raises(tr.DataError, match="too sparse"):
        tr.diagnostics.proportional_hazards(tr.cox("Surv(time, died) ~ x", data))
