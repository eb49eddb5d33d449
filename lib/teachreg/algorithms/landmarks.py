"""Nyström's approximation of a kernel, from its values at a few landmark rows."""

from dataclasses import dataclass

import numpy as np

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.kernel_blocks import kernel_times
from teachreg.algorithms.kernels import Kernel

FIRST_LANDMARKS, MOST_LANDMARKS = 24, 400
SAMPLE_ROWS = 1000
BLOCK_ROWS = 250


@dataclass(frozen=True, eq=False)
class Features:
    """F = [1, K(X, landmarks) W], which is never stored.

    Without its first column, FF' is close to K(X, X): the diagonal lacks `lost` on average.
    """

    kernel: Kernel
    X: Matrix
    landmarks: Matrix
    W: Matrix
    lost: float

    @property
    def width(self) -> int:
        return 1 + self.W.shape[1]

    def times(self, coef: Vector) -> Vector:
        """F coef."""
        return coef[0] + kernel_times(self.kernel, self.X, self.landmarks, self.W @ coef[1:])

    def pull(self, a: Vector) -> Vector:
        """F'a."""
        return np.append(a.sum(), kernel_times(self.kernel, self.landmarks, self.X, a) @ self.W)

    def gram(self, rows: Indices) -> Matrix:
        """F'F over these rows, estimated from a sample if they are many."""
        some = rows[:: 1 + len(rows) // (SAMPLE_ROWS + 10 * self.width)]
        total = np.zeros((self.width, self.width))
        for first in range(0, len(some), BLOCK_ROWS):
            K = self.kernel.matrix(self.X[some[first : first + BLOCK_ROWS]], self.landmarks)
            F = np.column_stack([np.ones(len(K)), K @ self.W])
            total += F.T @ F
        return total * (len(rows) / max(len(some), 1))


def few_features(X: Matrix, kernel: Kernel, negligible: float) -> Features:
    """Double the landmarks until what is lost is negligible, or no longer falls fast.

    A row is drawn with a chance in proportion to what it still lacks.
    """
    n, p = X.shape
    most = min(MOST_LANDMARKS, 4 * np.sqrt(n))
    if kernel.name == "linear" and p <= most:
        return Features(kernel, X, np.eye(p), np.eye(p), 0.0)
    rng = np.random.default_rng(0)
    sample = X[rng.choice(n, min(n, SAMPLE_ROWS), replace=False)]
    landmarks, lacking = X[:0], kernel.diagonal(sample)
    while True:
        before, count = lacking.mean(), max(len(landmarks), FIRST_LANDMARKS)
        drawn = np.argsort(-lacking / rng.exponential(size=len(sample)))[:count]
        landmarks = np.vstack([landmarks, sample[drawn]])
        W = _inverse_root(kernel.matrix(landmarks, landmarks))
        blocks = np.array_split(sample, 1 + len(sample) // BLOCK_ROWS)
        kept = [np.square(kernel.matrix(block, landmarks) @ W).sum(axis=1) for block in blocks]
        lacking = np.maximum(kernel.diagonal(sample) - np.concatenate(kept), 0)
        lost = float(lacking.mean())
        is_slow = lost > before / 3 and len(landmarks) > FIRST_LANDMARKS
        if lost <= negligible or is_slow or 2 * len(landmarks) > most:
            return Features(kernel, X, landmarks, W, lost)


def _inverse_root(K: Matrix) -> Matrix:
    """W with W'KW = I, leaving out the directions in which K is zero."""
    values, vectors = np.linalg.eigh(K)
    kept = values > 1e-12 * values[-1]
    return vectors[:, kept] / np.sqrt(values[kept])
