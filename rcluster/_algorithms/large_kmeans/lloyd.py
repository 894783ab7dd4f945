"""Lloyd's (1957) iteration over any source: the one driver of the exact methods."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.methods import Plan
from rcluster._algorithms.large_kmeans.data import Anchor, Data
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint, Means, means_of
from rcluster._algorithms.large_kmeans.passes import Ranked, Swept, farthest, sweep
from rcluster._algorithms.shards.transforms import squares_between
from rcluster._runtime.arrays import Floats, Ints

Callback = Callable[[int, Floats], None]

_LIGHTEST_CLUSTER = 1e-150  # below it, the products of weights and values can underflow
_NEGLIGIBLE = 2.0**-50  # as a share of the objective


class TooFewRows(Exception):
    """There are fewer distinct rows of positive weight than clusters.

    The argument holds centres on which all those rows lie.
    """


class TooLight(Exception):
    """The weights of some cluster are all too small to compute with."""


class Outcome(NamedTuple):
    """The end of one run. The labels are those of `centres`, and no cluster is empty."""

    plan: Plan
    centres: Floats
    withinss: Floats
    sizes: Ints
    weights: Floats
    totss: float
    history: list[tuple[float, float]]  # of each iteration: the objective, and the share skipped
    converged: bool


class _Sweep(NamedTuple):
    """The clusters of the rows nearest to `centres`."""

    centres: Floats
    swept: Swept
    means: Means
    empty: Ints


def unheard(_iteration: int, _centres: Floats) -> None:
    """The callback of a run that nobody follows."""


def iterate(
    data: Data,
    centres: Floats,
    method: int,
    limit: int,
    tolerance: float,
    callback: Callback = unheard,
) -> Outcome:
    """Move the centres to their clusters' means until they have settled, at most `limit` times.

    A centre has settled if its squared shift is within `tolerance` of its own cluster's mean
    square. Those take a pass to measure, so the mean square of all clusters stands in until it
    says that the run is over.
    """
    n, k = data.source.shape[0], len(centres)
    plan, form = data.plan(method), data.sum_form(n)
    history: list[tuple[float, float]] = []
    anchor: Anchor | None = None
    mean_squares: Floats | None = None

    sweep_to = partial(_sweep, data, plan, form)
    now, shifts = sweep_to(centres), np.full(k, np.inf)
    for iteration in range(1, limit + 1):
        objective = anchor and anchor.objective_at(now.means)
        if objective is None:
            anchor = Anchor(objective := data.measure(plan, now.centres)[0].sum(), now.means)
        moved = _moved(data, plan, now, objective)
        history.append((objective, 1 - now.swept.distances / (n * k)))
        callback(iteration, moved)
        shifts = squares_between(moved, now.centres)
        shifts[now.empty] = np.inf
        now = now if not shifts.any() and np.array_equal(moved, now.centres) else sweep_to(moved)
        guess = objective / data.weighting.total if mean_squares is None else mean_squares
        if iteration < limit and now.empty.size == 0 and (shifts <= tolerance * guess).all():
            withinss, sizes = data.measure(plan, now.centres)
            mean_squares, anchor = withinss / now.means.weights, Anchor(withinss.sum(), now.means)
            if (shifts <= tolerance * mean_squares).all():
                break
    else:
        for _ in range(2 * k):  # a repair fills a cluster for good, though it may empty another
            if now.empty.size == 0:
                break
            shifts[now.empty] = np.inf
            now = sweep_to(_repaired(data, plan, now, now.centres))
        else:
            raise TooFewRows(now.centres)
        withinss, sizes = data.measure(plan, now.centres)
    converged = bool((shifts <= tolerance * withinss / now.means.weights).all())
    totss = _total_squares(data, form, now, withinss.sum())
    return Outcome(plan, now.centres, withinss, sizes, now.means.weights, totss, history, converged)


def outcome_at(data: Data, centres: Floats) -> Outcome:
    """Measure the clusters of `centres` as they are; here some may be empty."""
    plan, form = data.plan(), data.sum_form(data.source.shape[0])
    now, (withinss, sizes) = _sweep(data, plan, form, centres), data.measure(plan, centres)
    totss = _total_squares(data, form, now, withinss.sum())
    return Outcome(plan, centres, withinss, sizes, now.means.weights, totss, [], True)


def _sweep(data: Data, plan: Plan, form: FixedPoint, centres: Floats) -> _Sweep:
    swept = data.source.fold(sweep, Swept.merge, plan, centres, form)
    means = means_of(form, swept.totals, centres)
    if ((means.weights > 0) & (means.weights < _LIGHTEST_CLUSTER)).any():
        raise TooLight
    return _Sweep(centres, swept, means, np.flatnonzero(means.weights == 0))


def _moved(data: Data, plan: Plan, now: _Sweep, objective: float) -> Floats:
    """Return the clusters' means as centres, and rows for those that are empty."""
    means = now.means.values
    # A sum and its quotient are each rounded. Among equal huge values even that last bit shows.
    if now.means.rounding > _NEGLIGIBLE * objective:
        means = means + now.means.rests
    moved = data.as_centres(means, otherwise=now.centres)
    if now.empty.size == 0:
        return moved
    moved[now.empty] = now.centres[now.empty]
    return _repaired(data, plan, now, moved)


def _repaired(data: Data, plan: Plan, now: _Sweep, centres: Floats) -> Floats:
    """Move those of `centres` whose clusters are empty to the rows farthest from their own."""
    found = data.source.fold(farthest, Ranked.merge, plan, now.centres, now.empty.size)
    rows = data.as_centres(data.values_at(found.positions))
    rows = rows[np.array([not (now.centres == row).all(axis=1).any() for row in rows], bool)]
    if len(rows) == 0:
        raise TooFewRows(now.centres)
    centres = centres.copy()
    centres[now.empty[: len(rows)]] = rows
    return centres


def _total_squares(data: Data, form: FixedPoint, now: _Sweep, objective: float) -> float:
    """Return the objective of a single cluster, whose centre for the cosine has length 1 too."""
    totals, any_centre = now.swept.totals.sum(axis=0, keepdims=True), now.centres[:1]
    overall = means_of(form, totals, any_centre)
    centre = overall.values + overall.rests
    centre = data.as_centres(centre, otherwise=any_centre) if data.transform.cosine else centre
    found = Anchor(objective, now.means).objective_at(means_of(form, totals, centre))
    return float(data.measure(data.plan(), centre)[0][0]) if found is None else found
