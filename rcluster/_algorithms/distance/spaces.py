"""Spaces: sets of n objects that can give the distances from one object to a pack of others.

Every algorithm reads distances through `distances`, so it works alike on a stored matrix and on
rows. Packs start at multiples of `LANES`; lanes past the last object hold nothing of meaning.
Rows are held as `columns`, one padded row of the array for each variable. Each pair has a lane
of its own and adds its variables first to last, which is R's order of arithmetic.
"""

import math
import sys
from typing import Any, NamedTuple, Protocol, TypeAlias

from rcluster._runtime.arrays import Bools, Floats
from rcluster._runtime.jit import inlined, method
from rcluster._runtime.simd import (
    LANES,
    Pack,
    any_lane,
    count_from,
    gather,
    is_number,
    load,
    maximum,
    minimum,
    power,
    splat,
    sqrt,
    where,
)

EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI, JACCARD = range(7)
METRIC_NAMES = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski", "jaccard")

_SMALLEST_NORMAL = sys.float_info.min
_FIRST_LEVEL_CACHE_VALUES = 2560
POWER_COST = 2000
_FETCH_COST, _FETCH_SPAN = 15, 64 * LANES
_PICK_COST, _PICK_SPAN = 100, 8 * LANES


class Square(NamedTuple):
    """Distances stored as a symmetric matrix with padded rows."""

    matrix: Floats  # (n, padded n)
    n: int

    def distances(self, origin: int, start: int) -> Pack:
        """Read a pack of the matrix."""
        return load(self.matrix, origin, start)

    def pair_cost(self) -> int:
        """Return the cost of fetching one distance from memory."""
        return _FETCH_COST

    def span(self) -> int:
        """Return a long run, since memory is quickest read in order."""
        return _FETCH_SPAN


class Condensed(NamedTuple):
    """Distances stored once for each pair, in the order of R's ``dist``."""

    values: Floats  # (n (n - 1) / 2,)
    n: int

    def distances(self, origin: int, start: int) -> Pack:
        """Read a run of the values if the pack lies after `origin`, else pick them out."""
        n = self.n
        if origin < start <= n - LANES:
            return load(self.values, first_pair(n, origin) + start - origin - 1)
        other = minimum(count_from(start), n - 1)
        low, high = minimum(other, origin), maximum(other, origin)
        position = low * (2 * n - 3 - low) * 0.5 + high - 1
        return where(low < high, gather(self.values, maximum(position, 0)), 0)

    def pair_cost(self) -> int:
        """Return the cost of picking out one distance."""
        return _PICK_COST

    def span(self) -> int:
        """Return a run whose cache lines, one for each object, survive to the next origin."""
        return _PICK_SPAN


class LowerTriangle(NamedTuple):
    """The part below the diagonal of a user's matrix, read where it lies."""

    values: Floats  # all n * n, in memory order
    n: int
    by_columns: bool
    symmetric: bool

    def distances(self, origin: int, start: int) -> Pack:
        """Read a run of the values if that gives the right ones, else pick them out."""
        n, other = self.n, count_from(start)
        below = origin < start if self.by_columns else start + LANES <= origin
        if start + LANES <= n and (self.symmetric or below):
            found = load(self.values, origin * n + start)
        else:
            other = minimum(other, n - 1)
            low, high = minimum(other, origin), maximum(other, origin)
            found = gather(self.values, low * n + high if self.by_columns else high * n + low)
        return where(other == origin, 0, found)

    def pair_cost(self) -> int:
        """Return the cost of fetching or picking out one distance."""
        return _FETCH_COST if self.symmetric else _PICK_COST

    def span(self) -> int:
        """Return a run that suits the way of reading."""
        return _FETCH_SPAN if self.symmetric else _PICK_SPAN


class CompleteRows(NamedTuple):
    """Rows of finite numbers, under the Euclidean or Manhattan metric."""

    columns: Floats  # (p, padded n), here and below
    n: int
    metric: int

    def raw_sums(self, origin: int, start: int) -> tuple[Pack, Pack]:
        """Sum the squared or absolute differences."""
        columns, total = self.columns, splat(0.0)
        if self.metric == EUCLIDEAN:
            for variable in range(columns.shape[0]):
                gap = load(columns, variable, start) - columns[variable, origin]
                total = total + gap * gap
        else:
            for variable in range(columns.shape[0]):
                total = total + abs(load(columns, variable, start) - columns[variable, origin])
        return total, splat(columns.shape[0])

    def distances(self, origin: int, start: int) -> Pack:
        """Compute distances, on which R's functions all agree for such rows."""
        total, _ = raw_sums(self, origin, start)
        return sqrt(total) if self.metric == EUCLIDEAN else total


class IncompleteRows(NamedTuple):
    """Rows with missing values, under the cluster package's Euclidean or Manhattan metric."""

    columns: Floats
    n: int
    metric: int

    def raw_sums(self, origin: int, start: int) -> tuple[Pack, Pack]:
        """Sum the squared or absolute differences over the variables both rows have."""
        total, shared = splat(0.0), splat(0.0)
        for variable in range(self.columns.shape[0]):
            gap = load(self.columns, variable, start) - self.columns[variable, origin]
            usable = is_number(gap)
            term = gap * gap if self.metric == EUCLIDEAN else abs(gap)
            total = where(usable, total + term, total)
            shared = where(usable, shared + 1, shared)
        return total, shared

    def distances(self, origin: int, start: int) -> Pack:
        """Scale the sum up to all variables, forming the ratio first as R does."""
        total, shared = raw_sums(self, origin, start)
        total = total * (self.columns.shape[0] / shared)
        return sqrt(total) if self.metric == EUCLIDEAN else total

    def pair_cost(self) -> int:
        """Return the cost of one distance."""
        return 5 * len(self.columns) + 20


class SquaredRows(NamedTuple):
    """Rows under the squared Euclidean distance, scaled up for missing values if there are any."""

    columns: Floats
    n: int
    has_missing: bool

    def distances(self, origin: int, start: int) -> Pack:
        """Compute the squares."""
        if self.has_missing:
            total, shared = raw_sums(IncompleteRows(self.columns, self.n, EUCLIDEAN), origin, start)
            return total * (self.columns.shape[0] / shared)
        return raw_sums(CompleteRows(self.columns, self.n, EUCLIDEAN), origin, start)[0]


class JaccardRows(NamedTuple):
    """Rows under clara's Jaccard metric, in which a value above 0.9 counts as present."""

    columns: Floats
    n: int
    metric: int
    met_empty_pair: Bools  # set once two rows with nothing present have been compared

    def raw_sums(self, origin: int, start: int) -> tuple[Pack, Pack]:
        """Find the share of present variables that only one of the rows has."""
        both, either, shared = splat(0.0), splat(0.0), splat(0.0)
        for variable in range(self.columns.shape[0]):
            ours = splat(self.columns[variable, origin])
            theirs = load(self.columns, variable, start)
            usable = is_number(ours) & is_number(theirs)
            both = where((ours > 0.9) & (theirs > 0.9), both + 1, both)
            either = where(usable & ((ours > 0.9) | (theirs > 0.9)), either + 1, either)
            shared = where(usable, shared + 1, shared)
        other = count_from(start)
        if any_lane((either == 0) & (shared > 0) & (other < self.n) & ~(other == origin)):
            self.met_empty_pair[0] = True
        return where(either > 0, 1 - both / either, 0), shared

    def distances(self, origin: int, start: int) -> Pack:
        """Compute distances; NaN where two rows share no variable."""
        total, shared = raw_sums(self, origin, start)
        return where(shared > 0, total, math.nan)


class DistRows(NamedTuple):
    """Any rows, under any method of R's ``dist`` and its rules for NA and infinity."""

    columns: Floats
    n: int
    metric: int
    exponent: float

    def distances(self, origin: int, start: int) -> Pack:
        """Compute distances; NaN where no variable is usable."""
        total, used, switched_on = splat(0.0), splat(0.0), splat(0.0)
        for variable in range(self.columns.shape[0]):
            ours = splat(self.columns[variable, origin])
            theirs = load(self.columns, variable, start)
            term = _dist_term(ours, theirs, self.metric, self.exponent)
            usable = is_number(term)
            used = where(usable, used + 1, used)
            if self.metric == MAXIMUM:
                total = maximum(term, total)
            else:
                total = where(usable, total + term, total)
            if self.metric == BINARY:
                switched_on = switched_on + where(usable & ~((ours == 0) & (theirs == 0)), 1, 0)

        if self.metric == BINARY:
            total = total / maximum(switched_on, 1)
        elif self.metric != MAXIMUM:
            total = total / (used / self.columns.shape[0])  # rounds unlike IncompleteRows
        if self.metric == EUCLIDEAN:
            total = sqrt(total)
        elif self.metric == MINKOWSKI:
            total = _raised(total, 1.0 / self.exponent)
        return where(used > 0, total, math.nan)

    def pair_cost(self) -> int:
        """Return the cost of one distance."""
        raises = self.metric == MINKOWSKI and self.exponent != 2
        return (len(self.columns) + 1) * (POWER_COST if raises else 20)


@inlined
def _dist_term(ours: Pack, theirs: Pack, metric: int, exponent: float) -> Pack:
    """Return what one variable adds to a distance, or NaN where it is unusable."""
    gap = abs(ours - theirs)
    if metric == EUCLIDEAN:
        return gap * gap
    if metric == MINKOWSKI:
        return _raised(gap, exponent)
    if metric == CANBERRA:
        size = abs(ours) + abs(theirs)
        ratio = where(gap == math.inf, 1, gap / size)
        return where(size > _SMALLEST_NORMAL, ratio, math.nan)
    if metric == BINARY:
        differs = abs(where(ours == 0, 0, 1) - where(theirs == 0, 0, 1))
        return where((abs(ours) < math.inf) & (abs(theirs) < math.inf), differs, math.nan)
    return gap


@inlined
def _raised(base: Pack, exponent: float) -> Pack:
    return base * base if exponent == 2 else power(base, exponent)


ClusterRows: TypeAlias = CompleteRows | IncompleteRows | JaccardRows
Rows: TypeAlias = ClusterRows | DistRows


class Space(Protocol):
    """A named tuple of arrays and numbers with this method; `pair_cost` and `span` are optional."""

    @property
    def n(self) -> int:
        """The number of objects."""

    def distances(self, origin: int, start: int) -> Pack:
        """Return the distances from object `origin` to the pack of objects at `start`."""


@inlined
def first_pair(n: int, origin: Any) -> Any:
    """Return where the distances from `origin` to later objects begin in condensed order."""
    return origin * (2 * n - 1 - origin) // 2


@method
def distances(space: Space, origin: int, start: int) -> Pack:
    """Return the distances from object `origin` to the pack of objects at `start`."""
    raise NotImplementedError


@method
def raw_sums(rows: ClusterRows, origin: int, start: int) -> tuple[Pack, Pack]:
    """Return the distances before any scaling or root, and how many variables each rests on."""
    raise NotImplementedError


@method
def pair_cost(space: Any) -> int:
    """Return the cost of one distance, in the units of `run_blocks`."""
    return 3 * len(space.columns) + 10


@method
def span(space: Any) -> int:
    """Return how many objects to measure from one origin before moving to the next."""
    return LANES * (1 + _FIRST_LEVEL_CACHE_VALUES // (LANES * (len(space.columns) + 2)))
