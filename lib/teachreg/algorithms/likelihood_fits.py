"""Maximising the Cox, ordinal and multinomial likelihoods, with the devices for large data."""

from collections.abc import Callable
from functools import partial

import numpy as np

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.blocks import row_blocks, take_rows
from teachreg.algorithms.cox import cox_likelihood
from teachreg.algorithms.multinomial import multinomial_likelihood
from teachreg.algorithms.newton import Ascent, Likelihood, maximise
from teachreg.algorithms.ordinal import null_thresholds, ordinal_likelihood
from teachreg.algorithms.risk_sets import RiskSets
from teachreg.algorithms.subsample import Evaluate, scaled, subsample_fit
from teachreg.algorithms.threads import one_thread, sum_across_cores


@one_thread()
def fit_cox(X: Matrix, offset: Vector, risk: RiskSets) -> Ascent:
    """Newton's method from β = 0. X has no intercept."""

    def on_rows(rows: Indices) -> Evaluate:
        return partial(
            cox_likelihood, X=take_rows(X, rows), offset=offset[rows], risk=risk.among(rows)
        )

    evaluate, start = partial(cox_likelihood, X=X, offset=offset, risk=risk), np.zeros(X.shape[1])
    if len(risk.gone) < 500 * max(len(start), 1):  # it is events, not rows, that a subsample needs
        return maximise(evaluate, start)
    return _maximise_large(evaluate, on_rows, len(X), start)


def fit_ordinal(X: Matrix, y: Indices, weights: Vector, offset: Vector) -> Ascent:
    """Newton's method from β = 0 and the thresholds that fit best there. X has no intercept."""
    zeta = null_thresholds(np.bincount(y, weights).astype(float)) + offset.mean()
    start = np.append(zeta, np.zeros(X.shape[1]))
    # The stopping rule is in standard errors, which huge or tiny weights would put out of reach.
    size = weights.mean()
    return scaled(_maximise_sum(ordinal_likelihood, start, X, y, weights / size, offset), size)


def fit_multinomial(X: Matrix, y: Indices, has_intercept: bool) -> Ascent:
    """Newton's method from the intercepts that fit best alone."""
    counts = np.bincount(y)
    start = np.zeros((len(counts) - 1, X.shape[1]))
    if has_intercept:
        start[:, 0] = np.log(counts[1:] / counts[0])
    return _maximise_sum(multinomial_likelihood, start.ravel(), X, y)


def idle_move(ascent: Ascent) -> Vector:
    """How far the coefficients went after ℓ had all but stopped rising.

    It is negligible at a finite maximum. On the way to infinity it tells more than the last step
    does, because by then the information is a difference of equal numbers and the step is noise.
    """
    if not ascent.converged:
        return ascent.coef - ascent.history[max(len(ascent.history) - 3, 0)].coef + ascent.step
    enough = ascent.likelihood.value - 1e-12 * abs(ascent.history[0].log_likelihood)
    return ascent.coef - next(it.coef for it in ascent.history if it.log_likelihood >= enough)


def summed(likelihood: Callable[..., Likelihood], X: Matrix, *by_row: np.ndarray) -> Evaluate:
    """A likelihood that is a sum over rows, worked out a block of rows at a time."""
    blocks = [(block, *(each[rows] for each in by_row)) for rows, block in row_blocks(X)]
    return lambda coef: sum_across_cores(lambda block: likelihood(coef, *block), blocks)


def _maximise_sum(
    likelihood: Callable[..., Likelihood], start: Vector, X: Matrix, *by_row: np.ndarray
) -> Ascent:
    def on_rows(rows: Indices) -> Evaluate:
        return summed(likelihood, take_rows(X, rows), *(each[rows] for each in by_row))

    return _maximise_large(summed(likelihood, X, *by_row), on_rows, len(X), start)


@one_thread()
def _maximise_large(
    evaluate: Evaluate, on_rows: Callable[[Indices], Evaluate], n: int, start: Vector
) -> Ascent:
    """Try the head start first. A far-out row that the subsample missed can make it hopeless."""
    rough = subsample_fit(on_rows, n, start)
    if rough is not None and (ascent := maximise(evaluate, rough.coef)).converged:
        return ascent
    return maximise(evaluate, start)
