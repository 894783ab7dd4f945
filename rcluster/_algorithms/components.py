"""Principal axes."""

import numpy as np

from rcluster._runtime.arrays import Floats

_BLOCK_ROWS = 2048


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Return the singular values of `rows`, and its right singular vectors as columns.

    R applies no rule to the signs: it shows what LAPACK's dgesdd gives, and so does this call.
    """
    p = rows.shape[1]
    if len(rows) > _BLOCK_ROWS > 8 * p:
        # dgesdd starts a tall matrix with a QR step whose signs only the first p rows decide.
        # So the others can be folded into a triangle, a block at a time and without a copy.
        folded = rows[:0]
        for start in range(p, len(rows), _BLOCK_ROWS):
            folded = np.linalg.qr(np.vstack([folded, rows[start : start + _BLOCK_ROWS]]), mode="r")
        rows = np.vstack([rows[:p], folded, np.zeros((p, p))])
    _, values, vectors = np.linalg.svd(rows, full_matrices=False)
    return values, vectors.T
