"""Keeping compiled kernels on disk. Whatever happens to the files, the worst is to compile again.

numba's own files go stale when a callee in another module changes, and are trusted unread. It also
numbers the signatures, so two processes that compile at once can file one's code under the other's,
and it ignores a cache that it cannot write to, as that of a shared install.
"""

import hashlib
import pickle
import sys
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize
from numba.misc.appdirs import user_cache_dir

_PACKAGE = Path(__file__).parents[1]
_KERNEL_FOLDERS = ("_runtime", "_rbase", "_algorithms")
_CHECKSUM_BYTES = 32


def _short_hash(content: bytes, length: int) -> str:
    return hashlib.sha256(content).hexdigest()[:length]  # a Windows path has 260 characters


def _hash_of_kernel_sources() -> str:
    sources = (path for name in _KERNEL_FOLDERS for path in sorted((_PACKAGE / name).rglob("*.py")))
    return _short_hash(b"".join(map(Path.read_bytes, sources)), 12)


def _folders() -> list[Path]:
    """Return the folder that the user has named, or else the package's own and then the user's."""
    install = f"rcluster-{_short_hash(bytes(_PACKAGE), 8)}"
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, install)]
    return [_PACKAGE / "__pycache__", Path(user_cache_dir("numba", False), install)]


class CacheFiles:
    """One file for each key, named by it and by all the kernel sources."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders, self._stamp = folders, _hash_of_kernel_sources()

    def load(self, key: Any) -> bytes | None:
        """Return what was saved, unless it is absent or damaged."""
        for folder in self.folders:
            with suppress(OSError):
                content = (folder / self._name(key)).read_bytes()
                checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
                if hashlib.sha256(code).digest() == checksum:
                    return code
        return None

    def save(self, key: Any, code: bytes) -> None:
        """Write the file, whole or not at all, to the first folder that takes it."""
        for folder in self.folders:
            with suppress(OSError):  # read-only, or full
                return self._write(folder, key, hashlib.sha256(code).digest() + code)
        return None

    def saved(self) -> list[Path]:
        """List the files that belong to today's sources."""
        return [path for folder in self.folders for path in folder.glob(f"{self._stamp}-*.nbc")]

    def _write(self, folder: Path, key: Any, content: bytes) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for other in folder.glob("*.nbc"):
            if not other.name.startswith(self._stamp):
                other.unlink(missing_ok=True)
        draft = folder / self._name(uuid.uuid4())
        try:
            draft.write_bytes(content)
            draft.replace(folder / self._name(key))
        finally:
            draft.unlink(missing_ok=True)

    def _name(self, key: Any) -> str:
        return f"{self._stamp}-{_short_hash(repr(key).encode(), 16)}.nbc"


files = CacheFiles(_folders())


class KernelCache(caching.NullCache):
    """What numba asks of a kernel's cache."""

    def __init__(self, function: Callable[..., Any], target: Any) -> None:
        self._name, self._target = f"{function.__module__}.{function.__qualname__}", target

    def holds(self, signature: Any) -> bool:
        """Tell whether `signature` can be loaded, without the cost of preparing numba to."""
        return files.load(self._key(signature)) is not None

    def load_overload(self, signature: Any, target: Any) -> Any:
        """Return the compiled code for `signature`, or None."""
        if (code := files.load(self._key(signature))) is None:
            return None
        target.refresh()
        return compiler.CompileResult._rebuild(target, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Keep the compiled code for `signature`."""
        files.save(self._key(signature), serialize.dumps(compiled._reduce()))

    def _key(self, signature: Any) -> Any:
        versions = sys.version_info[:2], numba.__version__, numba.config.BOUNDSCHECK
        return self._name, signature, self._target.codegen().magic_tuple(), versions
