"""The parameters of a Gaussian mixture in R's forms, and reading them back."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.mixtures.covariances import IDENTITY, VARYING, Mixture, Model
from rcluster._r_objects.conversion import by_cluster, matrix
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import RValue
from rcluster._results.base import Listed
from rcluster._runtime.arrays import Floats, frozen


class MixtureVariance(Listed):
    """The components' covariances. A field that the model does not have is None.

    Attributes
    ----------
    sigma : ndarray of shape (d, d, G)
        With the component last, as in R. For one column, see `sigmasq`.
    Sigma, cholSigma, cholsigma : ndarray
        The common covariance, and the upper Cholesky factors.
    sigmasq, scale : float or ndarray
        The volumes.
    shape, orientation : ndarray
        The scaled eigenvalues, and the eigenvectors as columns, of either sign.

    Examples
    --------
    >>> fit = rc.Mclust(rc.data("iris").iloc[:, :4])
    >>> fit.parameters.variance.sigma.shape
    (4, 4, 2)
    """

    modelName: str
    d: int
    G: int
    sigma: Floats | None
    Sigma: Floats | None
    sigmasq: Floats | float | None
    scale: Floats | float | None
    shape: Floats | None
    orientation: Floats | None
    cholSigma: Floats | None
    cholsigma: Floats | None


def _means_in_r(means: pd.Series | pd.DataFrame) -> RValue:
    return (
        by_cluster(means)
        if isinstance(means, pd.Series)
        else matrix(means.set_axis(range(means.shape[1]), axis=1))
    )


class MixtureParameters(Listed):
    """The proportions `pro`, the `mean` of each variable in each component, and the `variance`.

    Examples
    --------
    >>> fit = rc.Mclust(rc.data("iris").iloc[:, :4])
    >>> fit.parameters.mean.round(2).iloc[0].tolist()
    [5.01, 6.26]
    """

    _forms = {"mean": _means_in_r}  # noqa: RUF012

    pro: Floats
    mean: pd.DataFrame | pd.Series
    variance: MixtureVariance


def mixture_in(parameters: Saved, g: int, d: int) -> Mixture:
    """Return the mixture that R saved, with the axes in the order of R's shapes."""
    variance = Saved(parameters["variance"])
    if "Vinv" in parameters:
        raise ValueError("rcluster has no noise component")
    if d == 1:
        sigma = np.broadcast_to(variance.numbers("sigmasq", None), g).reshape(g, 1, 1)
    else:
        sigma = variance.numbers("sigma", d * d * g).reshape(g, d, d)
    if "orientation" in variance:
        axes = np.broadcast_to(variance.numbers("orientation", None).reshape(-1, d, d), sigma.shape)
        # R holds some models' axes as rows; the true ones make sigma diagonal.
        axes = min(
            axes,
            axes.transpose(0, 2, 1),
            key=lambda a: np.abs(np.triu(a @ sigma @ a.transpose(0, 2, 1), 1)).sum(),
        )
    elif np.triu(sigma, 1).any():
        axes = np.linalg.svd(sigma)[2]
    else:
        axes = Mixture.unit(g, d).axes
    spectra = np.einsum("kju,kuv,kjv->kj", axes, sigma, axes)
    volumes = np.exp(np.log(spectra).mean(axis=1))
    means = parameters.numbers("mean", g * d).reshape(g, d)
    return Mixture(
        parameters.numbers("pro", g),
        means,
        volumes,
        spectra / volumes[:, None],
        np.array(axes, order="C"),
    )


def variance_of(mixture: Mixture, name: str, is_refitted: bool) -> MixtureVariance:
    """Return the fields that R gives for the model of this `name`."""
    model, (g, d) = Model.named(name), mixture.means.shape
    roots = np.sqrt(mixture.volumes[:, None] * mixture.shapes)[..., None] * mixture.axes
    sigma, factors = roots.transpose(0, 2, 1) @ roots, np.linalg.qr(roots, mode="r")

    def of_kind(values: Floats, kind: int) -> Any:
        return frozen(np.moveaxis(values, 0, -1)) if kind == VARYING else values[0]

    volume = of_kind(mixture.volumes, model.volume)
    has_scale = name not in ("E", "X", "EEE", "VVV", "XXX")
    has_sigmasq = model.shape == IDENTITY or (name == "VVI" and is_refitted)
    return MixtureVariance(
        name,
        d,
        g,
        sigma=of_kind(sigma, VARYING) if d > 1 else None,
        Sigma=sigma[0] if d > 1 and "V" not in name else None,
        sigmasq=volume if has_sigmasq else None,
        scale=volume if has_scale else None,
        shape=of_kind(mixture.shapes, model.shape) if has_scale and model.shape else None,
        orientation=of_kind(mixture.axes.transpose(0, 2, 1), model.orientation)
        if has_scale and model.orientation
        else None,
        cholSigma=factors[0] if name in ("EEE", "XXX") else None,
        cholsigma=of_kind(factors, model.shape) if name in ("VVV", "XXX") else None,
    )
