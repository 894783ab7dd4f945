"""From Dask's arrays and frames to chunks of whole rows, and from those back to lazy labels.

Dask regroups a frame's partitions to suit each query. So the chunks come from one fixed grouping,
while the labels are mapped over the user's own frame, and line up with it whatever is asked.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from dask.delayed import delayed
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import working_type
from rcluster._algorithms.shards.source import Taken
from rcluster._inputs.names import Names
from rcluster._runtime.arrays import Ints
from rcluster._runtime.threads import on_this_thread


def whole_rows(x: Any) -> Any:
    """Return a Dask array as a matrix whose chunks have known sizes and hold whole rows."""
    array = x[:, None] if x.ndim == 1 else x.copy()
    if np.isnan(array.shape).any():
        array.compute_chunk_sizes()
    return array.rechunk({1: -1})


def stacked(parts: list[Any], frame: Any) -> tuple[Any, list[int]]:
    """Return the matrix of `parts`, the delayed partitions of `frame`, and their lengths."""
    types = (getattr(dtype, "numpy_dtype", dtype) for dtype in frame.dtypes)
    dtype, p = working_type(*types), len(frame.columns)
    lengths = delayed([delayed(len)(part) for part in parts]).compute()
    chunks = (delayed(_numbers)(part, dtype) for part in parts)
    pairs = zip(chunks, lengths, strict=True)
    return da.concatenate([da.from_delayed(chunk, (n, p), dtype) for chunk, n in pairs]), lengths


def whole_index(parts: list[Any]) -> pd.Index:
    """Fetch the index of a frame's delayed `parts`."""
    first, *others = delayed([part.index for part in parts]).compute()
    return first.append(others)


def index_at(parts: list[Any], lengths: list[int], taken: Taken) -> pd.Index:
    """Fetch the index values of rows that were `taken` from a frame's delayed `parts`."""
    firsts, wanted = np.cumsum([0, *lengths]), []
    for part, (first, stop) in zip(parts, pairwise(firsts), strict=True):
        if (own := (first <= taken.positions) & (taken.positions < stop)).any():
            wanted.append(delayed(_index_of)(part, taken.positions[own] - first, taken.rows[own]))
    found, *others = delayed(wanted).compute()
    return found.append(others)


def _index_of(part: pd.DataFrame, places: Ints, rows: NDArray[Any]) -> pd.Index:
    """Look a row up by its values if it is not in its place, as after a shuffle."""
    numbers, places = _numbers(part, rows.dtype), places.copy()
    for i in np.flatnonzero((numbers[places] != rows).any(axis=1)):
        places[i] = (numbers == rows[i]).all(axis=1).argmax()
    return part.index.take(places)


def labels_of_array(array: Any, label: Any, medoid_labels: Mapping[int, int]) -> Any:
    """Map ``label(rows, names)`` over the chunks; medoids, by their positions, keep their own."""

    def of_chunk(rows: NDArray[Any], block_info: Any = None) -> NDArray[Any]:
        first = block_info[0]["array-location"][0][0]
        labels = _labelled(label, rows, Names.numbered(len(rows), first))
        for position, own in medoid_labels.items():
            if 0 <= position - first < len(rows):
                labels[position - first] = own
        return labels

    return array.map_blocks(of_chunk, drop_axis=1, meta=np.empty(0, np.int64))


def labels_of_frame(
    frame: Any, parts: list[Any], array: Any, label: Any, medoid_labels: Mapping[int, int]
) -> Any:
    """Like `labels_of_array`, for the `frame` that became `parts` and then `array`."""
    meta = pd.Series(index=frame._meta.index, dtype=np.int64, name="cluster")
    if medoid_labels:  # positions have a meaning only in fixed partitions
        from dask.dataframe import from_delayed

        pairs = zip(labels_of_array(array, label, medoid_labels).to_delayed(), parts, strict=True)
        series = [delayed(pd.Series)(labels, part.index, name="cluster") for labels, part in pairs]
        return from_delayed(series, meta, verify_meta=False)
    dtype = array.dtype

    def of_partition(part: pd.DataFrame) -> pd.Series:
        labels = _labelled(label, _numbers(part, dtype), Names.of(part.index))
        return pd.Series(labels, part.index, name="cluster")

    return frame.map_partitions(of_partition, meta=meta)


def _numbers(part: pd.DataFrame, dtype: np.dtype[Any]) -> NDArray[Any]:
    return part.to_numpy(dtype, na_value=np.nan)


def _labelled(label: Any, rows: NDArray[Any], names: Names) -> NDArray[Any]:
    with on_this_thread():
        return label(rows, names) if len(rows) else np.empty(0, np.int64)
