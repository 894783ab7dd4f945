"""R's one global random stream: the Mersenne Twister MT19937 (Matsumoto and Nishimura 1998)."""

import os
import secrets
import threading

import numpy as np

from rcluster._runtime.arrays import Ints
from rcluster._runtime.jit import inlined, step

WORDS = 624
# A state is the 624 words, then how many of them are used up, then the sample kind.
POSITION, ROUNDING = WORDS, WORDS + 1

_KIND_CODES = (10403, 403)  # .Random.seed[1] under "Rejection" and "Rounding"
_WORD, _LAG = 0xFFFFFFFF, 397
# R fills the state by z = 69069 z + 1, modulo 2**32; these give each z directly from the seed.
_DISCARDED = 51
_MULTIPLIERS = np.full(_DISCARDED + WORDS, 69069).cumprod(dtype=np.uint32)
_INCREMENTS = np.r_[1, _MULTIPLIERS[:-1]].cumsum(dtype=np.uint32)


class Stream:
    """The generator's state. ``with stream as state`` lends it to one thread at a time."""

    def __init__(self) -> None:
        self._state = np.zeros(WORDS + 2, np.int64)
        self.renew_lock()
        self.seed(secrets.randbits(32))

    def renew_lock(self) -> None:
        """Forget a lock that may be held by a thread that a fork left behind."""
        self._lock = threading.RLock()

    def __enter__(self) -> Ints:
        self._lock.acquire()
        return self._state

    def __exit__(self, *_exception: object) -> None:
        self._lock.release()

    def seed(self, seed: int, rounding: bool = False) -> None:
        """Start afresh from `seed`, as ``set.seed`` does."""
        with self as state:
            state[:WORDS] = (_MULTIPLIERS * np.uint32(seed & _WORD) + _INCREMENTS)[_DISCARDED:]
            state[POSITION], state[ROUNDING] = WORDS, rounding

    def restore(self, seed: Ints) -> bool:
        """Take the state of R's ``.Random.seed``; return False if it is of another generator."""
        if seed.size != WORDS + 2 or seed[0] not in _KIND_CODES or not 0 <= seed[1] <= WORDS:
            return False
        with self as state:
            state[:WORDS], state[POSITION] = seed[2:].astype(np.int64) & _WORD, seed[1]
            state[ROUNDING] = _KIND_CODES.index(seed[0])
        return True

    def to_r(self) -> Ints:
        """Return the state as R's ``.Random.seed``."""
        with self as state:
            header = [_KIND_CODES[state[ROUNDING]], state[POSITION]]
            return np.concatenate([header, state[:WORDS]]).astype(np.int32)


stream = Stream()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=stream.renew_lock)


def reseed(seed: int) -> None:
    """Seed the stream as ``set.seed`` does inside a function of R: the sample kind stays."""
    with stream as state:
        stream.seed(seed, bool(state[ROUNDING]))


@step
def _regenerate(state: Ints) -> None:
    # In three parts, so that no index wraps round and the loops become vector code.
    for i in range(WORDS - _LAG):
        state[i] = _twisted(state[i], state[i + 1], state[i + _LAG])
    for i in range(_LAG - 1):
        ahead = i + (WORDS - _LAG)
        state[ahead] = _twisted(state[ahead], state[ahead + 1], state[i])
    state[WORDS - 1] = _twisted(state[WORDS - 1], state[0], state[_LAG - 1])
    state[POSITION] = 0


@inlined
def _twisted(word: int, following: int, lagged: int) -> int:
    mixed = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return lagged ^ (mixed >> 1) ^ (-(mixed & 1) & 0x9908B0DF)


@inlined
def next_word(state: Ints) -> int:
    """Spend 32 bits of the stream."""
    if state[POSITION] >= WORDS:
        _regenerate(state)
    word: int = state[state[POSITION]]
    state[POSITION] += 1
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@inlined
def uniform(state: Ints) -> float:
    """Spend one word of the stream on a number strictly between 0 and 1."""
    word = next_word(state)
    return word * 2.0**-32 if word else 0.5 * 2.328306437080797e-10
