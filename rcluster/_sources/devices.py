"""Choosing where the passes of k-means over some rows run."""

import re
from dataclasses import replace

from rcluster._sources.opening import Rows


def on_device(rows: Rows, device: str) -> Rows:
    """Have the passes over `rows` run on the processor, or on a CUDA device."""
    if device == "cpu":
        return rows
    if not (isinstance(device, str) and re.fullmatch(r"cuda(:\d+)?", device)):
        raise ValueError(
            f"'device' should be “cpu”, “cuda” or one such as “cuda:1”, not {device!r}"
        )
    try:
        from rcluster._gpu.source import DeviceSource
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"device='cuda' needs torch and Triton, which the extra 'gpu' installs ({error})"
        ) from error
    return replace(rows, source=DeviceSource(rows.source, device))


def device_of(rows: Rows) -> str:
    """Return the device that `on_device` has chosen."""
    return getattr(rows.source, "device", "cpu")
