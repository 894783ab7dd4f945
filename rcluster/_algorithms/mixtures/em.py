"""The EM algorithm (Dempster, Laird and Rubin 1977) for a Gaussian mixture."""

import math
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.mixtures.covariances import (
    SMALL,
    Mixture,
    Model,
    Moments,
    fit_covariances,
)
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import inlined, kernel, merged, step
from rcluster._runtime.simd import (
    LANES,
    LINE,
    Pack,
    add_in_order,
    aligned_zeros,
    count_from,
    gather,
    load,
    load_line,
    maximum,
    padded_zeros,
    rounded_lanes,
    splat,
    store,
    where,
)
from rcluster._runtime.threads import LONGEST_BLOCK, stop_if_abandoned

_TOLERANCE = 1e-5
_MOST_CALLS = 100_000  # of the kernel, for one fit
_BLOCK = 512  # rows, whose deviations stay in the nearest cache
_LEAST_EXPONENT = -500.0  # a smaller share counts as 0, or its products would be slow denormals
_POWERS_OF_HALF = frozen(np.ldexp(np.ones(1024), -np.arange(1024)))
_LN2, _LN2_HEAD, _LN2_TAIL = math.log(2), 0.6931471803691238, 1.9082149292705877e-10
_TAYLOR = tuple(1 / math.factorial(order) for order in range(12, -1, -1))
_FAILED, _RUNNING, _CONVERGED = range(3)


class Sample(NamedTuple):
    """Rows with their shares in the components. The last axes are padded with zeros."""

    variables: Floats  # (d, n)
    shares: Floats  # (g, n)
    n: int
    deviations: Floats  # (2 d + 1, _BLOCK): working space
    weights: Floats  # (g, d + 1): working space

    @classmethod
    def of(cls, variables: Floats, n: int, g: int, labels: Ints | None = None) -> "Sample":
        """Put each row wholly in the component of its label, if `labels` are given."""
        d, shares = len(variables), padded_zeros(g, n)
        if labels is not None:
            shares[labels, np.arange(n)] = 1
        return cls(
            variables, shares, n, aligned_zeros(2 * d + 1, _BLOCK + LINE), np.zeros((g, d + 1))
        )


def round_cost(n: int, d: int, g: int) -> int:
    """Return the cost of one round, in the units of `run_blocks`."""
    return 30 * g * (n * (d * d + 20) + 100 * d**3)


def converge(model: Model, sample: Sample) -> tuple[Mixture, float] | None:
    """Run EM from the sample's shares. Return the mixture and its log-likelihood, or None."""
    cost = round_cost(sample.n, len(sample.variables), len(sample.shares))
    return _run(model, sample, 1 + LONGEST_BLOCK // cost)


def maximise(model: Model, sample: Sample) -> Mixture | None:
    """Make one M-step afresh, in which only an exact 0 is too small a variance."""
    found = _run(model, sample, 0)
    return None if found is None else found[0]


def _run(model: Model, sample: Sample, rounds: int) -> tuple[Mixture, float] | None:
    g, d = len(sample.shares), len(sample.variables)
    mixture, moments, loglik = Mixture.unit(g, d), Moments.empty(g, d), np.array([-np.inf])
    for _ in range(_MOST_CALLS):
        stop_if_abandoned()
        if (state := _iterate(model, sample, moments, mixture, loglik, rounds)) != _RUNNING:
            break
    return (mixture, float(loglik[0])) if state == _CONVERGED else None


def posterior(mixture: Mixture, variables: Floats, n: int) -> Sample:
    """Make one E-step."""
    sample = Sample.of(variables, n, len(mixture.volumes))
    _expect_once(
        sample,
        Mixture(*map(np.array, mixture)),
        bool((mixture.axes == np.eye(len(variables))).all()),
    )
    return sample


@kernel
def _iterate(
    model: Model, sample: Sample, moments: Moments, mixture: Mixture, loglik: Floats, rounds: int
) -> int:
    """Go on for some rounds; with 0, make a lenient M-step alone."""
    is_diagonal = model.orientation == 0
    for _ in range(max(rounds, 1)):
        previous = loglik[0]
        if not _measure(sample, moments, mixture, is_diagonal):
            return _FAILED
        if not fit_covariances(model, moments, mixture, previous == -math.inf, rounds > 0):
            return _FAILED
        if moments.paused_at[0] < math.inf:
            return _RUNNING
        if rounds == 0:
            return _CONVERGED
        loglik[0] = _expect(sample, mixture, is_diagonal)
        if not math.isfinite(loglik[0]):
            return _FAILED
        if abs(loglik[0] - previous) / (1 + abs(loglik[0])) <= _TOLERANCE:
            return _CONVERGED
    return _RUNNING


@kernel
def _expect_once(sample: Sample, mixture: Mixture, is_diagonal: bool) -> None:
    _expect(sample, mixture, is_diagonal)


@merged
def _measure(sample: Sample, moments: Moments, mixture: Mixture, is_diagonal: bool) -> bool:
    """Find each component's size, mean and scatter; False if one is empty."""
    x, z, work, (g, d) = sample.variables, sample.shares, sample.deviations, mixture.means.shape
    end = -(-sample.n // LINE) * LINE
    for k in range(g):
        sizes = load_line(z, k, 0)
        for i in range(LINE, end, LINE):
            sizes = sizes + load_line(z, k, i)
        size = add_in_order(0.0, sizes)
        if not size > SMALL:
            return False
        moments.sizes[k], mixture.proportions[k] = size, size / sample.n
        for u in range(d):
            mixture.means[k, u] = _inner(z, k, x, u, end) / size
            for v in range(d):
                moments.scatters[k, u, v] = 0.0
        for start in range(0, end, _BLOCK):
            length = min(_BLOCK, end - start)
            for u in range(d):
                mean = mixture.means[k, u]
                for i in range(0, length, LINE):
                    deviation = load_line(x, u, start + i) - mean
                    store(work, u, i, deviation)
                    store(work, d + u, i, deviation * load_line(z, k, start + i))
                for v in range(u if is_diagonal else 0, u + 1):
                    moments.scatters[k, u, v] += _inner(work, d + u, work, v, length)
                    moments.scatters[k, v, u] = moments.scatters[k, u, v]
    return True


@inlined
def _inner(left: Floats, u: int, right: Floats, v: int, length: int) -> float:
    totals = load_line(left, u, 0) * load_line(right, v, 0)
    for i in range(LINE, length, LINE):
        totals = totals + load_line(left, u, i) * load_line(right, v, i)
    return add_in_order(0.0, totals)


@step
def _expect(sample: Sample, mixture: Mixture, is_diagonal: bool) -> float:
    """Set the shares to the posterior probabilities, and return the log-likelihood."""
    x, z, work, weights = sample.variables, sample.shares, sample.deviations, sample.weights
    g, d = mixture.means.shape
    for k in range(g):
        weights[k, d] = (
            math.log(mixture.proportions[k]) - d * math.log(2 * math.pi * mixture.volumes[k]) / 2
        )
        for j in range(d):
            weights[k, j] = 0.5 / (mixture.volumes[k] * mixture.shapes[k, j])
    loglik, peaks, product = 0.0, splat(0.0), splat(1.0)
    for i in range(0, sample.n, LANES):
        peak = splat(-math.inf)
        for k in range(g):
            for u in range(d):
                store(work, u, 0, load(x, u, i) - mixture.means[k, u])
            density = splat(weights[k, d])
            for j in range(d):
                along = load(work, j, 0) * mixture.axes[k, j, j]
                for u in range(0 if is_diagonal else d):
                    if u != j:
                        along = along + load(work, u, 0) * mixture.axes[k, j, u]
                density = density - along * along * weights[k, j]
            store(z, k, i, density)
            peak = maximum(peak, density)
        total, is_row = splat(0.0), count_from(i) < float(sample.n)
        for k in range(g):
            share = _exp(load(z, k, i) - peak)
            store(z, k, i, share)
            total = total + share
        scale = 1.0 / total
        for k in range(g):
            store(z, k, i, where(is_row, load(z, k, i) * scale, 0.0))
        peaks, product = peaks + where(is_row, peak, 0.0), product * where(is_row, total, 1.0)
        if (i + LANES) % _BLOCK == 0 or i + LANES >= sample.n:  # one logarithm serves many rows
            store(work, 2 * d, 0, product)
            for lane in range(LANES):
                loglik += math.log(work[2 * d, lane]) if work[2 * d, lane] > 0 else -math.inf
            product = splat(1.0)
    return add_in_order(loglik, peaks)


@inlined
def _exp(exponent: Pack) -> Pack:
    """Return the exponential of lanes that are at most 0, to a few units in the last place."""
    bounded = maximum(exponent, _LEAST_EXPONENT)
    halvings: Any = rounded_lanes(bounded * (-1 / _LN2))
    rest = (bounded + halvings * _LN2_HEAD) + halvings * _LN2_TAIL
    series: Any = splat(0.0)
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    return where(exponent > _LEAST_EXPONENT, series * gather(_POWERS_OF_HALF, halvings), 0.0)
