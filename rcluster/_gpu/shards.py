"""Bringing a shard's rows to the card: once if they fit, and otherwise for every pass."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
import triton
from torch import Tensor

from rcluster._algorithms.shards.local import TensorReader
from rcluster._algorithms.shards.source import Shard
from rcluster._algorithms.shards.transforms import Transform
from rcluster._gpu.cards import Card
from rcluster._gpu.row_kernels import EXACT, ROWS_IN_PROGRAM, DevicePoints, fill_factors
from rcluster._gpu.tiling import code_length

_VALUES_IN_BLOCK = 2**25  # also keeps the offsets of codes within 32 bits
_WORKING_BYTES = 48 * _VALUES_IN_BLOCK  # for the temporaries of one block
_ROW_BYTES = 72  # beside a row and its codes


@dataclass
class DeviceBlock:
    """Consecutive rows on the card, as they are stored."""

    rows: Tensor
    weights: Tensor
    span: slice  # within the shard
    cache: dict[str, Any] = field(default_factory=dict)  # lasts if the shard is resident

    def __len__(self) -> int:
        return len(self.rows)


@dataclass(kw_only=True)
class DeviceShard(Shard):
    """A shard whose passes run on a card."""

    card: Card

    @property
    def block_length(self) -> int:
        """The most rows in a block."""
        n, p = self.reader.shape
        return min(n, max(1, _VALUES_IN_BLOCK // code_length(p)))

    def blocks(self) -> Iterator[DeviceBlock]:
        """Yield all the rows in order."""
        if "resident" in self.cache:
            yield from self.cache["resident"]
            return
        if "fits" not in self.cache:
            self.cache["fits"] = self._fits()
        kept, start = [], 0
        for rows in self._arriving():
            span = slice(start, start := start + len(rows))
            weights = self.card.stream_in(self.weights[span]) if self.weights.size else self._ones
            block = DeviceBlock(rows, weights, span)
            kept += [block] * self.cache["fits"]
            yield block
        if kept:
            self.cache["resident"] = kept

    def points(self, block: DeviceBlock, transform: Transform) -> DevicePoints:
        """Wrap a block, which keeps its factors for the next pass."""
        shift, scale, origin = self._constants(transform)
        rows, (n, p) = block.rows, block.rows.shape
        points = DevicePoints(
            rows, rows.stride(0), rows.stride(1), p, shift, scale, self._ones, block.weights
        )
        if not transform.cosine:
            return points
        if "factors" not in block.cache:
            block.cache["factors"] = factors = shift.new_empty(n)
            fill_factors[by_rows(n)](points, origin, factors, n, **EXACT)
        return points._replace(factors=block.cache["factors"])

    @property
    def _ones(self) -> Tensor:
        if "ones" not in self.cache:
            self.cache["ones"] = torch.ones(
                self.block_length, dtype=torch.float64, device=self.card.device
            )
        return self.cache["ones"]

    def _constants(self, transform: Transform) -> tuple[Tensor, ...]:
        """Return the shift, the scale and zeros, which are sent only when they change."""
        wanted = np.array([transform.shift, transform.scale, np.zeros_like(transform.shift)])
        if not np.array_equal(self.cache.get("constants", [None])[0], wanted):
            self.cache["constants"] = wanted, tuple(self.card.upload(wanted))
        return self.cache["constants"][1]

    def _fits(self) -> bool:
        (n, p), reader = self.reader.shape, self.reader
        is_there = isinstance(reader, TensorReader) and reader.tensor.device == self.card.device
        row_bytes = 0 if is_there else p * reader.read(slice(0)).itemsize
        size = n * (row_bytes + 2 * code_length(p) + _ROW_BYTES) + _WORKING_BYTES
        return size < self.card.free_bytes()

    def _arriving(self) -> Iterator[Tensor]:
        reader, device = self.reader, self.card.device
        if isinstance(reader, TensorReader) and reader.tensor.device.type == device.type:
            return (part.to(device) for part in reader.tensor.split(self.block_length))
        return map(self.card.stream_in, self.in_order(self.block_length))


def by_rows(n: int, rows_in_program: Any = ROWS_IN_PROGRAM) -> tuple[int]:
    """Return the grid of a kernel over `n` rows."""
    return (triton.cdiv(n, int(getattr(rows_in_program, "value", rows_in_program))),)
