"""Principal axes."""

import numpy as np

from rcluster._runtime.arrays import Floats


def principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Return the singular values of `rows`, and its right singular vectors as columns.

    R applies no rule to the signs: it shows what LAPACK's dgesdd gives, and so does this call.
    """
    _, values, vectors = np.linalg.svd(rows, full_matrices=False)
    return values, vectors.T
