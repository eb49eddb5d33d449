"""Sums over the rows of a large X, taken a block at a time so that each block stays in cache."""

import weakref
from typing import Any

import numpy as np

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.sparse import SplitRows, sparse_columns
from teachreg.algorithms.threads import across_cores, sum_across_cores

# Rows of X, as a NumPy array or as `SplitRows`. Both give `X @ coef` and `X.T @ values`.
Block = Any

BLOCK_CELLS = 200_000
SPARSE_ROWS = 25_000

# Finding the zeros takes a pass over X, so a read-only X keeps its blocks for as long as it lives.
_split_already: dict[int, list[tuple[slice, Block]]] = {}


def cross_product(X: Block, weights: Vector) -> Matrix:
    """X′WX, where W has these non-negative weights on its diagonal."""
    if isinstance(X, SplitRows):
        return X.cross_product(weights)
    return _square(X * np.sqrt(weights)[:, None])


def gram(X: Matrix) -> Matrix:
    """X′X. BLAS would share out the columns among the cores, and tall data have too few."""
    if X.size <= BLOCK_CELLS:
        return _square(X)

    def of_block(block: Block) -> Matrix:
        if isinstance(block, SplitRows):
            return block.cross_product(np.ones(block.shape[0]))
        return _square(block if block.flags.forc else block.copy(order="K"))

    return sum_across_cores(of_block, [block for _, block in row_blocks(X)])


def weighted_gram(X: Matrix, weights: Vector) -> Matrix:
    """X′WX, without a second copy of X."""
    return sum_across_cores(lambda part: cross_product(part[1], weights[part[0]]), row_blocks(X))


def row_sums(X: Matrix, coef: Vector) -> Vector:
    """Xβ."""
    if X.size <= BLOCK_CELLS:
        return X.dot(coef)
    sums = np.empty(len(X))
    across_cores(lambda part: np.copyto(sums[part[0]], part[1] @ coef), row_blocks(X))
    return sums


def column_sums(X: Matrix, values: Vector) -> Vector:
    """X′v."""
    return sum_across_cores(lambda part: part[1].T @ values[part[0]], row_blocks(X))


def row_slices(X: Matrix) -> list[slice]:
    """Runs of rows that fit in the cache, yet are much taller than wide."""
    n, width = X.shape
    return _slices(n, max(BLOCK_CELLS // max(width, 12), 8 * width))


def row_blocks(X: Matrix) -> list[tuple[slice, Block]]:
    """Cut X into blocks of rows. Where it is mostly the zeros of dummies, they are left out."""
    if id(X) in _split_already:
        return _split_already[id(X)]
    if (sparse := sparse_columns(X)) is None:
        return [(rows, X[rows]) for rows in row_slices(X)]
    blocks = across_cores(
        lambda rows: (rows, SplitRows.of(X[rows], sparse)), _slices(len(X), SPARSE_ROWS)
    )
    if X.flags.owndata and not X.flags.writeable:
        _split_already[id(X)] = blocks
        weakref.finalize(X, _split_already.pop, id(X), None)
    return blocks


def take_rows(X: Matrix, rows: Indices) -> Matrix:
    """These rows of X, still stored column by column."""
    return X.T.take(rows, axis=1).T


def _square(X: Matrix) -> Matrix:
    # Unlike `@`, np.dot lets other threads run while it works out a small result.
    return np.dot(X.T, X)


def _slices(n: int, longest: int) -> list[slice]:
    """Runs of equal length. Several come in an even number, which two cores can share."""
    count = -(-n // longest)
    count += count > 1 and count % 2
    return [slice(n * k // count, n * (k + 1) // count) for k in range(count)]
