"""The decorators that compile kernels."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload, register_jitable

from rcluster._runtime.dispatch import Kernel

_Function = TypeVar("_Function", bound=Callable[..., Any])

# fastmath is spelled out because numba lets a callee inherit its caller's. Kernels never
# allocate, so reference counting (_nrt) would only add atomic operations to every call.
OPTIONS = {"fastmath": False, "error_model": "numpy", "_nrt": False}

if hasattr(os, "register_at_fork"):  # a child would wait for ever for a compilation in its parent
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


def kernel(function: _Function) -> _Function:
    """Let Python call `function` compiled, without the GIL; `dispatch` says when it is compiled."""
    if numba.config.DISABLE_JIT:
        return function
    return cast(_Function, Kernel(function, {"nogil": True, "no_cfunc_wrapper": True, **OPTIONS}))


def step(function: _Function) -> _Function:
    """Let kernels call `function`, which is compiled as part of them."""
    return cast(_Function, register_jitable(**OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Like `step`, for the body of a hot loop."""
    return cast(_Function, register_jitable(forceinline=True, **OPTIONS)(function))


def merged(function: _Function) -> _Function:
    """Like `step`, but paste `function` into its one caller before anything is compiled.

    Every level of calls has LLVM optimise all the code below it again, so the upper levels of a
    large kernel are merged to save compile time.
    """
    # numba's inliner looks only for these two, and the interpreter needs a plain function.
    vars(function).update(targetoptions={"inline": "always"}, py_func=function)
    return step(function)


def method(default: _Function) -> _Function:
    """Make ``f(owner, ...)`` run the method ``f`` of a named tuple, or `default` if it has none.

    Kernels may call it. They are compiled for each class they meet, with only that class's code.
    """

    @functools.wraps(default)
    def dispatch(owner: Any, *arguments: Any) -> Any:
        return getattr(type(owner), default.__name__, default)(owner, *arguments)

    @overload(dispatch, jit_options={"forceinline": True, **OPTIONS}, strict=False)
    def choose(*kinds: Any) -> Any:
        return getattr(kinds[0].instance_class, default.__name__, default)

    return cast(_Function, dispatch)


def record_factory(**fields: type) -> Callable[[], Any]:
    """Return a maker of zeroed records: named scalars that kernels can change in place."""
    if taken := [name for name in fields if hasattr(np.record, name)]:
        raise ValueError(f"the interpreter would read NumPy's own attributes for {taken}")
    dtype = np.dtype((np.record, np.dtype(list(fields.items()), align=True)))
    return lambda: np.zeros(1, dtype)[0]
