"""Running a kernel as plain Python, as an attempt that can be given up without a trace.

The kernel works on copies of its arrays. Only if it finishes in time do its changes reach the
originals; otherwise compiled code can start from the same arguments.
"""

import ctypes
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def arrays_in(value: Any) -> Iterator[NDArray[Any]]:
    """Yield the arrays in a kernel's arguments, with those that hold their records."""
    if isinstance(value, tuple):
        for item in value:
            yield from arrays_in(item)
    elif isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, np.record):
        yield from arrays_in(value.base)


def memory_of(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array of which `array` is a view, or itself."""
    return array.base if isinstance(array.base, np.ndarray) else array


def interpret(function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
    """Return ``function(*arguments)``, or raise an exception and change nothing.

    That is `TimeoutError` after `seconds`. It is `ArithmeticError` or `ValueError` where Python and
    compiled code part ways: on dividing a Python number by zero, say, or the root of a negative.
    """
    draft = _Draft(arguments)
    with np.errstate(all="ignore"):
        result = _within(seconds, function, draft.of(arguments))
    draft.commit()
    return result.item() if isinstance(result, np.generic) else result


class _Draft:
    """A copy of all the memory that some arguments may write to. Shared memory stays shared."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        written = (memory_of(array) for array in arrays_in(arguments) if array.flags.writeable)
        self._live = {id(m): np.ndarray(m.nbytes, np.uint8, m) for m in written}
        self._before = {key: memory.copy() for key, memory in self._live.items()}
        self._after = {key: memory.copy() for key, memory in self._before.items()}

    def of(self, value: Any) -> Any:
        """Return `value` with its arrays and records moved into the copy."""
        if isinstance(value, tuple):
            return tuple.__new__(type(value), map(self.of, value))
        if isinstance(value, np.record):
            return self.of(value.base)[0]
        key = id(memory_of(value)) if isinstance(value, np.ndarray) and value.size else None
        if key not in self._live:
            return value
        offset = value.ctypes.data - self._live[key].ctypes.data
        return np.ndarray(value.shape, value.dtype, self._after[key], offset, value.strides)

    def commit(self) -> None:
        """Write back only what has changed, since other threads may be filling the rest."""
        for key, memory in self._live.items():
            if (changed := self._after[key] != self._before[key]).any():
                memory[changed] = self._after[key][changed]


def _within(seconds: float, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call `function`, which a timer interrupts with `TimeoutError` as Ctrl-C would."""
    caller, first_to_end = ctypes.c_ulong(threading.get_ident()), threading.Lock()

    def interrupt() -> None:
        if first_to_end.acquire(blocking=False):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(TimeoutError))

    timer = threading.Timer(seconds, interrupt)
    timer.start()
    try:
        return function(*arguments)
    finally:
        if first_to_end.acquire(blocking=False):
            timer.cancel()
        timer.join()  # an interruption that is on its way lands here at the latest
