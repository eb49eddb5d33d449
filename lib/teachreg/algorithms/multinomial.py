"""The multinomial logit model: log(π_k / π_0) = x′β_k for classes k = 1, ..., K − 1."""

from functools import cache

import numpy as np

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.blocks import Block, cross_product
from teachreg.algorithms.newton import Likelihood

MOST_PAIRED_COLUMNS = 32
PRODUCT_CELLS = 320_000


def multinomial_likelihood(coef: Vector, X: Block, y: Indices) -> Likelihood:
    """ℓ = Σ log π of each row's own class, where `coef` holds β_1, then β_2, and so on.

    The score for β_k is X′(y_k − π_k), with y_k = 1 in class k. The information that links β_k
    and β_l is X′WX, with weights π_k (1 − π_k) if k = l and −π_k π_l otherwise.
    """
    q = X.shape[1]
    B = coef.reshape(-1, q)
    m = len(B)
    log_pi = log_probabilities(B @ X.T)
    pi = np.exp(log_pi)
    observed = y == np.arange(m + 1)[:, None]

    pairs = pair_products(X, pi)
    information = -pairs[1:, :, 1:]
    for k in range(m):
        # 1 − π_k is the sum of the other probabilities, so the pairs give these blocks too.
        information[k, :, k] = pairs[k + 1].sum(axis=1)
    return Likelihood(
        value=np.vdot(log_pi, observed),
        score=((observed[1:] - pi[1:]) @ X).ravel(),
        information=information.reshape(m * q, m * q),
    )


def pair_products(X: Block, pi: Matrix) -> Matrix:
    """Block [k, :, l] is X′WX with the weights π_k π_l, or zero if k = l."""
    K, q = len(pi), X.shape[1]
    first, second = _below_diagonal(K, 1)
    if isinstance(X, np.ndarray) and K > 3 and q <= min(2 * len(first), MOST_PAIRED_COLUMNS):
        blocks = _all_at_once(X, pi, first, second)
    else:
        blocks = np.array(
            [cross_product(X, pi[k] * pi[j]) for k, j in zip(first, second, strict=True)]
        )
    pairs = np.zeros((K, q, K, q))
    pairs[first, :, second] = pairs[second, :, first] = blocks
    return pairs


def _all_at_once(X: Matrix, pi: Matrix, first: Indices, second: Indices) -> Matrix:
    """Every pair of classes weights the same products x_a x_b, so form those only once."""
    q = X.shape[1]
    a, b = _below_diagonal(q, 0)
    size = max(PRODUCT_CELLS // (len(a) + len(first)), 100)
    sums = np.zeros((len(a), len(first)))
    for start in range(0, len(X), size):
        x, p = X[start : start + size].T, pi[:, start : start + size]
        sums += np.dot(_products(x, 0), _products(p, 1).T)
    blocks = np.empty((len(first), q, q))
    blocks[:, a, b] = blocks[:, b, a] = sums.T
    return blocks


@cache
def _below_diagonal(size: int, gap: int) -> tuple[Indices, ...]:
    """The pairs j, i of `_products`, in its order."""
    return np.tril_indices(size, -gap)


def _products(rows: Matrix, gap: int) -> Matrix:
    """rows[j] * rows[i] for each j in turn, and each i up to j − `gap`."""
    count = len(rows) - gap
    products = np.empty((count * (count + 1) // 2, rows.shape[1]))
    for j in range(count):
        np.multiply(rows[j + gap], rows[: j + 1], out=products[j * (j + 1) // 2 :][: j + 1])
    return products


def log_probabilities(eta: Matrix) -> Matrix:
    """log π_k = η_k − log Σ e^η, a row a class, from the log odds η against class 0."""
    eta = np.concatenate([np.zeros((1, eta.shape[1])), eta])
    eta -= eta.max(axis=0)  # changes no probability, and keeps exp from overflowing
    return eta - np.log(np.exp(eta).sum(axis=0))
