"""Bringing a shard's rows to the device: once if they fit, and otherwise for every pass."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
import triton
from numpy.typing import NDArray
from torch import Tensor

from rcluster._algorithms.shards.local import TensorReader
from rcluster._algorithms.shards.source import Shard
from rcluster._algorithms.shards.transforms import Transform, transformed
from rcluster._gpu.kernels import code_length, sums_of_squares
from rcluster._runtime.threads import run_blocks

_VALUES_IN_BLOCK = 2**25  # also keeps the kernels' offsets within 32 bits
_WORKING_BYTES = 96 * _VALUES_IN_BLOCK  # for the temporaries of one block
_COPY_COST = 50


def current_device() -> torch.device:
    """Return this process's card; under Triton's interpreter, which tests use, the processor."""
    if triton.knobs.runtime.interpret:
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise RuntimeError(
            "device='cuda' needs an NVIDIA GPU, its driver, and a build of torch for CUDA"
        )
    return torch.device("cuda", torch.cuda.current_device())


def to_device(array: Any) -> Tensor:
    """Copy a small array to the device."""
    return torch.tensor(np.ascontiguousarray(array), device=current_device())


class DeviceBlock(NamedTuple):
    """Consecutive rows on the device, as they are stored."""

    rows: Tensor
    weights: Tensor
    span: slice  # within the shard

    def values(self, transform: Transform, chosen: Tensor | slice = slice(None)) -> Tensor:
        """Return rows as they are clustered. Each operation rounds once, as on the processor."""
        p = self.rows.shape[1]
        shift, scale = to_device(transform.shift[:p]), to_device(transform.scale[:p])
        values = transformed(self.rows[chosen].double(), shift, scale, 1)
        if transform.cosine:
            values *= sums_of_squares(values, inverse_root=True)[:, None]
        return values


class DeviceShard(Shard):
    """A shard whose passes run on the device."""

    @property
    def is_resident(self) -> bool:
        """Whether the device keeps the rows, and has room for their codes."""
        return "resident" in self.cache

    def blocks(self) -> Iterator[DeviceBlock]:
        """Yield all the rows in order."""
        if self.is_resident:
            yield from self.cache["resident"]
            return
        kept, start, keeps = [], 0, self._fits()
        for rows in self._arriving():
            span = slice(start, start := start + len(rows))
            weights = (
                to_device(self.weights[span])
                if self.weights.size
                else rows.new_ones(1, dtype=torch.float64).expand(len(rows))
            )
            block = DeviceBlock(rows, weights, span)
            kept += [block] * keeps
            yield block
        if keeps:
            self.cache["resident"] = kept

    def _fits(self) -> bool:
        (n, p), reader = self.reader.shape, self.reader
        is_there = isinstance(reader, TensorReader) and reader.is_native_on(current_device())
        row_bytes = 0 if is_there else p * reader.read(slice(0, 1)).itemsize
        return n * (row_bytes + 2 * code_length(p) + 32) + _WORKING_BYTES < _free_bytes()

    def _arriving(self) -> Iterator[Tensor]:
        (n, p), reader, device = self.reader.shape, self.reader, current_device()
        length = max(1, _VALUES_IN_BLOCK // code_length(p))
        if isinstance(reader, TensorReader) and reader.tensor.device.type == device.type:
            for start in range(0, n, length):
                yield reader.native(slice(start, start + length)).to(device)
            return
        pieces, stream = self.in_order(length), torch.Stream(device)

        def fetch() -> Tensor | None:
            rows = next(pieces, None)
            return None if rows is None else _upload(rows, device, stream)

        with ThreadPoolExecutor(1) as pool:  # the next block travels while this one is worked on
            coming = pool.submit(fetch)
            while (rows := coming.result()) is not None:
                coming = pool.submit(fetch)
                if rows.is_cuda:
                    rows.record_stream(torch.cuda.current_stream(device))
                yield rows


def _upload(rows: NDArray[Any], device: torch.device, stream: torch.Stream) -> Tensor:
    dtype, is_card = getattr(torch, rows.dtype.name), device.type == "cuda"
    staged = torch.empty(rows.shape, dtype=dtype, pin_memory=is_card)
    target = staged.numpy()
    run_blocks(lambda a, b: np.copyto(target[a:b], rows[a:b]), len(rows), rows.size * _COPY_COST)
    if not is_card:
        return staged
    with stream:
        return staged.to(device)


def _free_bytes() -> float:
    device = current_device()
    if device.type != "cuda":
        return np.inf
    pooled = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return float(torch.cuda.mem_get_info(device)[0] + pooled)
