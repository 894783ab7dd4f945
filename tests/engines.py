"""Forcing kernels into the interpreter, although their compiled code is at hand."""

import time
from contextlib import contextmanager, suppress
from unittest import mock

from rcluster._runtime.dispatch import Kernel
from rcluster._runtime.interpreter import interpret


@contextmanager
def interpreted(seconds=600):
    """Interpret every kernel for `seconds` in all; after that, compiled code takes over mid-fit."""
    compiled, left = Kernel.__call__, seconds

    def call(kernel, *arguments):
        nonlocal left
        started = time.perf_counter()
        try:
            with suppress(TimeoutError):
                if left > 0:
                    return interpret(kernel.py_func, arguments, left)
        finally:
            left -= time.perf_counter() - started
        return compiled(kernel, *arguments)

    with mock.patch.object(Kernel, "__call__", call):
        yield
