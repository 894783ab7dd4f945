"""Choosing a card, and all that only a real one can execute."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
import triton
from numpy.typing import NDArray
from torch import Tensor

from rcluster._runtime.threads import run_blocks

OLDEST_CAPABILITY = 8, 0  # Triton's
_LEAST_SHARED_BYTES = 101_376  # of the cards since then
_COPY_COST = 50


class Card(NamedTuple):
    """A CUDA device; under Triton's interpreter, which the tests use, the processor."""

    device: torch.device
    shared_bytes: int = _LEAST_SHARED_BYTES  # that one program may have

    @property
    def is_real(self) -> bool:
        """Whether it is no stand-in."""
        return self.device.type == "cuda"

    def selected(self) -> AbstractContextManager[Any]:
        """Have kernels launched on this card."""
        return torch.cuda.device(self.device) if self.is_real else nullcontext()

    def upload(self, array: Any) -> Tensor:
        """Copy a small array to the card, and wait for it."""
        return torch.tensor(np.ascontiguousarray(array), device=self.device)

    def stream_in(self, rows: NDArray[Any]) -> Tensor:
        """Send rows through pinned memory, which is filled while the card works on the last."""
        dtype = getattr(torch, rows.dtype.name)
        staged = torch.empty(rows.shape, dtype=dtype, pin_memory=self.is_real)
        into = staged.numpy()
        run_blocks(lambda a, b: np.copyto(into[a:b], rows[a:b]), len(rows), rows.size * _COPY_COST)
        if self.is_real:  # or pinned blocks would pile up before a busy card
            torch.cuda.current_stream(self.device).synchronize()
        return staged.to(self.device, non_blocking=True)

    def free_bytes(self) -> float:
        """Return how much more the card can hold."""
        if not self.is_real:
            return np.inf
        pooled = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return float(torch.cuda.mem_get_info(self.device)[0] + pooled)


def download(tensor: Tensor) -> NDArray[Any]:
    """Wait for the card, and copy `tensor` from it."""
    pinned = torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=tensor.is_cuda)
    return pinned.copy_(tensor).numpy()


def find_card(name: str, holder: torch.device | None) -> Card:
    """Return the card of this `name`. Plain "cuda" is the rows' `holder`, or the current one."""
    if triton.knobs.runtime.interpret:
        return Card(torch.device("cpu"))
    if not torch.cuda.is_available():
        raise RuntimeError(
            "device='cuda' needs an NVIDIA GPU, its driver, and a build of torch for CUDA"
        )
    if (index := torch.device(name).index) is None:
        index = holder.index if holder and holder.type == "cuda" else torch.cuda.current_device()
    if index >= (count := torch.cuda.device_count()):
        raise ValueError(f"there is no {name!r}: the last card is 'cuda:{count - 1}'")
    found = torch.cuda.get_device_properties(index)
    if (found.major, found.minor) < OLDEST_CAPABILITY:
        raise RuntimeError(
            f"the {found.name} has compute capability {found.major}.{found.minor}, but Triton "
            "needs 8.0 or more (RTX 30, A10, A100 and later); device='cpu' gives the same result"
        )
    return Card(torch.device("cuda", index), found.shared_memory_per_block_optin)


def as_tensor(x: Any) -> Tensor:
    """View any array that speaks DLPack, where it lies."""
    return torch.from_dlpack(x)
