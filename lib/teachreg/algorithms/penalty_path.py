"""Solutions for a falling sequence of penalties, each started from the ones before."""

from collections.abc import Iterator

import numpy as np

from teachreg.algorithms.active_system import ActiveSystem
from teachreg.algorithms.arrays import Indices, Mask, Matrix, Vector
from teachreg.algorithms.coordinate_descent import Descent, Round, elastic_net
from teachreg.algorithms.lasso_knots import traced_path
from teachreg.algorithms.sign_guess import guessed_path

GRID_SIZE = 100
# From one penalty to the next, l1 falls at most to this share, so that few columns enter at once.
LONGEST_STRIDE = 0.7
# Screening pays only where there are many columns to skip.
SCREEN_ABOVE = 400
# With correlated columns thousands look likely, so they are tried in batches, strongest first.
BATCH = 40


def penalty_grid(Z: Matrix, y: Vector, l1_ratio: float, is_wide: bool) -> Vector:
    """100 penalties, evenly spaced in their logarithm, from one that leaves almost nothing.

    For `l1_ratio` of 0.1 or more this is glmnet's grid. Nearer to ridge it goes further down
    than glmnet's, whose smallest penalty is often still above the best.
    """
    entry = np.abs(y @ Z).max() / len(y) or 1.0
    top = entry / max(l1_ratio, 1e-3)
    bottom = entry * (1e-2 if is_wide else 1e-4) / max(l1_ratio, 0.1)
    return np.geomspace(top, bottom if l1_ratio > 0 else 1e-8 * top, GRID_SIZE)


def elastic_net_path(
    Z: Matrix, y: Vector, lambdas: Vector, l1_share: float, l2_share: float
) -> Iterator[Descent]:
    """The solution with l1 = lambda l1_share and l2 = lambda l2_share, for each falling lambda."""
    n, p = Z.shape
    if l2_share > 0 and len(lambdas) > 1 and p <= min(SCREEN_ABOVE, 1.5 * n):
        yield from guessed_path(Z, y, lambdas * l1_share, lambdas * l2_share)
        return
    b, done = np.zeros(p), 0
    if l2_share == 0 and len(lambdas) > 1:
        for descent in traced_path(Z, y, lambdas * l1_share):
            b, done = descent.coef, done + 1
            yield descent
    if done < len(lambdas):
        yield from _descents(Z, y, lambdas[done:], l1_share, l2_share, b)


def _descents(
    Z: Matrix, y: Vector, lambdas: Vector, l1_share: float, l2_share: float, b: Vector
) -> Iterator[Descent]:
    """Go on from b, which is zero or the lasso's solution at a larger penalty."""
    screen = _Screen(Z, y, b)
    lam = before = screen.pull.max() / l1_share  # The penalty at which b is the solution.
    b_before = b
    for wanted in lambdas:
        rounds: list[Round] = []
        converged = True
        while lam > wanted and converged:
            following = max(wanted, LONGEST_STRIDE * lam)
            stride = (lam - following) / (before - lam) if before > lam else 0.0
            start = _extrapolate(b_before, b, min(stride, 2.0))
            l1, l2 = following * l1_share, following * l2_share
            descent = screen.descend(start, l1, l2, lam * l1_share)
            before, lam, b_before, b = lam, following, b, descent.coef
            rounds, converged = rounds + descent.rounds, descent.converged
        yield Descent(b, rounds, converged)


def _extrapolate(b_before: Vector, b: Vector, stride: float) -> Vector:
    """The lasso's path is straight between the penalties at which a column enters or leaves."""
    A, guess = (b != 0).nonzero()[0], np.zeros(len(b))
    ahead = b[A] + stride * (b[A] - b_before[A])
    guess[A] = ahead * (ahead * b[A] > 0)
    return guess


class _Screen:
    """Runs `elastic_net` on the columns likely to matter, then checks all the others."""

    def __init__(self, Z: Matrix, y: Vector, b: Vector) -> None:
        self.Z, self.y = Z, y
        self.system = ActiveSystem(Z)
        self.pull = np.abs((y - Z @ b) @ Z) / len(y)
        # Single precision halves the cost of the check. Doubtful columns count as missed.
        self.rough = Z.astype(np.float32)
        self.doubt = (len(y) + 2) * float(np.finfo(np.float32).eps)

    def descend(self, start: Vector, l1: float, l2: float, l1_before: float) -> Descent:
        if len(start) <= SCREEN_ABOVE or np.count_nonzero(start != 0) > len(start) / 2:
            return elastic_net(self.Z, self.y, l1, l2, start, self.system.solve)
        likely = start != 0
        batch = BATCH + int(1.2 * np.count_nonzero(likely))
        # The strong rule: a column's pull, |z'e| / n, seldom changes faster than the penalty.
        candidates = np.flatnonzero(self.pull >= 2 * l1 - l1_before)
        rounds: list[Round] = []
        while True:
            likely[self._strongest(candidates, batch)] = True
            descent, doubt = self._descend_on(np.flatnonzero(likely), start, l1, l2)
            start, rounds = descent.coef, rounds + descent.rounds
            candidates = np.flatnonzero((self.pull > l1 - doubt) & ~likely)
            if not (candidates.size and descent.converged):
                return Descent(start, rounds, descent.converged)
            batch *= 2

    def _strongest(self, columns: Indices, count: int) -> Indices:
        if len(columns) <= count:
            return columns
        return columns[np.argpartition(self.pull[columns], -count)[-count:]]

    def _descend_on(
        self, columns: Indices, start: Vector, l1: float, l2: float
    ) -> tuple[Descent, float]:
        """Solve on these columns and update every pull. Also gives a bound on the pulls' errors."""

        def solve(A: Indices, l2: float, target: Vector) -> Vector:
            return self.system.solve(columns[A], l2, target)

        Z, n = self.Z.T[columns].T, len(self.y)
        descent = elastic_net(Z, self.y, l1, l2, start[columns], solve)
        e = self.y - Z @ descent.coef
        size = float(np.sqrt(e @ e / n)) or 1.0
        self.pull = np.abs((e / size).astype(np.float32) @ self.rough, dtype=float) * (size / n)
        b = np.zeros(len(start))
        b[columns] = descent.coef
        return Descent(b, descent.rounds, descent.converged), self.doubt * size


def first_copies(Z: Matrix) -> Indices:
    """For each standardised column, the first one that equals it up to sign: usually itself."""
    n, p = Z.shape
    # Equal columns have equal products with any vector, so sorting brings them together.
    fingerprint = np.abs(np.random.default_rng(0).standard_normal(n) @ Z) / np.sqrt(n)
    order = np.argsort(fingerprint)
    starts = np.flatnonzero(np.diff(fingerprint[order], prepend=-1, append=np.inf) > 1e-10)
    first = np.arange(p)
    for k in np.flatnonzero(np.diff(starts) > 1):
        group = np.sort(order[starts[k] : starts[k + 1]])
        while len(group) > 1:
            same = _equal_up_to_sign(Z[:, group], Z[:, group[:1]])
            first[group[same]] = group[0]
            group = group[~same]
    return first


def _equal_up_to_sign(columns: Matrix, one: Matrix) -> Mask:
    apart = np.minimum(np.abs(columns - one).max(axis=0), np.abs(columns + one).max(axis=0))
    return apart <= 1e-10
