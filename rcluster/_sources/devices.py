"""Choosing where the passes of k-means over some rows run."""

import re
from dataclasses import replace

from rcluster._algorithms.shards.local import is_sparse_source
from rcluster._runtime.conditions import needing_the_gpu_extra
from rcluster._sources.opening import Rows


def on_device(rows: Rows, device: str) -> Rows:
    """Have the passes over `rows` run on the processor, or on a CUDA device."""
    if device == "cpu":
        return rows
    if not (isinstance(device, str) and re.fullmatch(r"cuda(:\d+)?", device)):
        raise ValueError(
            f"'device' should be “cpu”, “cuda” or one such as “cuda:1”, not {device!r}"
        )
    if is_sparse_source(rows.source):
        raise TypeError("sparse rows are clustered on the processor; leave out 'device'")
    with needing_the_gpu_extra("device='cuda'"):
        from rcluster._gpu.source import DeviceSource
    return replace(rows, source=DeviceSource(rows.source, device))


def device_of(rows: Rows) -> str:
    """Return the device that `on_device` has chosen."""
    return getattr(rows.source, "device", "cpu")
