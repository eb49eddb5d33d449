"""The elastic net's path on a few columns, by guessing each coefficient's sign.

With the right signs, the optimality conditions are linear equations. A coefficient is non-zero
exactly where b_j + z_j'e / n, the value that a sweep would threshold, is further out than l1.
"""

from collections.abc import Iterator

import numpy as np

from teachreg.algorithms.active_system import ActiveSystem
from teachreg.algorithms.arrays import Matrix, Vector
from teachreg.algorithms.bordered import damped_solve
from teachreg.algorithms.coordinate_descent import (
    Descent,
    Round,
    elastic_net,
    tolerance_for,
    worst_gaps,
)

MOST_GUESSES = 5


def guessed_path(Z: Matrix, y: Vector, l1s: Vector, l2s: Vector) -> Iterator[Descent]:
    """The solution at each falling pair of penalties. Descent mends any guess that fails."""
    equations, solve = _Equations(Z, y), ActiveSystem(Z).solve
    B = np.zeros((len(l1s), Z.shape[1]))
    mended: dict[int, Descent] = {}
    steps = np.diff(l1s)
    strides = [0.0, *np.minimum(steps[1:] / steps[:-1], 2.0).tolist(), 0.0]
    ahead = value = equations.pull
    for k, (l1, l2) in enumerate(zip(l1s.tolist(), l2s.tolist(), strict=True)):
        b, reached = equations.guess(ahead, l1, l2)
        if b is None:
            mended[k] = elastic_net(Z, y, l1, l2, B[k - 1], solve)  # The last row is still zero.
            b, reached = mended[k].coef, equations.values(mended[k].coef)
        B[k], ahead, value = b, reached + strides[k] * (reached - value), reached
    gaps = worst_gaps(Z, y, B, l1s, l2s)
    holds, counts = gaps <= tolerance_for(y, B), np.count_nonzero(B, axis=1).tolist()
    for k, l1 in enumerate(l1s):
        if k in mended:
            yield mended[k]
        elif holds[k]:
            yield Descent(B[k], [Round(l1, counts[k], gaps[k])], converged=True)
        else:
            yield elastic_net(Z, y, l1, l2s[k], B[k], solve)


class _Equations:
    """Solves (Z_A'Z_A / n + l2 I) b_A = Z_A'y / n - l1 signs_A, for the columns A with a sign."""

    def __init__(self, Z: Matrix, y: Vector) -> None:
        products, self.pull = Z.T @ Z / len(y), y @ Z / len(y)
        self._products, self._others = products, products - np.eye(len(products))
        self._last, self._block = b"", products

    def values(self, b: Vector) -> Vector:
        """b + Z'e / n."""
        return self.pull - np.dot(self._others, b)

    def guess(self, values: Vector, l1: float, l2: float) -> tuple[Vector | None, Vector]:
        """Solve with the signs that `values` imply, until the solution implies the same ones."""
        edges = np.array([-l1, l1]) * (1 + 1e-13)  # A tie leaves the coefficient at zero.
        signs = edges.searchsorted(values) - 1
        for _ in range(MOST_GUESSES):
            b = self._solve(signs, l1, l2)
            values, tried = self.values(b), signs
            signs = edges.searchsorted(values) - 1
            if signs.tobytes() == tried.tobytes():
                return b, values
        return None, values

    def _solve(self, signs: Vector, l1: float, l2: float) -> Vector:
        b, A = np.zeros(len(signs)), signs.nonzero()[0]
        if A.tobytes() != self._last:
            self._last, self._block = A.tobytes(), self._products.take(A, 0).take(A, 1)
        if A.size:
            b[A] = damped_solve(self._block, l2, (self.pull - l1 * signs)[A])
        return b
