"""Nearest centres on the device: screen on tensor cores, and settle rows in doubt exactly.

A float16 code lies within a measured residual of its row, and the float32 arithmetic within
`_rounding` of the codes' distance. The triangle inequality then bounds the true distances.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from rcluster._algorithms.assignment.methods import Plan
from rcluster._algorithms.assignment.quantisation import Frame
from rcluster._gpu.kernels import CENTRES_IN_TILE, code_length, screen, settle
from rcluster._gpu.shards import DeviceBlock, to_device
from rcluster._runtime.arrays import Floats

_MAGNIFIED = 2.0**12  # keeps small offsets out of float16's subnormal range


class Codes(NamedTuple):
    """Rows in float16, in the units of a frame."""

    codes: Tensor
    norms: Tensor  # squared
    residuals: Tensor


def encode(values: Tensor, frame: Frame) -> Codes:
    """Round transformed rows, and measure what that lost."""
    p = values.shape[1]
    offsets = (values - to_device(frame.origin[:p])).mul_(frame.unit).mul_(_MAGNIFIED)
    codes = offsets.clamp(-_MAGNIFIED, _MAGNIFIED).half()
    rounded = codes.double()
    return Codes(
        pad(codes, (0, code_length(p) - p)).contiguous(),
        torch.linalg.vector_norm(rounded, dim=1).square(),
        torch.linalg.vector_norm(offsets.sub_(rounded), dim=1),
    )


class Centres:
    """The centres of one sweep, on the device."""

    def __init__(self, plan: Plan, frame: Frame, centres: Floats) -> None:
        self.plan, self.values = plan, to_device(centres)
        self._columns, self._exact = self.values.T.contiguous(), encode(self.values, frame)
        # Tensor cores truncate as they add, which can cost twice what rounding does.
        self._rounding = (code_length(centres.shape[1]) + 16) * 2.0**-22
        spare = -len(centres) % CENTRES_IN_TILE
        self._codes = pad(self._exact.codes, (0, 0, 0, spare))
        lowered = self._exact.norms * (1 - self._rounding)
        self._norms = pad(lowered.float(), (0, spare), value=torch.inf)

    def nearest(self, block: DeviceBlock, codes: Codes) -> Tensor:
        """Return the labels that the definition gives the rows of `block`."""
        labels, least, second = screen(codes.codes, self._codes, self._norms)
        lowered = codes.norms * (1 - self._rounding)
        doubt = 2 * self._rounding * (codes.norms + self._exact.norms[labels])
        upper = (least + lowered + doubt).clamp(0).sqrt() + self._exact.residuals[labels]
        lower = (second + lowered).clamp(0).sqrt() - self._exact.residuals.max()
        unsure = (~(upper + 2 * codes.residuals < lower)).nonzero()[:, 0]
        if len(unsure):
            labels[unsure] = settle(block.values(self.plan.transform, unsure), self._columns)
        return labels
