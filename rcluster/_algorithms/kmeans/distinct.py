"""Finding the distinct rows."""

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel

_MIX = np.uint64(0x9E3779B97F4A7C15)


def distinct_rows(rows: Floats) -> Ints:
    """Return where each distinct row of doubles first appears; 0 and -0 must not both occur."""
    n = len(rows)
    firsts, slots = np.empty(n, np.int64), np.full(1 << (2 * n).bit_length(), -1)
    return firsts[: _hash_rows(rows.view(np.uint64), slots, firsts)]


@kernel
def _hash_rows(bits: Ints, slots: Ints, firsts: Ints) -> int:
    """List the distinct rows of `bits` (n, p) in `firsts`, by open addressing in `slots`."""
    count, mask = 0, slots.size - 1
    for i in range(len(bits)):
        code = np.uint64(0)
        for word in bits[i]:
            code = (code ^ word) * _MIX
            code ^= code >> np.uint64(32)
        slot, is_new = np.int64((code * _MIX) >> np.uint64(24)) & mask, True
        while is_new and slots[slot] >= 0:
            is_new = False
            for variable in range(bits.shape[1]):
                is_new |= bits[i, variable] != bits[slots[slot], variable]
            slot = (slot + 1) & mask
        if is_new:
            slots[slot] = firsts[count] = i
            count += 1
    return count
