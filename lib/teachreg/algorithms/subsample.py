"""A head start for Newton's method on large data: fit a part of the rows, then follow the score.

It only saves passes over all the rows. The estimate is still where Newton's method stops.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import lapack

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.newton import Ascent, Likelihood, maximise

MIN_ROWS = 20_000
SHARE = 16
MOST_SCORE_STEPS = 30
MOST_OVERSHOOTS = 3

Evaluate = Callable[[Vector], Likelihood]
Score = Callable[[Vector], Vector]


def maximise_large(
    newton_from: Callable[[Vector], Ascent], score_at: Score, rough: Ascent | None, start: Vector
) -> Ascent:
    """Newton's method from where the score leads a `rough` fit, or failing that from `start`."""
    if rough is not None:
        with np.errstate(all="ignore"):
            ascent = newton_from(follow_the_score(score_at, rough))
        # A far-out row that the subsample missed can make its estimate a hopeless start.
        if ascent.converged and not _has_flattened(ascent, rough):
            return ascent
    return newton_from(start)


def _has_flattened(ascent: Ascent, rough: Ascent) -> bool:
    """Whether ℓ has lost nearly all its curvature in some direction.

    The maximum may then lie at infinity, which takes Newton's whole path to tell.
    """
    kept = ascent.likelihood.information - 1e-6 * rough.likelihood.information
    return bool(lapack.dpotrf(kept)[1])


def has_rows_to_spare(n: int, parameters: int) -> bool:
    """Whether a subsample saves time, and still has 20 rows for each parameter."""
    return n >= max(MIN_ROWS, 20 * SHARE * parameters)


def has_costly_information(n: int, parameters: int) -> bool:
    """Whether one information costs as much as several scores."""
    return n >= 5000 and parameters >= 30


def one_in(share: int, n: int) -> Indices:
    """One row drawn from each run of `share` rows, which serves sorted and periodic data alike."""
    rows = np.arange(0, n - share + 1, share)
    return rows + np.random.default_rng(0).integers(share, size=len(rows))


def rough_fit(evaluate: Evaluate, start: Vector, share: int) -> Ascent | None:
    """Maximise the likelihood of a subsample, and scale it up to stand for all the rows.

    There is no fit if it has no clear maximum, as when the subsample misses a rare level.
    """
    with np.errstate(all="ignore"):
        ascent = maximise(evaluate, start, tolerance=1e-5, max_iterations=9)
    # The way to a maximum at infinity is slow: it cannot meet this tolerance in nine steps.
    return scaled(ascent, share) if ascent.converged else None


def scaled(ascent: Ascent, factor: float) -> Ascent:
    """The same ascent, had every row counted `factor` times."""
    at = ascent.likelihood
    history = (replace(it, log_likelihood=factor * it.log_likelihood) for it in ascent.history)
    likelihood = Likelihood(factor * at.value, factor * at.score, factor * at.information)
    return replace(ascent, likelihood=likelihood, history=tuple(history))


def follow_the_score(score_at: Score, rough: Ascent) -> Vector:
    """Close in on the maximum for all the rows without their information, the costly part.

    The rough fit's information stands in for it, and the BFGS update corrects that by what each
    step shows of the curvature. We stop when one more step will do, or the steps go astray.
    """
    coef, inverse = rough.coef, rough.covariance()
    score, overshoots = score_at(coef), 0
    for _ in range(MOST_SCORE_STEPS):
        step = inverse @ score
        after = score_at(coef + step)
        progress = (after @ inverse @ after) / (score @ step)
        if not (np.isfinite(progress) and after @ step < score @ step):
            break
        inverse = _bfgs_update(inverse, step, score - after)
        if after @ step > -score @ step:
            coef, score = coef + step, after
            if progress * (score @ inverse @ score) < 2e-15:
                return coef + inverse @ score
        # The slope has more than reversed, so we stay put and keep only what the step taught us.
        elif (overshoots := overshoots + 1) > MOST_OVERSHOOTS:
            break
    return coef


def _bfgs_update(inverse: Matrix, step: Vector, fall: Vector) -> Matrix:
    """Change the inverse information so that it turns the `fall` in the score into `step`."""
    curvature, expected = step @ fall, inverse @ fall
    half = np.outer(step / curvature, step * (1 + fall @ expected / curvature) / 2 - expected)
    return inverse + half + half.T
