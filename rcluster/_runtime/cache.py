"""Keeping compiled kernels on disk. Whatever happens to the files, the worst is to compile again.

numba's own files go stale when a callee in another module changes, and are trusted unread. It also
numbers the signatures, so two processes that compile at once can file one's code under the other's.
"""

import functools
import hashlib
import pickle
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize

from rcluster._runtime.conditions import warn

_KERNEL_FOLDERS = ("_runtime", "_rbase", "_algorithms")
_CHECKSUM_BYTES = 32


def _hash_of_kernel_sources() -> str:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for folder in _KERNEL_FOLDERS:
        for source in sorted((package / folder).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


_SOURCE_STAMP = _hash_of_kernel_sources()


class CacheFiles:
    """One file for each signature of a kernel, named by it and by all the kernel sources."""

    def __init__(self, folder: str, kernel: str) -> None:
        self._folder, self._kernel = Path(folder), kernel

    def load(self, key: Any) -> Any:
        """Return what was saved, unless it is absent or damaged."""
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickle.loads(code) if hashlib.sha256(code).digest() == checksum else None

    def save(self, key: Any, data: Any) -> None:
        """Write the file whole or not at all, and remove those of other sources."""
        for other in self._folder.glob("*.nb[ci]"):
            if not other.name.startswith(_SOURCE_STAMP):
                with suppress(OSError):
                    other.unlink()
        code, draft = serialize.dumps(data), self._path(uuid.uuid4())
        try:
            draft.write_bytes(hashlib.sha256(code).digest() + code)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(repr((self._kernel, numba.__version__, key)).encode()).hexdigest()
        return self._folder / f"{_SOURCE_STAMP}-{name[:16]}.nbc"


class _KernelCache(caching.FunctionCache):
    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk, or a folder that has gone
            super().save_overload(signature, data)


def keep_compiled(dispatcher: Any) -> None:
    """Give a kernel its cache."""
    try:
        cache = _KernelCache(dispatcher.py_func)
        files = CacheFiles(cache.cache_path, cache._impl.filename_base)
        del cache._cache_file, dispatcher._cache  # raises if numba has renamed either
        cache._cache_file, dispatcher._cache = files, cache
    except RuntimeError:  # no folder is writable
        pass
    except AttributeError:
        _warn_of_lost_cache()


@functools.cache
def _warn_of_lost_cache() -> None:
    warn(
        f"rcluster cannot keep its compiled code with numba {numba.__version__}, so every process "
        "will compile again; upgrade rcluster, or use an earlier numba"
    )
