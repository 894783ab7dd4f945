"""Fitting every model for every number of components, and taking the best by BIC."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.mixtures.covariances import IDENTITY, SMALL, Mixture, Model
from rcluster._algorithms.mixtures.em import Sample, converge, maximise, posterior, round_cost
from rcluster._algorithms.mixtures.starts import starting_partitions
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import run_blocks

_USUAL_ROUNDS = 20
_NEVER_REFITTED = ("VEE", "EVE", "VVE", "VEV")

Fits = dict[tuple[int, str], tuple[Mixture, float]]  # with the log-likelihood; failures are absent


class Outcome(NamedTuple):
    """The chosen fit."""

    mixture: Mixture
    shares: Floats  # (n, g)
    is_refitted: bool


def fit_all(
    variables: Floats,
    n: int,
    counts: Sequence[int],
    names: Sequence[str],
    subset: Ints | None,
    advance: Callable[[int], None],
) -> Fits:
    """Fit the padded `variables` (d, n), from partitions of all rows or of a `subset`."""
    d, fits = len(variables), Fits()
    chosen, size = variables, n
    if subset is not None:
        chosen, size = padded_zeros(d, subset.size), subset.size
        chosen[:, :size] = variables[:, subset]
    several = [g for g in counts if 1 < g <= size]
    starts = starting_partitions(chosen[:, :size], several, n <= d) if several else []
    jobs = [(g, labels, name) for g, labels in zip(several, starts, strict=True) for name in names]
    jobs.reverse()  # the longest first, so that no thread is left with one at the end

    def fit(first: int, last: int) -> None:
        for g, labels, name in jobs[first:last]:
            model, sample = Model.named(name), Sample.of(chosen, size, g, labels)
            if subset is not None:
                if (mixture := maximise(model, sample)) is None:
                    continue
                sample = posterior(mixture, variables, n)
            if (found := converge(model, sample)) is not None:
                fits[g, name] = found

    cost = _USUAL_ROUNDS * sum(round_cost(n, d, g) for g, _, _ in jobs)
    run_blocks(fit, len(jobs), cost, advance=advance, uneven=True)
    if 1 in counts:
        normals = {
            kind: _one_normal(variables[:, :n], kind)
            for kind in {single_name(name) for name in names}
        }
        fits |= {(1, name): found for name in names if (found := normals[single_name(name)])}
    return fits


def single_name(name: str) -> str:
    """Return what a model is called when it has one component."""
    return "".join("I" if letter == "I" else "X" for letter in name)


def _one_normal(variables: Floats, kind: str) -> tuple[Mixture, float] | None:
    (d, n), model = variables.shape, Model.named(kind)
    means, axes = variables.mean(axis=1), np.eye(d)
    deviations = np.where(np.ptp(variables, axis=1)[:, None] > 0, variables - means[:, None], 0)
    variances = (deviations**2).mean(axis=1)
    if model.shape == IDENTITY:
        variances = np.full(d, variances.mean())
    elif model.orientation != IDENTITY:
        factor = np.linalg.qr(deviations.T, mode="r") / math.sqrt(n)
        if n <= d or (np.abs(factor.diagonal()) <= SMALL * np.sqrt(variances)).any():
            return None
        _, singular, axes = np.linalg.svd(factor)
        variances = singular**2
    if not variances.all():
        return None
    log_volume = np.log(variances).mean()
    volume = np.exp([log_volume])
    mixture = Mixture(
        np.ones(1), means[None], volume, variances[None] / volume, np.ascontiguousarray(axes[None])
    )
    return mixture, float(-n * d * (math.log(2 * math.pi) + 1 + log_volume) / 2)


def finish(mixture: Mixture, name: str, variables: Floats, n: int, had_subset: bool) -> Outcome:
    """Return the winner's shares. As in R, its parameters may be one M-step further on."""
    sample = posterior(mixture, variables, n)
    shares, refit = np.ascontiguousarray(sample.shares[:, :n].T), None
    is_unsettled = had_subset or ((mixture.proportions - shares.mean(axis=0)) ** 2).sum() > SMALL
    if shares.shape[1] > 1 and is_unsettled and name not in _NEVER_REFITTED:
        refit = maximise(Model.named(name), sample)
    return Outcome(refit or mixture, shares, refit is not None)
