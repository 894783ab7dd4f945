"""The M-step of each covariance model (Celeux and Govaert 1995; Browne and McNicholas 2014).

A component's covariance is its volume times a matrix whose eigenvalues are its shape and whose
eigenvectors are its axes. Each function tells whether it succeeded. EM stops well short of the
optimum, so the starts, the stopping rules and the thresholds of failure are R's.
"""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.mixtures.factorisations import (
    EPSILON,
    cholesky,
    dot,
    geometric_mean,
    polar,
    singular_vectors,
)
from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import merged, step

IDENTITY, EQUAL, VARYING = range(3)
SMALL = 2.0**-26
_MOST_PASSES = 100_000
_WORK_BEFORE_PAUSE = 200_000_000  # some tenths of a second, so that Ctrl-C is heard


class Model(NamedTuple):
    """How volume, shape and orientation may differ between components."""

    volume: int
    shape: int
    orientation: int

    @classmethod
    def named(cls, name: str) -> "Model":
        """Read a name such as ``VEV``. ``E`` and ``V`` have only a volume, and ``X`` is ``E``."""
        return cls(*map("IEV".index, name.replace("X", "E").ljust(3, "I")))

    def parameter_count(self, d: int, g: int) -> int:
        """Return the degrees of freedom of `g` components in `d` dimensions."""
        sizes = (1, d - 1, d * (d - 1) // 2)
        return (
            g
            - 1
            + g * d
            + sum(size * (0, 1, g)[kind] for size, kind in zip(sizes, self, strict=True))
        )

    def bic(self, loglik: float, n: int, d: int, g: int) -> float:
        """Return the Bayesian information criterion of a fit to `n` rows; larger is better."""
        return 2 * loglik - self.parameter_count(d, g) * math.log(n)


class Mixture(NamedTuple):
    """The parameters of g components in d dimensions."""

    proportions: Floats  # (g,)
    means: Floats  # (g, d)
    volumes: Floats  # (g,)
    shapes: Floats  # (g, d), each with a geometric mean of 1
    axes: Floats  # (g, d, d), as rows

    @classmethod
    def unit(cls, g: int, d: int) -> "Mixture":
        """Return the state from which a first M-step starts."""
        return cls(
            np.zeros(g),
            np.zeros((g, d)),
            np.ones(g),
            np.ones((g, d)),
            np.tile(np.eye(d), (g, 1, 1)),
        )


class Moments(NamedTuple):
    """What an M-step reads, and its working space."""

    sizes: Floats  # (g,)
    scatters: Floats  # (g, d, d)
    spectra: Floats  # (g, d): the scatters along the axes
    ceilings: Floats  # (g,): their largest eigenvalues
    pooled: Floats  # (d, d)
    factor: Floats  # (d, d)
    images: Floats  # (d, d)
    values: Floats  # (d,)
    earlier_axes: Floats  # (g + 2, d, d): from which factorisations start
    paused_at: Floats  # (1,): the objective of an M-step that must be called again; else infinite

    @classmethod
    def empty(cls, g: int, d: int) -> "Moments":
        """Allocate for `g` components in `d` dimensions."""
        shapes = ((g,), (g, d, d), (g, d), (g,), (d, d), (d, d), (d, d), (d,))
        starts = np.tile(np.eye(d), (g + 2, 1, 1)), np.array([np.inf])
        return cls(*[*(np.zeros(shape) for shape in shapes), *starts])


@merged
def fit_covariances(
    model: Model, moments: Moments, mixture: Mixture, is_first: bool, is_strict: bool
) -> bool:
    """Set the volumes, shapes and axes. Unless `is_strict`, only an exact 0 is too small."""
    tiny = EPSILON if is_strict else 0.0
    if model.volume == model.shape == model.orientation:
        return _unrestricted(moments, mixture, model.volume == EQUAL, SMALL if is_strict else 0.0)
    if model.orientation == EQUAL:
        if model.shape == EQUAL:
            return _proportional(moments, mixture)
        return _common_axes(moments, mixture, model.volume == EQUAL)
    spectra, is_turned = moments.spectra, model.orientation == VARYING
    for k in range(len(spectra)):
        for j in range(spectra.shape[1]):
            spectra[k, j] = moments.scatters[k, j, j]
        if is_turned:
            _eigen(moments, moments.scatters[k], mixture.axes[k], spectra[k])
    if model.shape == IDENTITY:
        _volumes_for_shapes(moments, mixture)
        if model.volume == EQUAL:
            _pool_volumes(moments, mixture)
    elif model.shape == VARYING:
        tiny = SMALL if is_turned else tiny
        _own_shapes(moments, mixture)
        for k in range(int(is_turned), len(spectra)):
            if not mixture.volumes[k] * moments.sizes[k] > tiny:
                return False
        if model.volume == EQUAL:
            _pool_volumes(moments, mixture)
        elif not _least(spectra) > tiny:
            return False
    elif model.volume == EQUAL:
        _pooled_shape(moments, mixture)
        if is_turned and not mixture.volumes[0] * _least(mixture.shapes) > tiny:
            return False
    else:
        if is_first and is_turned:
            _pooled_shape(moments, mixture)
        return _common_shape(moments, mixture, tiny, not is_turned)
    return _are_above(mixture, tiny)


@step
def _least(values: Floats) -> float:
    """Return the smallest value, or 0 if one is not finite."""
    least = math.inf
    for value in values.flat:
        least = min(least, value) if math.isfinite(value) else 0.0
    return least


@step
def _are_above(mixture: Mixture, threshold: float) -> bool:
    return _least(mixture.volumes) > threshold and _least(mixture.shapes) > threshold


@step
def _eigen(moments: Moments, scatter: Floats, axes: Floats, values: Floats) -> bool:
    """Decompose a scatter by way of its Cholesky factor, and tell whether its rank is full."""
    is_full = cholesky(scatter, moments.factor)
    singular_vectors(moments.factor, axes, moments.images, values)
    return is_full


@step
def _volumes_for_shapes(moments: Moments, mixture: Mixture) -> float:
    """Set each volume to the best for its shape, and return the largest relative change."""
    g, d = moments.spectra.shape
    change = 0.0
    for k in range(g):
        total = 0.0
        for j in range(d):
            total += moments.spectra[k, j] / mixture.shapes[k, j]
        volume = total / (d * moments.sizes[k])
        change = max(change, abs(volume - mixture.volumes[k]) / (1 + volume))
        mixture.volumes[k] = volume
    return change


@step
def _pool_volumes(moments: Moments, mixture: Mixture) -> None:
    volume = dot(mixture.proportions, mixture.volumes)
    for k in range(len(moments.sizes)):
        mixture.volumes[k] = volume


@step
def _own_shapes(moments: Moments, mixture: Mixture) -> None:
    for k, spectrum in enumerate(moments.spectra):
        mean = geometric_mean(spectrum)
        mixture.volumes[k] = mean / moments.sizes[k]
        for j in range(len(spectrum)):
            mixture.shapes[k, j] = spectrum[j] / mean


@step
def _share_shape(values: Floats, mixture: Mixture) -> float:
    """Give every component the shape of `values`, and return the largest relative change."""
    mean, change = geometric_mean(values), 0.0
    for j in range(len(values)):
        shape = values[j] / mean
        change = max(change, abs(shape - mixture.shapes[0, j]) / (1 + shape))
        for k in range(len(mixture.shapes)):
            mixture.shapes[k, j] = shape
    return change


@step
def _sum_spectra(moments: Moments, mixture: Mixture, by_volume: bool) -> None:
    for j in range(len(moments.values)):
        moments.values[j] = 0.0
        for k in range(len(moments.sizes)):
            moments.values[j] += moments.spectra[k, j] / (mixture.volumes[k] if by_volume else 1.0)


@step
def _pooled_shape(moments: Moments, mixture: Mixture) -> None:
    """EEI and EEV."""
    _sum_spectra(moments, mixture, False)
    _share_shape(moments.values, mixture)
    _volumes_for_shapes(moments, mixture)
    _pool_volumes(moments, mixture)


@merged
def _common_shape(moments: Moments, mixture: Mixture, tiny: float, is_diagonal: bool) -> bool:
    """VEI and VEV: alternate between the volumes and the shape, from the last M-step's."""
    for _ in range(_MOST_PASSES):
        change = _volumes_for_shapes(moments, mixture)
        _sum_spectra(moments, mixture, True)
        change = max(change, _share_shape(moments.values, mixture))
        if not _are_above(mixture, tiny) or (is_diagonal and not _least(moments.values) > tiny):
            return False
        if change <= SMALL:
            return True
    return False


@step
def _pool_scatters(moments: Moments, mixture: Mixture) -> bool:
    """Give all components the axes and the shape of the scatters' sum, each over its volume."""
    g, d = moments.spectra.shape
    for u in range(d):
        for v in range(d):
            total = 0.0
            for k in range(g):
                total += moments.scatters[k, u, v] / mixture.volumes[k]
            moments.pooled[u, v] = total
    is_full = _eigen(moments, moments.pooled, mixture.axes[0], moments.values)
    _share_shape(moments.values, mixture)
    _share_axes(moments, mixture)
    return is_full


@step
def _share_axes(moments: Moments, mixture: Mixture) -> None:
    """Give every component the first one's axes, and measure its scatter along them."""
    g, d = moments.spectra.shape
    for k in range(g):
        for j in range(d):
            total = 0.0
            for u in range(d):
                mixture.axes[k, j, u] = mixture.axes[0, j, u]
                total += mixture.axes[0, j, u] * dot(moments.scatters[k, u], mixture.axes[0, j])
            moments.spectra[k, j] = total


@step
def _has_pivots(factor: Floats, size: float, threshold: float) -> bool:
    least, most = math.inf, 0.0
    for j in range(len(factor)):
        least, most = min(least, factor[j, j]), max(most, factor[j, j])
    return least / (math.sqrt(size) + most) > threshold


@merged
def _unrestricted(moments: Moments, mixture: Mixture, is_shared: bool, threshold: float) -> bool:
    """EEE and VVV."""
    if is_shared:
        for k in range(len(moments.sizes)):
            mixture.volumes[k] = 1.0
        _pool_scatters(moments, mixture)
        _volumes_for_shapes(moments, mixture)
        _pool_volumes(moments, mixture)
        return _has_pivots(moments.factor, moments.sizes[0] / mixture.proportions[0], threshold)
    for k in range(len(moments.sizes)):
        _eigen(moments, moments.scatters[k], mixture.axes[k], moments.spectra[k])
        if not _has_pivots(moments.factor, moments.sizes[k], threshold):
            return False
    _own_shapes(moments, mixture)
    return _are_above(mixture, 0.0)


@merged
def _proportional(moments: Moments, mixture: Mixture) -> bool:
    """VEE: alternate between the common matrix and the volumes, from volumes of 1."""
    g, d = moments.spectra.shape
    for k in range(g):
        mixture.volumes[k] = 1.0
        if not cholesky(moments.scatters[k], moments.factor):
            return False
    previous = math.inf
    for _ in range(_MOST_PASSES):
        is_full = _pool_scatters(moments, mixture)
        _volumes_for_shapes(moments, mixture)
        if not (is_full and _are_above(mixture, 0.0)):
            return False
        objective = 0.0
        for k in range(g):
            objective += d * moments.sizes[k] * (1 + math.log(mixture.volumes[k]))
        if abs(objective - previous) / (1 + abs(objective)) <= SMALL:
            return _are_above(mixture, SMALL)
        previous = objective
    return False


@merged
def _common_axes(moments: Moments, mixture: Mixture, is_equal: bool) -> bool:
    """EVE and VVE, by majorisation from the last M-step's axes. As in R, volumes play no part."""
    g, d = moments.spectra.shape
    for k in range(g):
        _eigen(moments, moments.scatters[k], moments.earlier_axes[k], moments.values)
        moments.ceilings[k] = moments.values[0]
        if not _least(moments.values) >= SMALL:
            return False
    previous, moments.paused_at[0] = moments.paused_at[0], math.inf
    for _ in range(1 + _WORK_BEFORE_PAUSE // ((g + 10) * (d**3 + 200))):
        for half in range(2):
            _majorise(moments, mixture, half == 0)
            polar(
                moments.pooled,
                moments.earlier_axes[g + half],
                moments.images,
                moments.values,
                mixture.axes[0],
            )
        _share_axes(moments, mixture)
        _own_shapes(moments, mixture)
        if not (_least(mixture.shapes) >= SMALL and (is_equal or _least(mixture.volumes) >= SMALL)):
            return False
        objective = d * dot(mixture.volumes, moments.sizes)
        if abs(objective - previous) / (1 + abs(objective)) <= SMALL:
            if is_equal:
                _pool_volumes(moments, mixture)
            return True
        previous = objective
    moments.paused_at[0] = previous
    return True


@merged
def _majorise(moments: Moments, mixture: Mixture, bounds_scatter: bool) -> None:
    """Set `pooled` to the matrix whose polar factor is the next axes, under one of two bounds."""
    g, d = moments.spectra.shape
    for k in range(g):
        ceiling = moments.ceilings[k] if bounds_scatter else 0.0
        largest = 0.0 if bounds_scatter else 1 / _least(mixture.shapes[k])
        for j in range(d):
            axis, weight = mixture.axes[0, j], 1 / mixture.shapes[k, j] - largest
            for u in range(d):
                term = (dot(moments.scatters[k, u], axis) - ceiling * axis[u]) * weight
                moments.pooled[j, u] = term + (moments.pooled[j, u] if k else 0.0)
