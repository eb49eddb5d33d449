"""Newton's method with step halving, which maximises every likelihood in the library."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from teachreg.algorithms.arrays import Matrix, Vector

MAX_HALVINGS = 60


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log-likelihood ℓ at one point, with its score U = ℓ′ and its information I = −ℓ″."""

    value: float
    score: Vector
    information: Matrix

    def __add__(self, other: "Likelihood") -> "Likelihood":
        """Independent rows add their log-likelihoods, and so the derivatives too."""
        return Likelihood(
            self.value + other.value, self.score + other.score, self.information + other.information
        )


@dataclass(frozen=True, eq=False)
class Iteration:
    """A point on the way up, and how often the step that led to it was halved."""

    coef: Vector
    log_likelihood: float
    halvings: int


@dataclass(frozen=True, eq=False)
class Ascent:
    """Where Newton's method stopped. `history` begins with the starting point.

    `converged` says that ℓ has stopped rising. It also does so on its way to a maximum at
    infinity, which `separation.runs_away` tells from `step`, the last full step worked out.
    """

    coef: Vector
    likelihood: Likelihood
    step: Vector
    converged: bool
    history: tuple[Iteration, ...]

    def covariance(self) -> Matrix:
        """The inverse of the information."""
        identity = np.eye(len(self.coef))
        return lapack.dposv(self.likelihood.information, identity)[1] if identity.size else identity


def maximise(
    evaluate: Callable[[Vector], Likelihood],
    start: Vector,
    *,
    tolerance: float = 1e-14,
    max_iterations: int = 100,
) -> Ascent:
    """Maximise a concave ℓ(β) by repeating β ← β + I⁻¹U.

    U′I⁻¹U is the squared length of the step in standard errors, and twice the rise in ℓ that it
    promises. We stop when it is below `tolerance`, a rule that no choice of units can change.
    """
    coef, here, step = start, evaluate(start), np.zeros_like(start)
    history = [Iteration(coef, here.value, 0)]
    while len(history) <= max_iterations and (proposal := newton_step(here)) is not None:
        step = proposal
        last_digits = here.information.diagonal() @ (1e-15 * coef) ** 2  # no step can mend these
        if here.score @ step < tolerance + last_digits:
            return Ascent(coef + step, here, step, True, tuple(history))
        if (landing := halve_until_higher(evaluate, coef, here, step)) is None:
            break
        coef, here, halvings = landing
        history.append(Iteration(coef, here.value, halvings))
    return Ascent(coef, here, step, False, tuple(history))


def newton_step(here: Likelihood) -> Vector | None:
    """Solve I·step = U. There is no step if ℓ is flat in some direction, to within rounding."""
    if not here.score.size:
        return here.score
    root, step, failed = lapack.dposv(here.information, here.score)  # by Cholesky: I = R′R
    pivots = zip(root.diagonal().tolist(), here.information.diagonal().tolist(), strict=True)
    return step if not failed and all(r * r > 1e-13 * whole for r, whole in pivots) else None


@np.errstate(all="ignore")  # An overshoot may overflow; it is then turned down.
def halve_until_higher(
    evaluate: Callable[[Vector], Likelihood], coef: Vector, here: Likelihood, step: Vector
) -> tuple[Vector, Likelihood, int] | None:
    """Take the first of step, step/2, step/4, ... that does not lower ℓ."""
    rounding = 1e-12 * abs(here.value)
    trial = coef + step
    for halvings in range(MAX_HALVINGS):
        there = evaluate(trial)
        # A concave ℓ that still slopes upwards has risen, even if rounding hides the rise.
        higher = there.value >= here.value - rounding or there.score @ step > 0
        if higher and math.isfinite(there.value):
            return trial, there, halvings
        trial = coef + step / 2 ** (halvings + 1)
    return None
