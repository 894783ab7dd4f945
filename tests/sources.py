"""Every kind of source that rows can be put into."""

import dask.array as da
import dask.dataframe as dd
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr

from rcluster._sources import files, keeping

FILES = (
    "npy",
    "memmap",
    "fortran npy",
    "hdf5",
    "zarr",
    "parquet",
    "parquet folder",
    "parquet lists",
)
KINDS = (*FILES, "dask array", "dask frame")


@pytest.fixture(name="store")
def store_fixture(tmp_path, monkeypatch):
    """Return a function that puts an array into a source of some kind, in many small blocks.

    Nothing is kept of them from one pass to the next.
    """
    monkeypatch.setattr(keeping, "SHARE_OF_MEMORY", 0)
    monkeypatch.setattr(files, "_BYTES_IN_READ", 1)
    monkeypatch.setattr(files, "_MOST_BYTES_KEPT", 0)
    monkeypatch.setattr(files, "VALUES_IN_BLOCK", 4000)

    def stored(kind, x):
        path, frame = tmp_path / "rows", pd.DataFrame(x).rename(columns="v{}".format)
        if kind in ("npy", "memmap", "fortran npy"):
            np.save(path, np.asfortranarray(x) if kind == "fortran npy" else x)
            return np.load(f"{path}.npy", mmap_mode="r") if kind == "memmap" else f"{path}.npy"
        if kind == "hdf5":
            with h5py.File(path, "w") as file:
                file.create_dataset("x", data=x, chunks=(700, 2), compression="gzip")
            return h5py.File(path)["x"]
        if kind == "zarr":
            zarr.create_array(path, data=x, chunks=(900, x.shape[1]))
            return zarr.open_array(path, mode="r")
        if kind == "dask array":
            return da.from_array(
                x, chunks=((1, 0, len(x) // 3, 37, 0, len(x) - len(x) // 3 - 38), 3)
            )
        if kind == "dask frame":
            return dd.from_pandas(frame, npartitions=5)
        if kind == "parquet folder":
            path.mkdir()
            for number, (start, stop) in enumerate([(0, 1000), (1000, 1000), (1000, len(x))]):
                frame[start:stop].to_parquet(
                    path / f"{number}.parquet", row_group_size=800, index=False
                )
            return path
        lists = pa.table({"vector": pa.FixedSizeListArray.from_arrays(x.ravel(), x.shape[1])})
        pq.write_table(
            lists if kind == "parquet lists" else pa.table(frame), path, row_group_size=800
        )
        return path

    return stored
