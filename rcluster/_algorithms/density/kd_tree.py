"""A k-d tree (Bentley 1975) whose leaves are whole packs of rows.

Nodes are numbered in preorder, so a search needs no stack: it goes on to the next node, or past the
subtree. A tree over no columns rules nothing out, and serves distances that are given.
"""

from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import LANES, padded, padded_zeros, unsigned
from rcluster._runtime.threads import run_blocks

_SAMPLED = 16  # rows that choose a node's axis
_SHARED_LEVELS = 3  # below them, the subtrees are built side by side
_SPLIT_COST = 8000  # for each row


class KdTree(NamedTuple):
    """Leaf i holds the rows from ``i * LANES``, in the tree's order."""

    order: Ints  # (n,): the row at each place
    columns: Floats  # (p, padded n)
    firsts: Ints  # of each node: its first leaf,
    counts: Ints  # its number of leaves,
    lows: Floats  # and its box (nodes, p)
    highs: Floats
    leaves: Ints  # the node of each


def kd_tree(variables: Floats) -> KdTree:
    """Build the tree over `variables` (p, n), which are finite."""
    p, n = variables.shape
    n_leaves = padded(n) // LANES
    firsts, counts = np.zeros((2, 2 * n_leaves - 1), np.int64)
    counts[0], order, keys = n_leaves, np.arange(n), np.empty(n)
    held, tops = np.ascontiguousarray(variables), [0]
    held = held if held.flags.writeable else held.copy()
    for _ in range(_SHARED_LEVELS if n_leaves >= 2 ** (_SHARED_LEVELS + 1) else 0):
        for node in tops:
            _split(held, order, keys, firsts, counts, node, node + 1)
        tops = [child for node in tops for child in (node + 1, node + 2 * int(counts[node + 1]))]

    def build(start: int, stop: int) -> None:
        for node in tops[start:stop]:
            _split(held, order, keys, firsts, counts, node, node + 2 * int(counts[node]) - 1)

    run_blocks(build, len(tops), n * _SPLIT_COST * bool(p))
    columns = padded_zeros(p, n)
    columns[:, :n] = held.take(order, axis=1)
    lows, highs = np.empty((2, len(firsts), p))
    tree = KdTree(order, columns, firsts, counts, lows, highs, np.flatnonzero(counts == 1))
    _bound(tree)
    return tree


@kernel
def _split(
    variables: Floats, order: Ints, keys: Floats, firsts: Ints, counts: Ints, start: int, stop: int
) -> None:
    """Halve the rows of each of these nodes, along the axis on which they spread most."""
    for node in range(start, stop):
        if counts[node] == 1:
            continue
        left = (counts[node] + 1) // 2
        firsts[node + 1], counts[node + 1] = firsts[node], left
        firsts[node + 2 * left], counts[node + 2 * left] = firsts[node] + left, counts[node] - left
        low, high = firsts[node] * LANES, min((firsts[node] + counts[node]) * LANES, order.size)
        axis, widest = -1, -1.0
        for variable in range(len(variables)):
            least = most = variables[variable, order[low]]
            for place in range(low, high, (high - low) // _SAMPLED):
                value = variables[variable, order[place]]
                least, most = min(least, value), max(most, value)
            if most - least > widest:
                axis, widest = variable, most - least
        if axis >= 0:
            for place in range(low, high):
                keys[unsigned(place)] = variables[axis, unsigned(order[unsigned(place)])]
            _select(keys, order, low, high, low + left * LANES)


@inlined
def _select(keys: Floats, order: Ints, low: int, high: int, middle: int) -> None:
    """Move the smaller keys before `middle`, by quickselect (Hoare 1961)."""
    state = high
    while low < middle < high:
        state = (state * 48271 + 1) % 2147483647  # pivots that no order of the rows can foil
        a, b, c = keys[low], keys[low + state % (high - low)], keys[high - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        edge = _partition(keys, order, low, high, pivot, False)
        if edge == low:  # the pivot is the least, so pass over all its equals
            edge = _partition(keys, order, low, high, pivot, True)
            if edge >= middle:
                return
        low, high = (edge, high) if edge <= middle else (low, edge)


@inlined
def _partition(
    keys: Floats, order: Ints, low: int, high: int, pivot: float, with_equals: bool
) -> int:
    edge = low
    for place in range(low, high):  # without a branch, which could not be foreseen
        here, there = unsigned(place), unsigned(edge)
        key, row = keys[here], order[here]
        keys[here], order[here] = keys[there], order[there]
        keys[there], order[there] = key, row
        edge += int(key <= pivot if with_equals else key < pivot)
    return edge


@kernel
def _bound(tree: KdTree) -> None:
    for node in range(tree.firsts.size - 1, -1, -1):
        for variable in range(len(tree.columns)):
            if tree.counts[node] == 1:
                start = tree.firsts[node] * LANES
                least = most = tree.columns[variable, start]
                for value in tree.columns[variable, start : min(start + LANES, tree.order.size)]:
                    least, most = min(least, value), max(most, value)
            else:
                left, right = node + 1, node + 2 * tree.counts[node + 1]
                least = min(tree.lows[left, variable], tree.lows[right, variable])
                most = max(tree.highs[left, variable], tree.highs[right, variable])
            tree.lows[node, variable], tree.highs[node, variable] = least, most


@inlined
def next_leaf(tree: KdTree, own: int, node: int, limit: float) -> int:
    """Return the first leaf node from `node` whose box is within `limit` of that of `own`, or -1.

    The squares are added as those between rows are, so rounding cannot make them larger.
    """
    while node < tree.firsts.size:
        squares, at = 0.0, unsigned(node)
        for variable in range(unsigned(tree.lows.shape[1])):
            below = tree.lows[at, variable] - tree.highs[unsigned(own), variable]
            gap = max(
                0.0, max(below, tree.lows[unsigned(own), variable] - tree.highs[at, variable])
            )
            squares += gap * gap
        if squares > limit:
            node += 2 * tree.counts[at] - 1
        elif tree.counts[at] == 1:
            return node
        else:
            node += 1
    return -1
