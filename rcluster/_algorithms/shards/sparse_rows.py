"""Rows that store only the values other than zero."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Ints, frozen


@dataclass(frozen=True)
class SparseRows:
    """Compressed sparse rows, which are their own `Reader`. Unlike SciPy's, a slice is a view."""

    starts: Ints  # (n + 1,): where each row begins in the next two, and where the last ends
    columns: Ints  # ascending within a row
    values: NDArray[Any]  # float32 or float64
    p: int

    edges: ClassVar[None] = None
    picks_rows: ClassVar[bool] = True

    @classmethod
    def of(cls, matrix: Any) -> "SparseRows":
        """View a canonical CSR matrix of SciPy."""
        parts = np.asarray(matrix.indptr, np.int64), np.asarray(matrix.indices, np.int32)
        starts, columns, values = (
            frozen(np.ascontiguousarray(part).view()) for part in (*parts, matrix.data)
        )
        return cls(starts, columns, values, matrix.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and variables."""
        return len(self), self.p

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the values."""
        return self.values.dtype

    @property
    def width(self) -> int:
        """About how many values a row stores."""
        return 1 + int(self.starts[-1] - self.starts[0]) // max(1, len(self))

    def __len__(self) -> int:
        return self.starts.size - 1

    def __getitem__(self, rows: slice | Ints) -> "SparseRows":
        if not isinstance(rows, slice):
            return self.of(self.to_scipy()[rows])
        start, stop, _ = rows.indices(len(self))
        return SparseRows(self.starts[start : stop + 1], self.columns, self.values, self.p)

    def read(self, rows: slice | Ints) -> Any:
        """Return `rows`."""
        return self[rows]

    def to_scipy(self) -> Any:
        """View the rows as a ``csr_array``."""
        from scipy.sparse import csr_array, get_index_dtype

        span = slice(self.starts[0], self.starts[-1])
        starts = (self.starts - span.start).astype(get_index_dtype(maxval=span.stop))
        return csr_array((self.values[span], self.columns[span], starts), self.shape)


def dense(rows: NDArray[Any] | SparseRows) -> NDArray[Any]:
    """Return a few `rows` with their zeros."""
    return rows.to_scipy().toarray() if isinstance(rows, SparseRows) else rows
