"""Reading a Parquet file, or a folder of them, a row group at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
from numpy.typing import NDArray

from rcluster._algorithms.sources.shards import side_by_side
from rcluster._inputs.arguments import listing
from rcluster._sources.readers import naming_the_file


class ParquetReader:
    """Reads numeric columns, or one column of fixed-length lists, in the order that pandas does."""

    def __init__(self, path: Path, columns: Sequence[str] | None) -> None:
        with naming_the_file(path, None):
            files = pyarrow.dataset.dataset(path, pa.schema([]), format="parquet").files
        if not files:
            raise ValueError(f"{path} holds no Parquet files")
        self._groups: list[tuple[str, Any, int, int]] = []  # file, metadata, group, its first row
        sizes, fields = [0], None
        for file in files:
            with naming_the_file(file, None):
                metadata = pq.read_metadata(file)
            schema = metadata.schema.to_arrow_schema()
            fields = fields or _chosen_fields(schema, columns, file)
            for field in fields:
                found = schema.field(field.name).type if field.name in schema.names else "absent"
                if found != field.type:
                    raise ValueError(
                        f"the schema changes at row {sum(sizes) + 1:,}, in {file}: "
                        f"column {field.name!r} is {found} there, but {field.type} before"
                    )
            counts = [metadata.row_group(g).num_rows for g in range(metadata.num_row_groups)]
            for group in np.flatnonzero(counts).tolist():
                self._groups.append((file, metadata, group, sum(counts[:group])))
                sizes.append(counts[group])

        assert fields is not None
        self._names, kind = [field.name for field in fields], fields[0].type
        self._is_list = pa.types.is_fixed_size_list(kind)
        self.names = pd.RangeIndex(kind.list_size) if self._is_list else pd.Index(self._names)
        kinds = {kind.value_type} if self._is_list else {field.type for field in fields}
        self.dtype = np.dtype(np.float32 if kinds <= {pa.float32(), pa.float16()} else np.float64)
        self.is_integer = not any(map(pa.types.is_floating, kinds))
        self.edges = np.cumsum(sizes)
        self.shape = int(self.edges[-1]), len(self.names)

    def place_of(self, row: int) -> str:
        """Say in which file, and where in it, a row lies."""
        number = int(self.edges.searchsorted(row, "right")) - 1
        file, _, _, first = self._groups[number]
        return f"{file}, where it is row {first + row - self.edges[number] + 1:,}"

    def read(self, rows: Any) -> NDArray[Any]:
        """Return the row group that `rows` spans; a null becomes NaN."""
        count = rows.stop - rows.start
        if count == 0:
            return np.empty((0, self.shape[1]), self.dtype)
        file, metadata, group, first = self._groups[self.edges.searchsorted(rows.start)]
        with (
            naming_the_file(file, slice(first, first + count)),
            pq.ParquetFile(file, metadata=metadata) as opened,
        ):
            table = opened.read_row_group(group, self._names, use_threads=False)
        if not self._is_list:
            return side_by_side([table[name].to_numpy() for name in self._names], self.dtype)
        lists = table[0].combine_chunks()
        values = lists.flatten().to_numpy(zero_copy_only=False).reshape(-1, self.shape[1])
        if lists.null_count == 0:
            return np.asarray(values, self.dtype)
        whole = np.full((count, self.shape[1]), np.nan, self.dtype)
        whole[np.asarray(lists.is_valid())] = values
        return whole


def _chosen_fields(schema: Any, columns: Sequence[str] | None, file: str) -> list[Any]:
    if columns is None:
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        columns = [name for name in schema.names if name not in index]
    if lacking := [name for name in columns if name not in schema.names]:
        raise ValueError(f"{file} lacks the columns {listing(lacking)}")
    fields = [schema.field(name) for name in columns]
    if not fields:
        raise ValueError(f"no columns of {file} were chosen")
    for field in fields:
        is_sole_list = len(fields) == 1 and pa.types.is_fixed_size_list(field.type)
        kind = field.type.value_type if is_sole_list else field.type
        if not (
            pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
        ):
            raise ValueError(
                f"column {field.name!r} of {file} is {field.type}; with columns=, choose numeric "
                "ones or a single one of fixed-size lists"
            )
    return fields
