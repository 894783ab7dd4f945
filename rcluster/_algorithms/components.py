"""Principal axes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats

_BLOCK_ROWS = 2048


class Decomposition(NamedTuple):
    """Principal components of centred, perhaps scaled, rows. Only the first k are kept."""

    variances: Floats  # of all the components
    vectors: Floats  # (p, k)
    scores: Floats | None  # (n, k)
    spreads: Floats | None  # (p,): the variables' standard deviations
    squares: Floats | None  # (n,): each row's squared distance from the centre

    def of_variables(self) -> dict[str, Floats]:
        """Return the variables' coordinates, correlations, cos2 and contributions in %."""
        coord = self.vectors * np.sqrt(self.variances[: self.vectors.shape[1]])
        with np.errstate(divide="ignore", invalid="ignore"):
            cor = coord / (np.nan if self.spreads is None else self.spreads[:, None])
        return {"coord": coord, "cor": cor, "cos2": cor**2, "contrib": 100 * self.vectors**2}

    def of_rows(self) -> dict[str, Floats]:
        """Return the rows' coordinates, their squared cosines, and their contributions in %."""
        if self.scores is None:
            raise ValueError("this fit has kept no scores of its rows")
        (n, k), squares = self.scores.shape, self.scores**2
        with np.errstate(divide="ignore", invalid="ignore"):
            cos2 = squares / (np.nan if self.squares is None else self.squares[:, None])
            contrib = 100 * squares / (n * self.variances[:k])
        return {"coord": self.scores, "cos2": cos2, "contrib": contrib}


def decomposition(
    variables: Floats, divisor: int, kept: int, signs_by: Callable[[Floats], Floats] | None = None
) -> Decomposition:
    """Decompose `variables` (p, n); a vector is negated where `signs_by` is negative."""
    values, vectors = principal_axes(variables.T)
    vectors = vectors[:, :kept]
    if signs_by is not None:
        vectors = vectors * np.where(signs_by(vectors) < 0, -1, 1)
    spreads = np.sqrt(np.einsum("ij,ij->i", variables, variables) / divisor)
    squares = np.einsum("ij,ij->j", variables, variables)
    return Decomposition(values**2 / divisor, vectors, variables.T @ vectors, spreads, squares)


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
