"""Reading a Parquet file, or a folder of them, a row group at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.dataset
import pyarrow.parquet as pq
from numpy.typing import NDArray

from rcluster._algorithms.sources.shards import side_by_side
from rcluster._inputs.arguments import listing
from rcluster._inputs.names import positions
from rcluster._sources.readers import naming_the_file


@dataclass(frozen=True)
class _Group:
    file: str
    metadata: Any
    number: int
    first: int  # within the file
    count: int


class ParquetReader:
    """Reads numeric columns, or one column of equally long lists, in the order that pandas does."""

    def __init__(self, path: Path, columns: Any) -> None:
        if path.suffix in (".csv", ".npz", ".h5", ".hdf5", ".zarr"):
            raise ValueError(
                f"only .npy and Parquet are read by path; open {path} with its own library "
                "(pandas, numpy, h5py or zarr), and pass the rows"
            )
        with naming_the_file(path, None):
            files = pyarrow.dataset.dataset(path, pa.schema([]), format="parquet").files
        if not files:
            raise ValueError(f"{path} holds no Parquet files")
        self._groups: list[_Group] = []
        fields: list[Any] = []
        for file in files:
            with naming_the_file(file, None):
                metadata = pq.read_metadata(file)
            schema = metadata.schema.to_arrow_schema()
            fields = fields or _chosen_fields(schema, columns, file)
            self._check_fields(fields, schema, file)
            self._groups += _groups_of(file, metadata)

        self._names, self._is_list = [field.name for field in fields], _is_list(fields[0].type)
        self.names = pd.RangeIndex(self._list_length()) if self._is_list else pd.Index(self._names)
        kinds = {field.type.value_type if self._is_list else field.type for field in fields}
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
            naming_the_file(group.file, slice(group.first, group.first + group.count)),
            pq.ParquetFile(group.file, metadata=group.metadata) as opened,
        ):
            table = opened.read_row_group(group.number, self._names, use_threads=False)
        return [table[name] for name in self._names]

    def _list_length(self) -> int:
        """Return the length of the first list, or 0 if there is none."""
        if not self._groups:
            return 0
        group = self._groups[0]
        with naming_the_file(group.file, None), pq.ParquetFile(group.file) as opened:
            (first,) = next(opened.iter_batches(1, [group.number], self._names))[0].to_pylist()
        if first is None:
            raise ValueError(f"the first row of {group.file} is missing")
        return len(first)

    def _check_fields(self, fields: list[Any], schema: Any, file: str) -> None:
        for field in fields:
            found = schema.field(field.name).type if field.name in schema.names else "absent"
            if found != field.type:
                row = sum(group.count for group in self._groups) + 1
                raise ValueError(
                    f"the schema changes at row {row:,}, in {file}: "
                    f"column {field.name!r} is {found} there, but {field.type} before"
                )


def _groups_of(file: str, metadata: Any) -> Iterator[_Group]:
    first = 0
    for number in range(metadata.num_row_groups):
        if count := metadata.row_group(number).num_rows:
            yield _Group(file, metadata, number, first, count)
        first += count


def _chosen_fields(schema: Any, columns: Any, file: str) -> list[Any]:
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in schema.names if name not in index]
    if columns is not None and not all(isinstance(column, str) for column in columns):
        columns = [names[j] for j in positions("columns", columns, pd.Index(names))]
    columns = names if columns is None else columns
    if lacking := [name for name in columns if name not in schema.names]:
        raise ValueError(f"{file} lacks the columns {listing(lacking)}")
    fields = [schema.field(name) for name in columns]
    if not fields:
        raise ValueError(f"no columns of {file} were chosen")
    for field in fields:
        kind = field.type.value_type if len(fields) == 1 and _is_list(field.type) else field.type
        if not (_is_whole(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)):
            raise ValueError(
                f"column {field.name!r} of {file} is {field.type}; with columns=, choose numeric "
                "ones or a single one of lists of numbers"
            )
    return fields


def _is_list(kind: Any) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _is_whole(kind: Any) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_boolean(kind)
