"""R's sums and means, which on x86-64 run left to right in 80-bit floats.

``numpy.longdouble`` is that type on x86-64 Linux and macOS. Elsewhere it is whatever C offers,
as in R, and the last bit may differ from R on x86-64.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Floats

_Extended: TypeAlias = NDArray[np.longdouble]
_BLOCK_VALUES = 2**15


def extended_sums(
    series: Floats, term: Callable[[Floats], NDArray[Any]] = lambda block: block
) -> tuple[_Extended, NDArray[np.intp]]:
    """Sum ``term(series)`` along each row in order, skipping NaN; also count what was summed."""
    totals = np.zeros(len(series), np.longdouble)
    counts = np.zeros(len(series), np.intp)
    length = max(1, _BLOCK_VALUES // max(1, len(series)))
    for start in range(0, series.shape[1], length):
        block = term(series[:, start : start + length])
        missing = np.isnan(block)
        terms = block.astype(np.longdouble)
        counts += block.shape[1]
        if missing.any():
            terms[missing] = 0
            counts -= missing.sum(axis=1)
        terms[:, 0] += totals
        totals = np.cumsum(terms, axis=1, out=terms)[:, -1]  # np.sum would add pairwise
    return totals, counts


def one_pass_means(series: Floats) -> Floats:
    """Average each row as R's ``colMeans`` does a column, and ``mean`` does integers."""
    totals, counts = extended_sums(series)
    with np.errstate(invalid="ignore"):
        return (totals / counts).astype(np.float64)


def two_pass_means(
    series: Floats, term: Callable[[Floats], Floats] = lambda block: block
) -> Floats:
    """Average each row of ``term(series)`` as R's ``mean`` does, correcting a first estimate."""
    with np.errstate(invalid="ignore"):
        totals, counts = extended_sums(series, term)
        first = totals / counts
        residuals, _ = extended_sums(series, lambda block: term(block) - first[:, None])
        return np.where(np.isfinite(first), first + residuals / counts, first).astype(np.float64)


def mean(values: Floats) -> float:
    """Return R's ``mean(values, na.rm = TRUE)``."""
    return float(two_pass_means(values[None, :])[0])
