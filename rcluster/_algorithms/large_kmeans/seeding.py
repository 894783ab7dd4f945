"""The first centres: random rows, k-means++, or k-means|| (Bahmani and others 2012).

Random draws hash each row's rank among those of positive weight, so they depend neither on how the
rows are divided nor on the others.
"""

import functools
import math
import uuid
from bisect import bisect_left

import numpy as np

from rcluster._algorithms.assignment.methods import Plan
from rcluster._algorithms.large_kmeans.covering import cover
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint, add_by_label
from rcluster._algorithms.large_kmeans.passes import Nearest, Ranked, fold_nearest, ranked
from rcluster._algorithms.large_kmeans.plus_plus import plus_plus, sparse_plus_plus
from rcluster._algorithms.shards.local import is_sparse_source
from rcluster._algorithms.shards.source import Block, Shard, take
from rcluster._algorithms.shards.transforms import values_of
from rcluster._rbase.heaps import sift_down
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.memory import require_memory
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import run_blocks

Rounds = list[tuple[Plan, Floats]]  # the candidates that each pass drew

_ROUNDS = 4
_FEWEST_IN_ROUND = 16
_MOST_BY_PLUS_PLUS = 256
_DRAW_COST = 200
_SURELY_LESS = 1 - 2.0**-36  # sparse rows round otherwise than dense ones, which must break no tie
_MIXERS = (
    np.uint64(0x9E3779B97F4A7C15),
    np.uint64(0xBF58476D1CE4E5B9),
    np.uint64(0x94D049BB133111EB),
)


def random_rows(data: Data, k: int, rng: np.random.Generator) -> Floats:
    """Draw `k` different rows in proportion to their weights; fewer if there are no more."""
    return _draw(data, [], k, rng)


def greedy_rows(data: Data, k: int, rng: np.random.Generator) -> Floats:
    """Run k-means++ on a copy of all the rows, which must be in memory."""
    counted, (n, p) = data.weighting.counted, data.source.shape
    if is_sparse_source(data.source):
        _, rows, weights = take(data.source, np.asarray(counted))
        chosen = sparse_plus_plus(rows, data.transform, weights, k, rng)
        return values_of(rows[chosen], data.transform)
    require_memory(8 * n * (p + 20), "init='k-means++'", "use init='k-means||'")
    ranks = len(counted)
    columns, weights = padded_zeros(p, ranks), np.ones(ranks)

    def copy(block: Block) -> int:
        span = slice(*(bisect_left(counted, row) for row in (block.span.start, block.span.stop)))
        kept = slice(None) if block.weights.all() else block.weights > 0
        columns[:, span] = values_of(block.rows, data.transform)[kept].T
        weights[span] = block.weights[kept] if block.weights.size else 1
        return 0

    data.source.fold(lambda shard: shard.each_block(copy, max, 200 * p), max)
    return columns[:, plus_plus(columns, weights, k, rng)].T


def oversampled_rows(data: Data, k: int, rng: np.random.Generator) -> Floats:
    """Run k-means||: draw candidates, and choose `k` that stand for them all."""
    rows, weights = _candidates(data, k, rng)
    rows, weights = rows[weights > 0], weights[weights > 0]
    varying = (
        rows[:, np.ptp(rows, axis=0) > 0]
        if is_sparse_source(data.source) and len(rows) > 1
        else rows
    )
    if _MOST_BY_PLUS_PLUS < k < len(rows):
        return rows[cover(np.ascontiguousarray(varying), weights, k)]
    if k > _MOST_BY_PLUS_PLUS:
        return np.resize(rows, (k, rows.shape[1]))
    columns = padded_zeros(varying.shape[1], len(rows))
    columns[:, : len(rows)] = varying.T
    return rows[plus_plus(columns, weights, k, rng)]


def _candidates(data: Data, k: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draw 2k or 3k candidates in a few passes, and weigh each by the rows nearest to it."""
    count = max(_FEWEST_IN_ROUND, math.ceil((0.75 if k <= _MOST_BY_PLUS_PLUS else 0.5) * k))
    rounds: Rounds = []
    for number in range(_ROUNDS + 1):
        drawn = _draw(data, rounds, count if number else 1, rng)
        if len(drawn):
            rounds.append((data.plan(), drawn))
    form = data.weighting.form(np.ones(1), 0, data.source.shape[0])
    weights, _ = form.by_label(data.source.fold(_weigh, np.add, rounds, form))
    return np.concatenate([drawn for _, drawn in rounds]), weights


def _draw(data: Data, rounds: Rounds, count: int, rng: np.random.Generator) -> Floats:
    key = rng.integers(2**63, dtype=np.uint64)
    found = data.source.fold(_draw_from, Ranked.merge, rounds, count, key)
    return data.values_at(found.positions)


class _Candidates:
    """Each row's nearest candidate so far, and its squared distance from it."""

    def __init__(self, n: int) -> None:
        self.labels, self.squares = np.zeros(n, np.int32), np.full(n, np.inf)
        self.rounds: list[uuid.UUID] = []


def _nearest(shard: Shard, rounds: Rounds) -> _Candidates:
    """Bring the shard's cache up to date with the candidates of `rounds`, and take it out."""
    shard.cache.pop("run", None)
    nearest, names = shard.cache.pop("seeds", None), [plan.run for plan, _ in rounds]
    if nearest is None or nearest.rounds != names[: len(nearest.rounds)]:
        nearest = _Candidates(shard.reader.shape[0])
    for number in range(len(nearest.rounds), len(rounds)):
        _absorb(shard, nearest, *rounds[number], sum(len(drawn) for _, drawn in rounds[:number]))
    nearest.rounds = names
    return nearest


def _absorb(shard: Shard, nearest: _Candidates, plan: Plan, drawn: Floats, first: int) -> None:
    def of_block(found: Nearest) -> int:
        least, winners = nearest.squares[found.span], nearest.labels[found.span]
        _keep_nearer(found.squares, found.labels, first, least, winners)
        return 0

    fold_nearest(shard, plan, drawn, of_block, max)


def _draw_from(shard: Shard, rounds: Rounds, count: int, key: np.uint64) -> Ranked:
    n, squares = shard.reader.shape[0], np.empty(0)
    if rounds:
        shard.cache["seeds"] = nearest = _nearest(shard, rounds)
        squares = nearest.squares
    found: list[Ranked] = []

    def race(start: int, stop: int) -> None:
        keys, rows = np.zeros(count), np.zeros(count, np.int64)
        factors = squares[start:stop], shard.weights[start:stop]
        first = shard.offset + start
        rank = first - shard.weightless_before - int((shard.weights[:start] == 0).sum())
        _race(*factors, key, first, rank, stop - start, keys, rows)
        found.append(ranked(count, keys, rows))

    run_blocks(race, n, n * _DRAW_COST)
    return functools.reduce(Ranked.merge, found)


def _weigh(shard: Shard, rounds: Rounds, form: FixedPoint) -> Ints:
    labels = _nearest(shard, rounds).labels
    totals = form.zeros_by_label(sum(len(drawn) for _, drawn in rounds))
    add_by_label(np.ones(labels.size), shard.weights, labels, form, totals)
    return totals


@kernel
def _keep_nearer(squares: Floats, labels: Ints, first: int, least: Floats, winners: Ints) -> None:
    for i in range(squares.size):
        is_nearer = squares[i] < least[i] * _SURELY_LESS
        winners[i] = first + labels[i] if is_nearer else winners[i]
        least[i] = squares[i] if is_nearer else least[i]


@kernel
def _race(
    squares: Floats,
    weights: Floats,
    key: np.uint64,
    first: int,
    rank: int,
    n: int,
    keys: Floats,
    rows: Ints,
) -> None:
    """Sample in proportion to weight times square, by keeping the quickest exponential clocks.

    `keys` is a min-heap of their speeds (Efraimidis and Spirakis 2006). The hash is SplitMix64.
    """
    for i in range(n):
        weight = weights[i] if weights.size else 1.0
        rate = (squares[i] if squares.size else 1.0) * weight
        bits = key + np.uint64(rank) * _MIXERS[0]
        rank += weight > 0
        bits = (bits ^ (bits >> np.uint64(30))) * _MIXERS[1]
        bits = (bits ^ (bits >> np.uint64(27))) * _MIXERS[2]
        fraction = (np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(12)) + 0.5) * 2.0**-52
        if rate > keys[0] * fraction:  # the clock is never below the fraction, so few need the log
            speed = rate / -math.log1p(-fraction)
            if speed > keys[0]:
                keys[0], rows[0] = speed, first + i
                sift_down(keys, rows, 0, keys.size)
