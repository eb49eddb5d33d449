"""Smaller problems with the same answer, for data with very many columns.

Rotating the columns does not change ridge, PCR or PLS. So they can fit the data in the few
directions that the centred rows span.
"""

from collections.abc import Callable, Iterator

import numpy as np

from teachreg.algorithms.arrays import Indices, Mask, Matrix, Vector
from teachreg.algorithms.blocks import take_rows
from teachreg.algorithms.condense import LEAST_SHARE, SMALL, Problem
from teachreg.algorithms.factorise import invert_triangle, qr, safe_cholesky
from teachreg.algorithms.standardise import Scaling, deviations, reciprocal, standardise

BLOCK_CELLS = 100_000
FEWEST_COLUMNS = 250


def is_wide(X: Matrix) -> bool:
    return X.shape[1] >= 2 * len(X) and X.size > SMALL


def row_space(Z: Matrix) -> tuple[Matrix, Callable[[Matrix], Matrix]]:
    """A wide Z rotated into the few directions that its centred rows span, and the way back.

    The function turns the narrow matrix's coefficients, a column a model, into Z's.
    """
    if not is_wide(Z):
        return Z, lambda b: b
    products = (Z @ Z.T)[:-1, :-1]  # The last row follows from the others.
    squares = products.diagonal()
    R = safe_cholesky(products) if squares.min() > LEAST_SHARE * squares.max() else None
    if R is None:
        Q, R = qr(Z.T)
        return R.T, lambda b: Q @ b
    return _with_last_row(R.T), lambda b: Z[:-1].T @ (invert_triangle(R) @ b)


def rotated_split(
    X: Matrix, y: Vector, held_out: Mask, unit: float | None = None
) -> tuple[Problem, Matrix]:
    """The training rows standardised and rotated, and the held-out rows on the same axes.

    Given a `unit`, every column is divided by that in place of its deviation.
    """
    training, new = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    m = len(training) - 1

    def blocks(width: int) -> Iterator[Matrix]:
        for first in range(0, X.shape[1], width):
            yield _standardised(X[:, first : first + width], training, new, unit)

    rows = _triangle(blocks, len(X) - 1).T[:, :m]
    _, centred, of_y = standardise(y[training, None], y[training])
    scaling = Scaling(np.zeros(m), np.ones(m), of_y.y_mean, of_y.y_sd)
    return (_with_last_row(rows[:m]), centred, scaling), rows[m:]


def _standardised(X: Matrix, training: Indices, new: Indices, unit: float | None) -> Matrix:
    """The training rows but the last, then the new rows, all on the training rows' scale."""
    Z, m = take_rows(X, np.concatenate([np.roll(training, 1), new])), len(training)
    Z -= Z[0].copy()
    shift = Z[:m].mean(axis=0)
    Z -= shift
    sd = deviations(Z[:m], X[training[-1]] + shift)
    Z *= reciprocal(sd) if unit is None else (sd > 0) / unit
    return Z[1:]


def _triangle(blocks: Callable[[int], Iterator[Matrix]], n: int) -> Matrix:
    """R with R'R = ZZ', from blocks of Z's columns: by ZZ' where that is safe, else by QR."""
    width = max(BLOCK_CELLS // n, FEWEST_COLUMNS)
    products = np.zeros((n, n))
    for Z in blocks(width):
        products += Z @ Z.T
    R = safe_cholesky(products)
    if R is None:
        R = np.empty((0, n))
        for Z in blocks(max(width, 4 * n)):
            R = np.linalg.qr(np.vstack([R, Z.T]), mode="r")
    return R


def _with_last_row(rows: Matrix) -> Matrix:
    """Centred rows add up to zero."""
    return np.vstack([rows, -rows.sum(axis=0)])
