"""The sweep operator: least squares on a set of columns that changes one column at a time."""

import numpy as np

from teachreg.algorithms.arrays import Indices, Mask, Matrix, Vector

# Pivots are saved up and applied this many at a time, as one matrix product.
PENDING = 48
# A column of which the active ones leave less variance than this is too near to redundant.
LEAST_VARIANCE = 1e-7


class Tableau:
    """G = Z'Z / n over some `columns` of Z, pivoted on the `active` ones, A. With I the others,

        T_AA = -inv(G_AA),    T_AI = inv(G_AA) G_AI,    T_II = G_II - G_IA inv(G_AA) G_AI

    `Z` holds just those columns.
    """

    def __init__(self, Z: Matrix) -> None:
        self._whole = Z
        self._restart(np.empty(0, dtype=np.intp), np.empty((0, 0)))
        self.active = np.empty(0, dtype=bool)
        self.Z = Z[:, :0]

    def pivot(self, j: int) -> tuple[Vector, float] | None:
        """Move column j into A or out of it, unless it is redundant.

        Gives row j of T as it was, but with 0 for T_jj, and T_jj itself.
        """
        if self._count == PENDING:
            self._T -= (self._rows.T / self._pivots) @ self._rows
            self._count = 0
        k, T = self._count, self._T
        earlier, row = self._rows[:k], self._rows[k]
        np.subtract(T[j], np.dot(earlier[:, j] / self._pivots[:k], earlier), out=row)
        d = self._pivots[k] = float(row[j])
        if not (-d if self.active[j] else d) > LEAST_VARIANCE:
            return None
        T[j] = T[:, j] = row / abs(d)
        T[j, j] = -1 / d
        self._rows[: k + 1, j] = 0.0
        self._count += 1
        self.active[j] = not self.active[j]
        return row, d

    def activate(self, wanted: Mask) -> bool:
        """Make these the active columns. False if that fails."""
        moves = [*np.flatnonzero(self.active & ~wanted), *np.flatnonzero(wanted & ~self.active)]
        return all(self.pivot(j) for j in moves)

    def times(self, values: Matrix) -> Matrix:
        """values @ T."""
        rows, pivots = self._rows[: self._count], self._pivots[: self._count]
        return values @ self._T - (values @ rows.T / pivots) @ rows

    def cover(self, wanted: Indices) -> None:
        """Change to these columns of Z, which must include the active ones."""
        is_new = np.zeros(self._whole.shape[1], dtype=bool)
        is_new[wanted] = True
        kept = np.flatnonzero(is_new[self.columns])
        is_new[self.columns] = False
        # The active columns go first, so that they make one block.
        kept = kept[np.argsort(~self.active[kept], kind="stable")]
        columns = np.concatenate([self.columns[kept], np.flatnonzero(is_new)])
        k, old, m = np.count_nonzero(self.active), len(kept), len(columns)
        T = np.empty((m, m))
        T[:old, :old] = self._among(kept)
        self._restart(columns, T)
        self.active, self.Z = np.arange(m) < k, self._whole.T[columns].T
        new = self.Z[:, old:].T @ self.Z / len(self.Z)
        with_active = new[:, :k].copy()
        new[:, :k] = 0.0
        new[:, :old] -= with_active @ T[:k, :old]
        new[:, old:] -= with_active @ new[:, :k].T
        T[old:], T[:old, old:] = new, new[:, :old].T

    def _among(self, kept: Indices) -> Matrix:
        rows = self._rows[: self._count, kept]
        T = self._T.take(kept, axis=0).take(kept, axis=1)
        T -= (rows.T / self._pivots[: self._count]) @ rows
        return T

    def _restart(self, columns: Indices, T: Matrix) -> None:
        self.columns, self._T, self._count = columns, T, 0
        self._rows, self._pivots = np.empty((PENDING, len(T))), np.empty(PENDING)
