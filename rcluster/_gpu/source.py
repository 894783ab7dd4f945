"""Any source, with its passes run on the card of whichever process holds each shard."""

from collections.abc import Callable
from typing import Any, TypeVar

import rcluster._gpu.passes  # noqa: F401  (registers the passes)
from rcluster._algorithms.shards.source import Shard, Source
from rcluster._gpu.shards import DeviceShard

_Result = TypeVar("_Result")


class DeviceSource:
    """The rows of `inner`. A pass that has no version for the device runs as it would there."""

    def __init__(self, inner: Source) -> None:
        self.shape, self.dtype, self.is_in_memory = inner.shape, inner.dtype, inner.is_in_memory
        self._inner, self.chain = inner, inner.chain

    def fold(self, task: Callable[..., _Result], merge: Any, *args: Any) -> _Result:
        """Merge ``task(shard, *args)`` over the shards."""
        return self._inner.fold(_on_device, merge, task, *args)


def _on_device(shard: Shard, task: Callable[..., _Result], *args: Any) -> _Result:
    return task(DeviceShard(**vars(shard)), *args)
