"""Kernels: k(x, x') says how alike two rows are."""

from dataclasses import dataclass

import numpy as np

from teachreg.algorithms.arrays import Matrix, Vector


@dataclass(frozen=True)
class Kernel:
    """linear: x'z. polynomial: (gamma x'z + coef0)^degree. rbf: exp(-gamma |x - z|^2)."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 1.0

    def matrix(self, A: Matrix, B: Matrix) -> Matrix:
        """k(a, b) for each row a of A and each row b of B."""
        return self.shape(self.left(A) @ self.right(B))

    def diagonal(self, A: Matrix) -> Vector:
        """k(a, a) for each row a of A."""
        if self.name == "rbf":
            return np.ones(len(A))
        squares = _square_lengths(A)
        return squares if self.name == "linear" else self.shape(self.gamma * squares + self.coef0)

    def left(self, A: Matrix) -> Matrix:
        """Extra columns let left(A) @ right(B) give all that is inside the kernel's brackets."""
        if self.name == "linear":
            return A
        extra = [_square_lengths(A)] if self.name == "rbf" else []
        return np.column_stack([A, np.ones(len(A)), *extra])

    def right(self, B: Matrix) -> Matrix:
        if self.name == "linear":
            return B.T
        ones = np.ones(len(B))
        if self.name == "polynomial":
            return np.vstack([self.gamma * B.T, self.coef0 * ones])
        return self.gamma * np.vstack([2 * B.T, -_square_lengths(B), -ones])

    def shape(self, inside: Matrix) -> Matrix:
        """The kernel's values, written over what is inside its brackets."""
        if self.name == "rbf":
            return np.exp(inside, out=inside)
        if self.name == "polynomial":
            # Repeated products are many times faster than a general power.
            base = inside.copy()
            for _ in range(self.degree - 1):
                inside *= base
        return inside


def _square_lengths(A: Matrix) -> Vector:
    return np.einsum("ij,ij->i", A, A)
