"""Choosing, for each call of a kernel, between compiled code and the interpreter.

Cached code is always used. Otherwise a small call is interpreted, until the kernel has spent as
long on that as compiling it would take. This is the rule for renting or buying skis: without
knowing what is to come, it pays at most twice the price of the better choice.
"""

import functools
import inspect
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from numba.core.registry import CPUDispatcher

from rcluster._runtime.cache import KernelCache
from rcluster._runtime.interpreter import arrays_in, interpret, memory_of
from rcluster._runtime.lowering import is_lowered
from rcluster._runtime.progress import notice
from rcluster._runtime.threads import is_in_long_work

_LARGEST_INTERPRETED_BYTES = 2**22
# Fitted to the times that all kernels take to compile.
_LEAST_COMPILE_SECONDS, _COMPILE_SECONDS_PER_BYTECODE = 0.1, 1.5e-4


class Kernel(CPUDispatcher):
    """A numba dispatcher that may interpret where numba would compile."""

    patience = 1.0  # the share of its compile time that a kernel may spend being interpreted

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options})
        self._cache = KernelCache(function, self.targetctx)
        self._seconds_interpreted: defaultdict[Any, float] = defaultdict(float)  # by signature

    def _compile_for_args(self, *arguments: Any) -> Callable[..., Any]:
        """Return what is to run the call. numba asks only while it has no code loaded for it."""
        return self._run_uncompiled

    def _run_uncompiled(self, *arguments: Any) -> Any:
        started = time.perf_counter()
        compiled = functools.partial(super()._compile_for_args, *arguments)
        signature = tuple(map(self.typeof_pyval, arguments))
        if self._cache.holds(signature):
            return compiled()(*arguments)
        owner: Any = type(arguments[0])
        allowed = self.patience * compile_seconds(self.py_func, owner)
        if (left := allowed - self._seconds_interpreted[signature]) > 0 and _is_small(arguments):
            try:
                return interpret(self.py_func, arguments, left)
            except (TimeoutError, ArithmeticError, ValueError, RuntimeError):
                pass  # RuntimeError: Python starts no timer once the main thread has ended
            finally:
                self._seconds_interpreted[signature] += time.perf_counter() - started
        with notice("rcluster is compiling the code for this call; later sessions will reuse it"):
            run = compiled()
        return run(*arguments)


def _is_small(arguments: tuple[Any, ...]) -> bool:
    held = (memory_of(array) if array.flags.writeable else array for array in arrays_in(arguments))
    size = sum({id(array): array.nbytes for array in held}.values())
    return size <= _LARGEST_INTERPRETED_BYTES and not is_in_long_work()


@functools.cache
def compile_seconds(function: Callable[..., Any], owner: type) -> float:
    """Guess the time to compile `function` from the length of all that it calls.

    `owner` is the class of its first argument, whose methods it may call too.
    """
    found, waiting = set(), [function]
    while waiting:
        if (caller := waiting.pop()) not in found:
            found.add(caller)
            for name in caller.__code__.co_names:
                callee = vars(owner).get(name, caller.__globals__.get(name))
                if inspect.isfunction(callee) and not is_lowered(callee):
                    waiting.append(inspect.unwrap(callee))
    length = sum(len(each.__code__.co_code) for each in found)
    return _LEAST_COMPILE_SECONDS + _COMPILE_SECONDS_PER_BYTECODE * length
