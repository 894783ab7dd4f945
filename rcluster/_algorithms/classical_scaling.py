"""Classical multidimensional scaling."""

from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats


class Scaled(NamedTuple):
    """The outcome of classical scaling (Torgerson 1958)."""

    points: Floats  # (n, at most k)
    eigenvalues: Floats  # all n, falling
    centred: Floats  # the squared distances, with the means of rows and columns taken out
    constant: float  # that was added to the distances
    fits: Floats  # the share of the eigenvalues' sizes, and of the positive ones, that is kept


def classical_scaling(distances: Floats, k: int, adds: bool) -> Scaled:
    """Place objects by a square matrix, after Cailliez's (1983) constant if `adds`."""
    from scipy.linalg import eigh

    n, constant = len(distances), 0.0
    if adds:
        blocks = [
            [np.zeros((n, n)), -_doubly_centred(distances**2)],
            [-np.eye(n), 2 * _doubly_centred(distances)],
        ]
        constant = float(np.linalg.eigvals(np.block(blocks)).real.max())
        distances = distances + constant * (1 - np.eye(n))
    centred = _doubly_centred(distances**2)
    values, vectors = eigh(-centred / 2, driver="evr", check_finite=False)  # with R's signs, mostly
    values, kept = values[::-1], np.flatnonzero(values[::-1][:k] > 0)
    fits = values[kept].sum() / np.array(
        [np.abs(values).sum() or 1, np.maximum(values, 0).sum() or 1]
    )
    return Scaled(
        vectors[:, ::-1][:, kept] * np.sqrt(values[kept]), values, centred, constant, fits
    )


def _doubly_centred(matrix: Floats) -> Floats:
    matrix = matrix - matrix.mean(axis=1, keepdims=True)
    return matrix - matrix.mean(axis=0)
