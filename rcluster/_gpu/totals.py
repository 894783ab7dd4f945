"""Allocating exact totals on a card, and fetching them."""

import torch

from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint
from rcluster._gpu.cards import Card, download
from rcluster._gpu.sum_kernels import DeviceTotals
from rcluster._runtime.arrays import Ints

TALLIES = 16  # room for those of `label_kernels`; it keeps each copy aligned
_MOST_COPIES, _VALUES_IN_COPIES = 256, 2**18


def new_totals(card: Card, form: FixedPoint, k: int) -> DeviceTotals:
    """Allocate the totals of `k` clusters, and after them the tallies, to be fetched together."""
    size = k * form.rounders.size + TALLIES
    copies = min(_MOST_COPIES, 2 + _VALUES_IN_COPIES // size)
    totals = torch.zeros((copies, size), dtype=torch.int64, device=card.device)
    return DeviceTotals(totals, card.upload(form.rounders), copies, size, *form.rounders.shape)


def fetch(totals: DeviceTotals) -> tuple[Ints, Ints]:
    """Wait for the card, and return the totals, (k, limbs, width), and the tallies."""
    found = download(totals.totals.sum(dim=0))
    return found[:-TALLIES].reshape(-1, totals.limbs, totals.width), found[-TALLIES:]
