"""Reading Parquet files, or folders of them, a row group at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq
from numpy.typing import NDArray

from rcluster._algorithms.shards.source import side_by_side
from rcluster._inputs.arguments import listing
from rcluster._inputs.names import Names, positions
from rcluster._sources.files import Watch, is_url, naming_the_file


@dataclass(frozen=True)
class _Group:
    file: str
    filesystem: Any  # None if it is local
    watch: Watch
    metadata: Any
    number: int
    first: int  # within the file
    count: int

    def open(self) -> Any:
        return pq.ParquetFile(self.file, metadata=self.metadata, filesystem=self.filesystem)


class ParquetReader:
    """Reads numeric columns, or one column of equally long lists, in the order that pandas does."""

    picks_rows = False

    def __init__(
        self, paths: list[str], columns: Any, preferred: Sequence[str] = (), but: str | None = None
    ) -> None:
        """Choose `columns`; by default those `preferred` if they are there, or all `but` one."""
        self._groups: list[_Group] = []
        fields: list[Any] = []
        kinds: set[Any] = set()
        for file, filesystem in (found for path in paths for found in _files_at(path)):
            with (watch := Watch(file, filesystem)).reading():
                metadata = pq.read_metadata(file, filesystem=filesystem)
            if metadata.num_rows:  # an empty part may have been written without its types
                schema = metadata.schema.to_arrow_schema()
                is_there = preferred and {*preferred} <= {*schema.names}
                fields = fields or _chosen_fields(
                    schema, preferred if is_there else columns, but, file
                )
                kinds.update(self._kinds(fields, schema, file))
                self._groups += _groups_of(file, filesystem, watch, metadata)
        if not fields:
            raise ValueError(f"{listing(paths)} is empty: it has 0 rows")

        self._names, self._is_list = [field.name for field in fields], _is_list(fields[0].type)
        self.list_column = self._names[0] if self._is_list else None
        named = Names.of(pd.Index(self._names))
        self.names = Names.numbered(self._list_length()) if self._is_list else named
        self.dtype = np.dtype(np.float32 if kinds <= {pa.float32(), pa.float16()} else np.float64)
        self.is_integer = all(map(_is_whole, kinds))
        self.edges = np.cumsum([0, *(group.count for group in self._groups)])
        self.shape = int(self.edges[-1]), len(self.names)

    def place_of(self, row: int) -> str:
        """Say in which file, and where in it, a row lies."""
        number = int(self.edges.searchsorted(row, "right")) - 1
        group = self._groups[number]
        return f"{group.file}, where it is row {group.first + row - self.edges[number] + 1:,}"

    def read(self, rows: Any) -> NDArray[Any]:
        """Return the row group that `rows` spans; a null becomes NaN."""
        count, p = rows.stop - rows.start, self.shape[1]
        if count == 0:
            return np.empty((0, p), self.dtype)
        columns = self._columns(self._groups[self.edges.searchsorted(rows.start)])
        if not self._is_list:
            return side_by_side([column.to_numpy() for column in columns], self.dtype)
        lists = columns[0].combine_chunks()
        lengths = pyarrow.compute.list_value_length(lists).fill_null(p).to_numpy()
        if (uneven := np.flatnonzero(lengths != p)).size:
            place = self.place_of(rows.start + uneven[0])
            raise ValueError(f"a list has {lengths[uneven[0]]} values, not {p}, in {place}")
        values = lists.flatten().to_numpy(zero_copy_only=False).reshape(-1, p)
        if lists.null_count == 0:
            return np.asarray(values, self.dtype)
        whole = np.full((count, p), np.nan, self.dtype)
        whole[np.asarray(lists.is_valid())] = values
        return whole

    def _columns(self, group: _Group) -> list[Any]:
        with (
            group.watch.reading(slice(group.first, group.first + group.count)),
            group.open() as opened,
        ):
            table = opened.read_row_group(group.number, self._names, use_threads=False)
        return [table[name] for name in self._names]

    def _list_length(self) -> int:
        """Return the length of the first list."""
        group = self._groups[0]
        with group.watch.reading(), group.open() as opened:
            (first,) = next(opened.iter_batches(1, [group.number], self._names))[0].to_pylist()
        if first is None:
            raise ValueError(f"the first row of {group.file} is missing")
        return len(first)

    def _kinds(self, fields: list[Any], schema: Any, file: str) -> Iterator[Any]:
        """Yield the types of a file's numbers, which need not be those of the first file."""
        for field in fields:
            found = schema.field(field.name).type if field.name in schema.names else pa.null()
            kind = found.value_type if _is_list(found) else found
            if _is_list(found) != _is_list(field.type) or not _is_number(kind):
                row = sum(group.count for group in self._groups) + 1
                raise ValueError(
                    f"the schema changes at row {row:,}, in {file}: column {field.name!r} is "
                    f"{'absent' if found == pa.null() else found} there, but {field.type} before"
                )
            yield kind


def _files_at(path: str) -> list[tuple[str, Any]]:
    if Path(path).suffix in (".csv", ".npz", ".h5", ".hdf5", ".zarr"):
        raise ValueError(
            f"only .npy and Parquet are read by path; open {path} with its own library "
            "(pandas, numpy, h5py or zarr), and pass the rows"
        )
    if Path(path).suffix == ".npy":
        raise ValueError(f"a list of paths or a URL must be of Parquet files, unlike {path}")
    with naming_the_file(path, None):
        filesystem, place = pyarrow.fs.FileSystem.from_uri(path) if is_url(path) else (None, path)
        files = pyarrow.dataset.dataset(place, pa.schema([]), "parquet", filesystem).files
    if not files:
        raise ValueError(f"{path} holds no Parquet files")
    return [(file, filesystem) for file in files]


def _groups_of(file: str, filesystem: Any, watch: Watch, metadata: Any) -> Iterator[_Group]:
    first = 0
    for number in range(metadata.num_row_groups):
        if count := metadata.row_group(number).num_rows:
            yield _Group(file, filesystem, watch, metadata, number, first, count)
        first += count


def _chosen_fields(schema: Any, columns: Any, but: str | None, file: str) -> list[Any]:
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in schema.names if name not in index]
    if columns is not None and not all(isinstance(column, str) for column in columns):
        columns = [names[j] for j in positions("columns", columns, Names.of(pd.Index(names)))]
    columns = [name for name in names if name != but] if columns is None else columns
    if lacking := [name for name in columns if name not in schema.names]:
        raise ValueError(f"{file} lacks the columns {listing(lacking)}")
    fields = [schema.field(name) for name in columns]
    if not fields:
        raise ValueError(f"no columns of {file} were chosen")
    for field in fields:
        kind = field.type.value_type if len(fields) == 1 and _is_list(field.type) else field.type
        if not _is_number(kind):
            raise ValueError(
                f"column {field.name!r} of {file} is {field.type}; with columns=, choose numeric "
                "ones or a single one of lists of numbers"
            )
    return fields


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _is_number(kind: Any) -> bool:
    return _is_whole(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def _is_whole(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_boolean(kind)
