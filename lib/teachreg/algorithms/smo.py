"""Support vector regression by sequential minimal optimisation.

The fit is f(x) = b + sum_i a_i k(x_i, x). The dual coefficients a minimise

    a'Ka / 2 - y'a + epsilon sum_i |a_i|,   subject to sum_i a_i = 0 and |a_i| <= C.

Throughout, r = y - Ka holds the residuals before the intercept b is taken off.
"""

from typing import Protocol

import numpy as np

from teachreg.algorithms.arrays import Vector


class Rows(Protocol):
    """All that SMO asks of the kernel matrix, which need not be stored."""

    def __getitem__(self, i: int | np.intp, /) -> Vector: ...

    def diagonal(self) -> Vector: ...


def smo(
    K: Rows, r: Vector, a: Vector, C: float, epsilon: float, tolerance: float, max_steps: int
) -> tuple[Vector, Vector]:
    """Improve a, and r with it, by moving weight from one row to another, a pair at a time.

    Row i has most to gain from a rise, and row j is the partner with which the objective falls
    furthest. No pair can gain once the highest `up` is within `tolerance` of the lowest `down`.
    """
    a, r = a.copy(), r.copy()
    up_shift, down_shift = shifts(a, C, epsilon)
    half_diagonal = K.diagonal() / 2 * (1 + 1e-12) + 1e-300  # equal rows must not divide by zero
    for _ in range(max_steps):
        up = r + up_shift
        i = up.argmax()
        gain = np.maximum(up[i] - r - down_shift, 0)
        if gain.max() < tolerance:
            break
        half_curvature = half_diagonal[i] + half_diagonal - K[i]
        j = (gain * gain / half_curvature).argmax()
        # The objective has a corner at zero, so a coefficient stops there as well as at C.
        ceiling, floor = (0.0 if a[i] < 0 else C), (0.0 if a[j] > 0 else -C)
        step = min(gain[j] / (2 * half_curvature[j]), ceiling - a[i], a[j] - floor)
        a[i] = ceiling if step == ceiling - a[i] else a[i] + step
        a[j] = floor if step == a[j] - floor else a[j] - step
        r -= step * (K[i] - K[j])
        for k in (i, j):
            up_shift[k] = -np.inf if a[k] >= C else epsilon if a[k] < 0 else -epsilon
            down_shift[k] = np.inf if a[k] <= -C else -epsilon if a[k] > 0 else epsilon
    return a, r


def shifts(a: Vector, C: float, epsilon: float) -> tuple[Vector, Vector]:
    """Added to r, these give `up`, the gain from raising each a_i, and `down`, the loss from
    lowering it. They are infinite where a_i is at its bound and cannot move that way.
    """
    up = np.where(a >= C, -np.inf, np.where(a < 0, epsilon, -epsilon))
    down = np.where(a <= -C, np.inf, np.where(a > 0, -epsilon, epsilon))
    return up, down


def intercept_range(r: Vector, a: Vector, C: float, epsilon: float) -> tuple[float, float]:
    """The least and the most that b may be. At the optimum the least does not exceed the most."""
    up_shift, down_shift = shifts(a, C, epsilon)
    return float((r + up_shift).max()), float((r + down_shift).min())


def dual_objective(y: Vector, r: Vector, a: Vector, epsilon: float) -> float:
    return float(epsilon * np.abs(a).sum() - a @ (y + r) / 2)
