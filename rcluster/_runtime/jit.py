"""The decorators that compile kernels, and the cache that keeps them."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numba.extending import overload, register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

# fastmath is spelled out because numba lets a callee inherit its caller's. Kernels never
# allocate, so reference counting (_nrt) would only add atomic operations to every call.
_OPTIONS = {"fastmath": False, "error_model": "numpy", "_nrt": False}
_KERNEL_FOLDERS = ("_runtime", "_rbase", "_algorithms")


def _hash_of_kernel_sources() -> bytes:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for folder in _KERNEL_FOLDERS:
        for source in sorted((package / folder).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.digest()


_SOURCE_STAMP = _hash_of_kernel_sources()


class _CacheFiles:
    """Names each compiled kernel's files by its signature and by all the kernel sources.

    numba's own files go stale when a callee in another module changes. It also numbers the
    signatures, so two processes that compile at once can file one's code under the other's.
    """

    def __init__(self, folder: str, stem: str) -> None:
        self._folder, self._stem, self._file = folder, stem, caching.IndexDataCacheFile

    def _of(self, key: Any) -> Any:
        digest = hashlib.sha256(_SOURCE_STAMP + repr(key).encode()).hexdigest()[:20]
        return self._file(self._folder, f"{self._stem}.{digest}", _SOURCE_STAMP)

    def load(self, key: Any) -> Any:
        return self._of(key).load(key)

    def save(self, key: Any, data: Any) -> None:
        self._of(key).save(key, data)


def kernel(function: _Function) -> _Function:
    """Compile `function` on its first call from Python, to run without the GIL."""
    if numba.config.DISABLE_JIT:
        return function
    dispatcher = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    # If numba's private parts have moved (AttributeError) or no folder is writable, go without.
    with suppress(AttributeError, RuntimeError):
        cache = caching.FunctionCache(function)
        del cache._cache_file
        cache._cache_file = _CacheFiles(cache.cache_path, cache._impl.filename_base)
        dispatcher._cache = cache
    return cast(_Function, dispatcher)


def step(function: _Function) -> _Function:
    """Let kernels call `function`, which is compiled as part of them."""
    return cast(_Function, register_jitable(**_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """Like `step`, for the body of a hot loop."""
    return cast(_Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def merged(function: _Function) -> _Function:
    """Like `step`, but paste `function` into its one caller before anything is compiled.

    Every level of calls has LLVM optimise all the code below it again, so the upper levels of a
    large kernel are merged to save compile time.
    """
    return cast(_Function, numba.njit(inline="always")(function))


def method(default: _Function) -> _Function:
    """Make ``f(owner, ...)`` run the method ``f`` of a named tuple, or `default` if it has none.

    Kernels may call it. They are compiled for each class they meet, with only that class's code.
    """

    @functools.wraps(default)
    def dispatch(owner: Any, *arguments: Any) -> Any:
        return getattr(type(owner), default.__name__, default)(owner, *arguments)

    @overload(dispatch, jit_options={"forceinline": True, **_OPTIONS}, strict=False)
    def choose(*kinds: Any) -> Any:
        return getattr(kinds[0].instance_class, default.__name__, default)

    return cast(_Function, dispatch)


def record_factory(**fields: type) -> Callable[[], Any]:
    """Return a maker of zeroed records: named scalars that kernels can change in place."""
    dtype = np.dtype((np.record, np.dtype(list(fields.items()), align=True)))
    return lambda: np.zeros(1, dtype)[0]
