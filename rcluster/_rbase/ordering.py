"""R's ``order``."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Ints

_LONG = 4096


def order(*keys: NDArray[Any]) -> Ints:
    """Sort by the first key, then by the next, and leave full ties as they stand.

    For long keys, ``numpy.lexsort`` is slower than two of numpy's unstable sorts.
    """
    n = len(keys[0])
    if n < _LONG:
        return np.lexsort(keys[::-1])
    found = places = np.arange(n)
    for key in reversed(keys):
        ranks = np.unique(key[found], return_inverse=True)[1]
        found = found[np.sort(ranks * n + places) % n]
    return found
