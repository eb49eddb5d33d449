"""Take SMO to an exact answer without ever holding the whole kernel matrix.

SMO soon finds roughly which rows lie on the tube's edge, but is slow to settle their
coefficients, so Newton steps do that. Both work on a set of rows: the free ones, and some of
those that are out of place. The set is chosen afresh until none is.
"""

from dataclasses import dataclass

import numpy as np

from teachreg.algorithms.arrays import Indices, Matrix, Vector
from teachreg.algorithms.free_set import is_free, newton_steps, without_crumbs
from teachreg.algorithms.kernel_blocks import (
    UnstoredMatrix,
    kernel_times,
    stored_matrix,
    symmetric_times,
)
from teachreg.algorithms.kernels import Kernel
from teachreg.algorithms.smo import dual_objective, intercept_range, shifts, smo
from teachreg.algorithms.svr_start import head_start

TOLERANCE = 1e-8
NEW_ROWS = 600
MOST_FREE_ROWS = 4000
# With more free rows than one set holds, no Newton step can finish the job, and the last digits
# come slowly. This is where libsvm always stops.
LOOSE_TOLERANCE = 1e-3
# A working set's kernel matrix is stored only up to this size, and unless the data are large.
MOST_STORED_ROWS, LARGE = 1200, 20_000
# Newton steps pay once the violation times the number of free rows is below this.
NEAR = 40
MAX_ROUNDS = 500


@dataclass(frozen=True)
class Round:
    """The dual objective, and by how much the worst pair of rows is out of place."""

    objective: float
    violation: float
    support_vectors: int


@dataclass(frozen=True, eq=False)
class Tube:
    """The dual coefficients a, the intercept b, and the residuals y - b - Ka."""

    a: Vector
    intercept: float
    residuals: Vector
    history: tuple[Round, ...]
    converged: bool


def fit_tube(X: Matrix, y: Vector, kernel: Kernel, C: float, epsilon: float) -> Tube:
    """Minimise |w|^2 / 2 + C sum_i max(|y_i - f(x_i)| - epsilon, 0), through its dual."""
    a = without_crumbs(head_start(X, y, kernel, C, epsilon), C)
    r = y - symmetric_times(kernel, X, a)
    rng = np.random.default_rng(0)
    history: list[Round] = []
    while True:
        least, most = intercept_range(r, a, C, epsilon)
        violation = max(least - most, 0.0)
        history.append(Round(dual_objective(y, r, a, epsilon), violation, int((a != 0).sum())))
        tolerance = TOLERANCE if is_free(a, C).sum() <= MOST_FREE_ROWS else LOOSE_TOLERANCE
        if violation < tolerance or len(history) > MAX_ROUNDS:
            b = (least + most) / 2
            return Tube(a, b, r - b, tuple(history), converged=violation < tolerance)
        rows = _working_set(r, a, C, epsilon, rng)
        # On large data, updating r costs more than a stored matrix would save.
        store = len(rows) <= MOST_STORED_ROWS and len(y) <= LARGE
        better = _improve(kernel, X[rows], r[rows], a[rows], C, epsilon, violation, store)
        r -= kernel_times(kernel, X, X[rows], better - a[rows])
        a[rows] = better


def _working_set(
    r: Vector, a: Vector, C: float, epsilon: float, rng: np.random.Generator
) -> Indices:
    """The free rows, and of the others some that want to rise and some that want to fall."""
    free = np.flatnonzero(is_free(a, C))
    if len(a) <= NEW_ROWS + min(len(free), MOST_FREE_ROWS):
        return np.arange(len(a))
    up, down = shifts(a, C, epsilon)
    up += r
    down += r
    b = np.median(up[free]) if len(free) else (up.max() + down.min()) / 2
    chosen = [rng.permutation(free)[:MOST_FREE_ROWS], np.array([up.argmax(), down.argmin()])]
    most = max(NEW_ROWS, len(chosen[0]) // 2) // 2
    for cost in (np.subtract(b, up, out=up), np.subtract(down, b, out=down)):
        cost[free] = np.inf
        keen = np.flatnonzero(cost < 0)
        # The very worst rows tend to be neighbours, whom one step satisfies. A mixture does more.
        cost[keen] /= rng.uniform(1e-9, 1, len(keen)) ** 3
        count = min(most, 50 + 2 * len(keen))
        chosen.append(np.argpartition(cost, count)[:count].copy())
    return np.unique(np.concatenate(chosen))


def _improve(
    kernel: Kernel,
    X: Matrix,
    r: Vector,
    a: Vector,
    C: float,
    epsilon: float,
    violation: float,
    store: bool,
) -> Vector:
    """Cut the violation fivefold, by SMO with Newton steps where it slows or the end is near."""
    K = stored_matrix(kernel, X) if store else UnstoredMatrix(kernel, X)
    goal = max(violation / 5, TOLERANCE / 2)
    for _ in range(10):
        # The more rows are free, the dearer a Newton step, and the longer SMO may try alone.
        steps = 20 + len(a) // 3 + int(is_free(a, C).sum()) ** 2 // 800
        a, r = smo(K, r, a, C, epsilon, goal, steps)
        free = np.flatnonzero(is_free(a, C))
        is_slow = np.subtract(*intercept_range(r, a, C, epsilon)) >= goal
        if len(free) > 1 and (is_slow or violation * len(free) < NEAR):
            before = a.copy()
            a[free] = newton_steps(kernel, X[free], r[free], a[free], C, epsilon)
            r -= K @ (a - before)
        if np.subtract(*intercept_range(r, a, C, epsilon)) < goal:
            break
    return without_crumbs(a, C)
