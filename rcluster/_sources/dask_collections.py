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
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.threads import on_this_thread
from rcluster._sources.dask import DaskSource


def whole_rows(x: Any) -> Any:
    """Return a Dask array as a matrix whose chunks have known sizes and hold whole rows."""
    array = x[:, None] if x.ndim == 1 else x.copy()
    if np.isnan(array.shape).any():
        array.compute_chunk_sizes()
    return array.rechunk({1: -1})


def stacked(parts: list[Any], frame: Any) -> tuple[Any, list[int]]:
    """Return the matrix of `parts`, the delayed partitions of `frame`, and their lengths."""
    dtype, p = _working_type(frame), len(frame.columns)
    lengths = delayed([delayed(len)(part) for part in parts]).compute()
    chunks = (delayed(_numbers)(part, dtype) for part in parts)
    pairs = zip(chunks, lengths, strict=True)
    return da.concatenate([da.from_delayed(chunk, (n, p), dtype) for chunk, n in pairs]), lengths


def weighted(whole: Any, frame: Any, column: str) -> tuple[list[Any], Any, list[int], Floats]:
    """Return the parts of `frame`, what `stacked` makes of them, and a `column` of `whole`.

    The weights are computed together with the rows, since a shuffle may not repeat its order.
    """
    names = list(frame.columns)
    both = whole[list(dict.fromkeys([*names, column]))]
    array, lengths = stacked(parts := both.to_delayed(), both)
    array = DaskSource(array, np.empty(0)).array
    rows = array[:, : len(names)].astype(_working_type(frame))
    weights = array[:, both.columns.get_loc(column)].compute()
    return [part[names] for part in parts], rows, lengths, weights


def _working_type(frame: Any) -> np.dtype[Any]:
    return working_type(*(getattr(dtype, "numpy_dtype", dtype) for dtype in frame.dtypes))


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
    for i in np.flatnonzero(~_are_same(numbers[places], rows)):
        places[i] = _are_same(numbers, rows[i]).argmax()
    return part.index.take(places)


def _are_same(rows: NDArray[Any], others: NDArray[Any]) -> Any:
    return ((rows == others) | (np.isnan(rows) & np.isnan(others))).all(axis=1)


def mapped_over_array(array: Any, task: Any, blank: NDArray[Any], fixed: Mapping[int, int]) -> Any:
    """Do what `by_block` does, lazily."""

    def of_chunk(rows: NDArray[Any], block_info: Any = None) -> NDArray[Any]:
        first = block_info[0]["array-location"][0][0]
        found = _applied(task, rows, Names.numbered(len(rows), first), blank)
        for position, value in fixed.items():
            if 0 <= position - first < len(rows):
                found[position - first] = value
        return found

    if blank.ndim == 1:
        return array.map_blocks(of_chunk, drop_axis=1, meta=blank)
    return array.map_blocks(of_chunk, chunks=(array.chunks[0], blank.shape[1:]), meta=blank)


def mapped_over_frame(
    frame: Any,
    parts: list[Any],
    array: Any,
    task: Any,
    blank: NDArray[Any],
    fixed: Mapping[int, int],
) -> Any:
    """Like `mapped_over_array`, for the `frame` that became `parts` and then `array`."""
    meta, dtype = _on_index(blank, frame._meta.index), array.dtype
    if fixed:  # positions have a meaning only in fixed partitions
        from dask.dataframe import from_delayed

        pairs = zip(mapped_over_array(array, task, blank, fixed).to_delayed(), parts, strict=True)
        placed = [delayed(_on_index)(found, part.index) for found, part in pairs]
        return from_delayed(placed, meta, verify_meta=False)

    def of_partition(part: pd.DataFrame) -> Any:
        found = _applied(task, _numbers(part, dtype), Names.of(part.index), blank)
        return _on_index(found, part.index)

    return frame.map_partitions(of_partition, meta=meta)


def _on_index(values: NDArray[Any], index: pd.Index) -> Any:
    return Names.of(index).carrying(values)


def _numbers(part: pd.DataFrame, dtype: np.dtype[Any]) -> NDArray[Any]:
    return part.to_numpy(dtype, na_value=np.nan)


def _applied(task: Any, rows: NDArray[Any], names: Names, blank: NDArray[Any]) -> NDArray[Any]:
    with on_this_thread():
        return task(rows, names) if len(rows) else blank
