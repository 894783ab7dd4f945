"""DBSCAN (Ester, Kriegel, Sander and Xu 1996) in O(n) memory: no list of neighbours is kept.

Three passes go over the pairs of nearby leaves: to count neighbours until a row is core, to unite
the core rows, and to label the border. Rows are in the tree's order, and sets of them are bits.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.density.kd_tree import KdTree, next_leaf
from rcluster._algorithms.distance.spaces import Space, distances
from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import LANES, lane_bits, load, lowest_bit, maximum, splat, unsigned
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks

_ROW_COST = 20_000  # in few columns; it grows with the rows once the tree rules out little
_NEVER = np.iinfo(np.int64).max


class Reach(NamedTuple):
    """Rows are neighbours if their distance in the space is at most `sure`, and not above `most`.

    Between the two, the root of their squares, added in extended precision, is held against `eps`.
    """

    sure: float
    most: float
    eps: float


class Density(NamedTuple):
    """Labels from 1, with 0 for noise, and the rows that are core."""

    labels: Ints
    is_core: Bools


class Neighbours:
    """The rows of `space`, which stand in the order of `tree`."""

    def __init__(self, space: Space, tree: KdTree, reach: Reach) -> None:
        self._search, self._tree = (space, tree, reach), tree
        n, p = space.n, len(tree.columns)
        self._cost = n * (_ROW_COST + n * (p or 30) * (not 0 < p < 4) // 4)

    def are_core(
        self, weights: Floats, least: float, until: Ints | None = None, stage: Ints | None = None
    ) -> Bools:
        """Tell whose neighbours weigh at least `least`. One counts while ``stage <= until``."""
        n, order = weights.size, self._tree.order
        totals, enough = np.zeros(n), least if weights.min() >= 0 else math.inf
        until, stage = (
            np.zeros(n, np.int64) if each is None else each[order] for each in (until, stage)
        )
        self._over_leaves(
            "core rows",
            partial(_count, *self._search, weights[order], until, stage, float(enough), totals),
        )
        return self._by_row(totals >= least)

    def clusters(self, is_core: Bools, with_border: bool) -> Density:
        """Unite the core rows, number the clusters by their first, and label the border."""
        order, n_leaves = self._tree.order, self._tree.leaves.size
        placed = is_core[order]
        bits = np.packbits(
            np.r_[placed, np.zeros(n_leaves * LANES - order.size, bool)], bitorder="little"
        )
        cores = bits.view("<u4").astype(np.int64)
        parents, is_whole = np.arange(order.size), np.zeros(n_leaves, bool)
        batch = max(1, int(n_leaves * LONGEST_BLOCK / self._cost))
        with Progress("clusters", "leaves", n_leaves) as progress:
            for start in range(0, n_leaves, batch):
                _unite(
                    *self._search,
                    cores,
                    parents,
                    is_whole,
                    start,
                    stop := min(start + batch, n_leaves),
                )
                progress.advance(stop - start)
        labels = np.zeros(order.size, np.int64)
        _number(parents, self._by_row(np.arange(order.size)), placed, labels)
        if with_border:
            self._over_leaves("border rows", partial(_label_border, *self._search, cores, labels))
        return Density(self._by_row(labels), is_core)

    def as_in_fpc(self, right: Density, least: float, only_first_change: bool) -> Density:
        """Repeat fpc's fault: once a cluster is done, some of its border rows no longer count."""
        ones, found = np.ones(right.labels.size), right
        while True:
            labels, is_core = found
            seeds = np.flatnonzero(is_core)[np.unique(labels[is_core], return_index=True)[1]]
            early = np.flatnonzero(np.arange(labels.size) < np.r_[0, seeds][labels])
            places = self._by_row(np.arange(labels.size))
            _pair_up(
                *self._search,
                places[early],
                places[seeds[labels[early] - 1]],
                is_near := np.empty(early.size, bool),
            )
            until = np.full(labels.size, _NEVER)
            until[early[~is_near]] = labels[early[~is_near]]
            if (
                is_near.all()
                or not (lost := is_core & ~self.are_core(ones, least, until, labels)).any()
            ):
                return found
            found = self.clusters(is_core & ~(lost & (labels == labels[lost].min())), True)
            if only_first_change:
                return found

    def _over_leaves(self, title: str, task: Callable[[int, int], None]) -> None:
        with Progress(title, "leaves", self._tree.leaves.size) as progress:
            run_blocks(task, self._tree.leaves.size, self._cost, advance=progress.advance)

    def _by_row(self, placed: Any) -> Any:
        by_row = np.empty_like(placed)
        by_row[self._tree.order] = placed
        return by_row


@inlined
def _rows_of(leaf: int, n: int) -> int:
    return (1 << min(LANES, n - leaf * LANES)) - 1


@inlined
def _near_box(tree: KdTree, leaf: int, node: int, limit: float) -> int:
    """Return the rows of `leaf` that the box of `node` does not rule out."""
    squares = splat(0)
    for variable in range(len(tree.columns)):
        values = load(tree.columns, variable, leaf * LANES)
        gap = maximum(
            maximum(tree.lows[node, variable] - values, values - tree.highs[node, variable]), 0
        )
        squares = squares + gap * gap
    return lane_bits(squares <= limit)


@inlined
def _near(space: Space, tree: KdTree, reach: Reach, row: int, leaf: int) -> int:
    """Return the neighbours of `row` in `leaf`."""
    found = distances(space, row, leaf * LANES)
    near = lane_bits(found <= reach.sure)
    doubtful = (
        (lane_bits(found <= reach.most) ^ near) & _rows_of(leaf, space.n)
        if reach.most > reach.sure
        else 0
    )
    while doubtful:
        near |= int(
            _is_near(tree.columns, row, leaf * LANES + lowest_bit(doubtful), reach.eps)
        ) << lowest_bit(doubtful)
        doubtful &= doubtful - 1
    return near & _rows_of(leaf, space.n)


@step
def _is_near(columns: Floats, row: int, other: int, eps: float) -> bool:
    squares = extended(0)
    for variable in range(len(columns)):
        gap = columns[variable, row] - columns[variable, other]
        squares = squares + gap * gap
    return math.sqrt(rounded(squares)) <= eps


@kernel
def _count(
    space: Space,
    tree: KdTree,
    reach: Reach,
    weights: Floats,
    until: Ints,
    stage: Ints,
    enough: float,
    totals: Floats,
    start: int,
    stop: int,
) -> None:
    """Add up each row's neighbours, its own leaf first, until they weigh `enough`."""
    for leaf in range(start, stop):
        open_rows, node, following = _rows_of(leaf, space.n), tree.leaves[leaf], 0
        while open_rows and node >= 0:
            rows, other = open_rows & _near_box(tree, leaf, node, reach.most), tree.firsts[node]
            while rows:
                row = leaf * LANES + lowest_bit(rows)
                near, total = _near(space, tree, reach, row, other), totals[row]
                while near and total < enough:
                    neighbour = unsigned(other * LANES + lowest_bit(near))
                    total += weights[neighbour] if stage[row] <= until[neighbour] else 0.0
                    near &= near - 1
                open_rows ^= int(total >= enough) << lowest_bit(rows)
                totals[row], rows = total, rows & (rows - 1)
            node = next_leaf(tree, tree.leaves[leaf], following, reach.most) if open_rows else -1
            if node == tree.leaves[leaf]:
                node = next_leaf(tree, node, node + 1, reach.most)
            following = node + 1


@inlined
def _root(parents: Ints, row: int) -> int:
    while parents[unsigned(row)] != row:
        parents[unsigned(row)] = parents[unsigned(parents[unsigned(row)])]
        row = parents[unsigned(row)]
    return row


@step
def _sole_root(parents: Ints, cores: Ints, is_whole: Bools, leaf: int) -> int:
    """Return the root of the leaf's core rows if they have but one, and else -1."""
    rows = int(cores[leaf])
    root = _root(parents, leaf * LANES + lowest_bit(rows))
    while rows and not is_whole[leaf]:
        if _root(parents, leaf * LANES + lowest_bit(rows)) != root:
            return -1
        rows &= rows - 1
    is_whole[leaf] = True
    return root


@kernel
def _unite(
    space: Space,
    tree: KdTree,
    reach: Reach,
    cores: Ints,
    parents: Ints,
    is_whole: Bools,
    start: int,
    stop: int,
) -> None:
    """Join each leaf's core rows to one another, and then to those of earlier leaves."""
    for leaf in range(start, stop):
        own = tree.leaves[leaf]
        node, following = own if cores[leaf] else -1, 0
        while node >= 0:
            other = tree.firsts[node]
            theirs = _sole_root(parents, cores, is_whole, other) if cores[other] else -1
            is_done = cores[other] == 0 or 0 <= theirs == _sole_root(parents, cores, is_whole, leaf)
            rows = 0 if is_done else int(cores[leaf]) & _near_box(tree, leaf, node, reach.most)
            while rows:
                row = leaf * LANES + lowest_bit(rows)
                root, rows = _root(parents, row), rows & (rows - 1)
                if theirs < 0 or root != _root(parents, theirs):
                    near = _near(space, tree, reach, row, other) & int(cores[other])
                    if other == leaf and near == cores[leaf]:  # as in dense data: one row joins all
                        rows = 0
                    while near:
                        parents[_root(parents, other * LANES + lowest_bit(near))] = root
                        near = near & (near - 1) if theirs < 0 else 0
            node = next_leaf(tree, own, following, reach.most)
            node, following = node if node < own else -1, node + 1


@kernel
def _number(parents: Ints, places: Ints, is_core: Bools, labels: Ints) -> None:
    """Label the core rows, numbering the clusters in the order of the rows' own numbers."""
    count = 0
    for place in places:
        if is_core[place]:
            root = _root(parents, place)
            if labels[root] == 0:
                count += 1
                labels[root] = count
            labels[place] = labels[root]


@kernel
def _label_border(
    space: Space, tree: KdTree, reach: Reach, cores: Ints, labels: Ints, start: int, stop: int
) -> None:
    """Give each other row the lowest label among its core neighbours."""
    for leaf in range(start, stop):
        others, own = _rows_of(leaf, space.n) ^ int(cores[leaf]), tree.leaves[leaf]
        node = next_leaf(tree, own, 0, reach.most) if others else -1
        while node >= 0:
            other = tree.firsts[node]
            rows = others & _near_box(tree, leaf, node, reach.most) if cores[other] else 0
            while rows:
                row, rows = leaf * LANES + lowest_bit(rows), rows & (rows - 1)
                near = _near(space, tree, reach, row, other) & int(cores[other])
                while near:
                    label, near = labels[other * LANES + lowest_bit(near)], near & (near - 1)
                    labels[row] = label if labels[row] == 0 else min(label, labels[row])
            node = next_leaf(tree, own, node + 1, reach.most)


@kernel
def _pair_up(
    space: Space, tree: KdTree, reach: Reach, rows: Ints, others: Ints, out: Bools
) -> None:
    for i in range(rows.size):
        out[i] = _near(space, tree, reach, rows[i], others[i] // LANES) >> (others[i] % LANES) & 1
