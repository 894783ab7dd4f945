"""Any source, with its passes run on the card of whichever process holds each shard."""

from collections.abc import Callable
from typing import Any, TypeVar

import rcluster._gpu.passes  # noqa: F401  (registers the passes)
from rcluster._algorithms.shards.local import TensorReader
from rcluster._algorithms.shards.source import Shard, Source
from rcluster._gpu.cards import find_card
from rcluster._gpu.shards import DeviceShard
from rcluster._runtime.arrays import Floats

_Result = TypeVar("_Result")


class DeviceSource:
    """The rows of `inner`. A pass that has no version for the card runs as it would there."""

    def __init__(self, inner: Source, device: str) -> None:
        self.shape, self.dtype, self.is_in_memory = inner.shape, inner.dtype, inner.is_in_memory
        self._inner, self.device, self.chain = inner, device, inner.chain

    def fold(self, task: Callable[..., _Result], merge: Any, *args: Any) -> _Result:
        """Merge ``task(shard, *args)`` over the shards."""
        return self._inner.fold(_on_card, merge, self.device, task, *args)

    def weighted(self, weights: Floats) -> "DeviceSource":
        """Return the same rows under other `weights`."""
        return DeviceSource(self._inner.weighted(weights), self.device)


def _on_card(shard: Shard, device: str, task: Callable[..., _Result], *args: Any) -> _Result:
    if "card" not in shard.cache:
        holder = shard.reader.tensor.device if isinstance(shard.reader, TensorReader) else None
        shard.cache["card"] = find_card(device, holder)
    with shard.cache["card"].selected():
        return task(DeviceShard(**vars(shard), card=shard.cache["card"]), *args)
