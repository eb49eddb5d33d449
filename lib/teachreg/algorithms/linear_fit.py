"""What surrounds `least_squares` in a fit: weights, a short cut for many rows, and refinement."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from teachreg.algorithms.arrays import Matrix, Vector
from teachreg.algorithms.basis import Basis
from teachreg.algorithms.blocks import column_sums, row_sums, weighted_gram
from teachreg.algorithms.factorise import safe_cholesky
from teachreg.algorithms.inference import standard_errors
from teachreg.algorithms.least_squares import least_squares, unscaled_covariance
from teachreg.algorithms.refinement import refine

LARGE = 20_000  # entries of X
EPSILON = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class LinearSolution:
    """`beta` is for the columns of X; `working`, `R` and `unscaled` are for those of Z."""

    beta: Vector
    working: Vector
    R: Matrix
    unscaled: Matrix
    residuals: Vector
    sse: float


def solve_linear(
    X: Matrix, y: Vector, weights: Vector | None, basis: Basis, has_intercept: bool
) -> LinearSolution:
    """Minimise the sum of w_i (y_i - x_i'beta)^2."""
    level = y.sum() / len(y) if has_intercept else 0.0
    centred = y - level
    solved = least_squares(*_equivalent_problem(basis, centred, weights))
    residuals = np.subtract(centred, row_sums(basis.Z, solved.beta), out=centred)
    working, unscaled = solved.beta, unscaled_covariance(solved.R)
    working[0] += level
    solution = LinearSolution(
        basis.T.dot(working), working, solved.R, unscaled, residuals, _sse(residuals, weights)
    )
    if not _digits_in_doubt(solution, basis):
        return solution
    beta, residuals = refine(X, y, weights, basis, unscaled, solution.beta, residuals)
    return replace(solution, beta=beta, residuals=residuals, sse=_sse(residuals, weights))


def weighted(rows: Matrix, weights: Vector | None) -> Matrix:
    """Each row times the root of its weight: this turns weighted least squares into plain."""
    return rows if weights is None else (rows.T * np.sqrt(weights)).T


def _equivalent_problem(basis: Basis, y: Vector, weights: Vector | None) -> tuple[Matrix, Vector]:
    """Unweighted rows with the same normal equations. Many rows give way to R, as R'R = Z'WZ."""
    Z = basis.Z
    if Z.size > LARGE:
        R = basis.R if weights is None else safe_cholesky(weighted_gram(Z, weights))
        if R is not None:
            totals = column_sums(Z, y if weights is None else weights * y)
            return R, solve_triangular(R, totals, trans="T")
    return weighted(Z, weights), weighted(y, weights)


def _sse(residuals: Vector, weights: Vector | None) -> float:
    e = weighted(residuals, weights)
    return float(e.dot(e))


def _digits_in_doubt(solution: LinearSolution, basis: Basis) -> bool:
    """Whether rounding may have reached the twelfth digit of a coefficient."""
    small = basis.Z.size <= LARGE
    if small and basis.shear is not None:
        return True
    lengths = np.sqrt(solution.R.T.dot(solution.R).diagonal())
    sensitivity, misfit = np.sqrt(solution.unscaled.diagonal()), math.sqrt(solution.sse)
    error = EPSILON * lengths.dot(np.abs(solution.working) + misfit * sensitivity)
    # On many rows refinement is slow, so it must also matter beside the standard errors.
    if not small and error <= 1e-6 * misfit / math.sqrt(len(basis.Z)):
        return False
    if basis.shear is not None:
        sensitivity = standard_errors(basis.T, solution.unscaled)
    return bool(np.count_nonzero(1e12 * error * sensitivity > np.abs(solution.beta)))
