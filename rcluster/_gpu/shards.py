"""Bringing a shard's rows to the card: once if they fit, and otherwise for every pass."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rcluster._algorithms.shards.local import TensorReader
from rcluster._algorithms.shards.source import Shard
from rcluster._algorithms.shards.transforms import Transform
from rcluster._gpu.cards import Card
from rcluster._gpu.row_kernels import EXACT, DevicePoints, fill_factors
from rcluster._gpu.tiling import by_rows, code_length

_VALUES_IN_PIECE = 2**25
_WORKING_BYTES = 32 * _VALUES_IN_PIECE  # for the temporaries of a piece, and for the centres
_ROW_BYTES = 112  # beside a row and its codes
_MOST_RESIDENT = 2**30  # rows, which the kernels count in 32 bits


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
    def piece_length(self) -> int:
        """The most rows that are sent, or searched from, at a time."""
        n, p = self.reader.shape
        return min(n, max(1, _VALUES_IN_PIECE // code_length(p)))

    @property
    def block_length(self) -> int:
        """The most rows in one of `blocks`."""
        return self.reader.shape[0] if self._fits else self.piece_length

    def blocks(self) -> Iterator[DeviceBlock]:
        """Yield the rows of a fit: as one block that stays on the card, or else in pieces."""
        if not self._fits:
            return self.pieces()
        if "resident" not in self.cache:
            self.cache["resident"] = self._block(self._whole(), 0)
        return iter([self.cache["resident"]])

    def pieces(self) -> Iterator[DeviceBlock]:
        """Yield all the rows in order, `piece_length` at a time, keeping none."""
        start = 0
        for rows in self._arriving():
            yield self._block(rows, start)
            start += len(rows)

    def points(self, block: DeviceBlock, transform: Transform) -> DevicePoints:
        """Wrap a block, which keeps its factors for the next pass."""
        shift, scale, origin = self._constants(transform)
        rows, (n, p) = block.rows, block.rows.shape
        points = DevicePoints(
            rows, rows.stride(0), rows.stride(1), p, shift, scale, self._ones(n), block.weights
        )
        if not transform.cosine:
            return points
        if "factors" not in block.cache:
            block.cache["factors"] = factors = shift.new_empty(n)
            fill_factors[by_rows(n)](points, origin, factors, n, **EXACT)
        return points._replace(factors=block.cache["factors"])

    def _block(self, rows: Tensor, start: int) -> DeviceBlock:
        span = slice(start, start + len(rows))
        weights = self.weights[span]
        sent = self.card.stream_in(weights) if weights.size else self._ones(len(rows))
        return DeviceBlock(rows, sent, span)

    def _ones(self, least: int) -> Tensor:
        if "ones" not in self.cache or self.cache["ones"].shape[0] < least:
            self.cache["ones"] = torch.ones(least, dtype=torch.float64, device=self.card.device)
        return self.cache["ones"]

    def _constants(self, transform: Transform) -> tuple[Tensor, ...]:
        """Return the shift, the scale and zeros, which are sent only when they change."""
        wanted = np.array([transform.shift, transform.scale, np.zeros_like(transform.shift)])
        if not np.array_equal(self.cache.get("constants", [None])[0], wanted):
            self.cache["constants"] = wanted, tuple(self.card.upload(wanted))
        return self.cache["constants"][1]

    @property
    def _fits(self) -> bool:
        if "fits" not in self.cache:
            n, p = self.reader.shape
            stored = p * self.reader.read(slice(0)).itemsize if self._held is None else 0
            size = n * (stored + 2 * code_length(p) + _ROW_BYTES) + _WORKING_BYTES
            self.cache["fits"] = n <= _MOST_RESIDENT and size < self.card.free_bytes()
        return bool(self.cache["fits"])

    @property
    def _held(self) -> Tensor | None:
        """All the rows, if they are on this card already."""
        if isinstance(self.reader, TensorReader) and self.reader.tensor.device == self.card.device:
            return self.reader.tensor
        return self.cache["resident"].rows if "resident" in self.cache else None

    def _whole(self) -> Tensor:
        if (whole := self._held) is None:
            start = 0
            for rows in self._arriving():
                whole = rows.new_empty(self.reader.shape) if whole is None else whole
                whole[start : (start := start + len(rows))] = rows
        return whole

    def _arriving(self) -> Iterator[Tensor]:
        if (held := self._held) is not None:
            return iter(held.split(self.piece_length))
        if isinstance(self.reader, TensorReader) and self.reader.tensor.is_cuda:
            parts = self.reader.tensor.split(self.piece_length)
            return (part.to(self.card.device) for part in parts)
        return map(self.card.stream_in, self.in_order(self.piece_length))
