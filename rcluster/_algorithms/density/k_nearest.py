"""The nearest rows to each of some others, with the distances of R's arithmetic."""

from typing import Any

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.options import settings

_VALUES_AT_ONCE = 2**20
_ROUNDING = 1e-12


def nearest_rows(rows: Floats, queries: Floats, k: int) -> tuple[Floats, Ints]:
    """Return the squared distances to the `k` nearest `rows`, rising, and which they are.

    SciPy's tree shortlists. Its sums round otherwise, so it is asked for more until the last that
    it gives is surely no rival. Of rows at one distance above 0, the lowest comes first.
    """
    from scipy.spatial import KDTree

    tree, columns = KDTree(rows, balanced_tree=False), np.ascontiguousarray(rows.T)
    squares, found = np.empty((len(queries), k)), np.empty((len(queries), k), np.int64)
    waiting, count = np.arange(len(queries)), min(k + 1, len(rows))
    while waiting.size:
        unsure = []
        for some in np.array_split(waiting, 1 + waiting.size * count // _VALUES_AT_ONCE):
            ranks = range(1, count + 1)
            _, listed = tree.query(queries[some], ranks, workers=settings.thread_count)
            exact: Any = sum(
                (column[listed] - values[:, None]) ** 2
                for column, values in zip(columns, queries[some].T, strict=True)
            )
            order = np.lexsort((listed, np.sqrt(exact)))[:, :k]
            squares[some], found[some] = (
                np.take_along_axis(each, order, 1) for each in (exact, listed)
            )
            last = squares[some, -1]
            unsure.append(some[(last > 0) & (exact[:, -1] <= last * (1 + _ROUNDING))])
        waiting = np.concatenate(unsure) if count < len(rows) else waiting[:0]
        count = min(2 * count, len(rows))
    return squares, found
