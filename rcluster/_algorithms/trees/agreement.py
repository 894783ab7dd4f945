"""The correlation, over all pairs of leaves, of a value at their common node in two trees."""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.trees.cuts import fill_line
from rcluster._algorithms.trees.layout import banner_steps, spans
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import run_blocks

_PAIR_COST = 300


class Valued(NamedTuple):
    """A tree with a value for each row of its `merge`."""

    places: Ints  # of each object
    steps: Ints  # the row that unites each leaf with the next
    pairs: Ints  # how many each row unites
    values: Floats

    @classmethod
    def of(cls, merge: Ints, order: Ints, values: Floats) -> "Valued":
        """Lay out a tree whose leaves, from 0, stand in `order`."""
        first, middle, stop = spans(merge, order).T
        pairs = (middle - first) * (stop - middle)
        return cls(order.argsort(), banner_steps(merge, order), pairs, np.array(values, float))

    def ranked(self) -> "Valued":
        """Replace the values by their average ranks among all pairs."""
        _, groups = np.unique(self.values, return_inverse=True)
        counts = np.bincount(groups, self.pairs)
        return self._replace(values=(counts.cumsum() - (counts - 1) / 2)[groups])

    def standardised(self) -> "Valued":
        """Give the values of all pairs the mean 0 and the length 1."""
        values = self.values - self.values[0]
        values -= np.average(values, weights=self.pairs)
        with np.errstate(invalid="ignore"):
            return self._replace(values=values / np.sqrt(self.pairs @ values**2))


def correlation(first: Valued, second: Valued) -> float:
    """Return Pearson's correlation in O(n) memory; NaN if a tree has only one value."""
    n, trees = first.places.size, (first.standardised(), second.standardised())
    products = np.empty(n)
    run_blocks(
        lambda a, b: _add_products(*trees, np.zeros((2, n)), products, a, b), n, n * n * _PAIR_COST
    )
    return float(np.clip(products.sum(), -1, 1))


@kernel
def _add_products(
    first: Valued, second: Valued, lines: Floats, out: Floats, start: int, stop: int
) -> None:
    for i in range(start, stop):
        fill_line(first.places[i], first.steps, first.values, lines[0])
        fill_line(second.places[i], second.steps, second.values, lines[1])
        total = 0.0
        for j in range(i):
            total += lines[0, unsigned(first.places[j])] * lines[1, unsigned(second.places[j])]
        out[i] = total
