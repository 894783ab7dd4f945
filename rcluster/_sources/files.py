"""Readers for ``.npy`` files, mapped arrays and chunked stores, which may change under a fit."""

import mmap
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import working_type
from rcluster._algorithms.shards.source import VALUES_IN_BLOCK
from rcluster._runtime.arrays import Ints

_BYTES_IN_READ = 2**24
_MOST_BYTES_KEPT = 2**27
_BYTES_IN_PICK = 2**16  # rows this close together are read in one go
_ROWS_IN_FINGERPRINT = 64


class Changed(ValueError):
    """The rows are not what they were when the work began."""

    def __init__(self, place: object) -> None:
        super().__init__(
            f"{place} was changed while it was being read, so a result would mix old rows and new "
            "ones; let the writing finish, or write to another file"
        )


class Watch:
    """Notices when a file has been written, replaced or removed."""

    def __init__(self, path: str | os.PathLike[str], filesystem: Any = None) -> None:
        """Watch a local file, or one in a `filesystem` of pyarrow."""
        self._path, self._filesystem = path, filesystem
        self._stamp = self._now()

    @contextmanager
    def reading(self, rows: slice | Ints | None = None) -> Iterator[None]:
        """Name the file in any failure of a block, and fail if it has changed by the end."""
        try:
            with naming_the_file(self._path, rows):
                yield
        finally:
            self.check()

    def check(self) -> None:
        """Fail if the file has changed."""
        if self._now() != self._stamp:
            raise Changed(self._path)

    def _now(self) -> tuple[int, ...] | None:
        if self._filesystem is not None:
            info = self._filesystem.get_file_info(self._path)
            return info.size, info.mtime_ns
        try:
            status = Path(self._path).stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns, status.st_ino


class NpyReader:
    """Reads a ``.npy`` file. It is not mapped, since a map that is cut short kills the process."""

    picks_rows = True

    def __init__(self, path: Path) -> None:
        self._path, self._watch = path, Watch(path)
        with self._watch.reading(), path.open("rb") as file:
            major, _ = np.lib.format.read_magic(file)
            formats = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
            shape, self._by_columns, self.dtype = formats[major > 1](file)
            self._start, size = file.tell(), path.stat().st_size
        self.shape: Any = shape
        self.ndim, self.edges, self._kept = len(shape), None, None
        if self.ndim != 2 or self.dtype.kind not in "biuf" or 0 in shape:
            return
        (n, p), row_bytes = shape, shape[1] * self.dtype.itemsize
        if (whole_rows := (size - self._start) // row_bytes) < n:
            raise ValueError(f"{path} is truncated: it ends in row {whole_rows + 1:,} of {n:,}")
        if n * row_bytes <= _MOST_BYTES_KEPT:
            self._kept = self._span(0, n)
        else:  # in columns, each block takes p reads, so it is made longer
            length = max(1, VALUES_IN_BLOCK * (4 if self._by_columns else 1) // p)
            self.edges = np.append(np.arange(0, n, length), n)

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`, which if given by position are ascending."""
        if self._kept is not None:
            self._watch.check()
            found = self._kept[rows]
        elif isinstance(rows, slice):
            found = self._span(*rows.indices(self.shape[0])[:2])
        else:
            step = self.dtype.itemsize * (1 if self._by_columns else self.shape[1])
            cuts = np.flatnonzero(np.diff(rows * step // _BYTES_IN_PICK, prepend=-1, append=-1))
            runs = (rows[start:stop] for start, stop in pairwise(cuts))
            picked = (self._span(run[0], run[-1] + 1)[run - run[0]] for run in runs)
            found = np.concatenate([self._span(0, 0), *picked])
        return np.asarray(found, working_type(self.dtype))

    def _span(self, start: int, stop: int) -> NDArray[Any]:
        (n, p), count = self.shape, stop - start
        lines = np.empty((p, count) if self._by_columns else (1, count * p), self.dtype)
        with self._watch.reading(slice(start, stop)), self._path.open("rb") as file:
            for column, line in enumerate(lines):
                first = column * n + start if self._by_columns else start * p
                file.seek(self._start + first * self.dtype.itemsize)
                file.readinto(line.view(np.uint8).data)
        return lines.T if self._by_columns else lines.reshape(count, p)


class MappedReader:
    """Reads a ``numpy.memmap``, looking before each block whether its file is as it was."""

    edges, picks_rows = None, True

    def __init__(self, array: "np.memmap[Any, Any]") -> None:
        self._array, self.shape, self.place = array, array.shape, str(array.filename)
        # A writable map's own changes can reach the file's time at any moment.
        self._watch = Watch(array.filename) if array.filename and array.mode == "r" else None
        self._map: Any = array
        while isinstance(self._map, np.ndarray):
            self._map = self._map.base

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`."""
        if self._watch is not None:
            self._watch.check()
        if isinstance(self._map, mmap.mmap) and self._map.size() < len(self._map):
            raise Changed(self.place)
        return np.asarray(self._array[rows], working_type(self._array.dtype))


class StoreReader:
    """Reads an HDF5 data set or a Zarr array, a few whole chunks at a time."""

    picks_rows = False

    def __init__(self, store: Any) -> None:
        self._store, self.shape, self.dtype = store, store.shape, working_type(store.dtype)
        is_hdf5 = hasattr(store, "file")
        self.place = f"{store.file.filename}:{store.name}" if is_hdf5 else str(store.store_path)
        chunk = store.chunks[0] if store.chunks else 1
        chunk_bytes = chunk * self.shape[1] * self.dtype.itemsize
        length = chunk * max(1, _BYTES_IN_READ // max(1, chunk_bytes))
        self.edges = np.append(np.arange(0, self.shape[0], length), self.shape[0])
        self._seen: dict[tuple[int, int], tuple[int, int]] = {}

    def read(self, rows: Any) -> NDArray[Any]:
        """Return a block. The file's time would not do to watch it: it may hold other things."""
        with naming_the_file(self.place, rows):
            block = np.asarray(self._store[rows], self.dtype)
        found = fingerprint(block)
        if self._seen.setdefault((rows.start, rows.stop), found) != found:
            raise Changed(self.place)
        return block


def is_url(path: str) -> bool:
    """Tell whether `path` begins with a scheme, as in ``s3://``."""
    return re.match(r"[A-Za-z][\w+.-]+://", path) is not None


def fingerprint(rows: NDArray[Any]) -> tuple[int, int]:
    """Return a sum of all the bits, and a checksum that also depends on the order of the rows."""
    bits = rows.view(f"u{rows.itemsize}")
    spread_out = rows[:: 1 + len(rows) // _ROWS_IN_FINGERPRINT]
    return int(bits.sum(dtype=bits.dtype)), zlib.crc32(spread_out.tobytes())


@contextmanager
def naming_the_file(place: object, rows: slice | Ints | None) -> Iterator[None]:
    """Say where a failure to read happened; each library and codec has errors of its own."""
    try:
        yield
    except (FileNotFoundError, MemoryError):
        raise
    except Exception as error:
        which = f"rows {rows.start + 1:,} to {rows.stop:,} of " if isinstance(rows, slice) else ""
        raise ValueError(f"{which}{place} cannot be read: {error}") from error
