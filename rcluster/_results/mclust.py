"""The result of `Mclust`."""

import math
import textwrap
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.mixtures.covariances import IDENTITY, VARYING, Mixture, Model
from rcluster._algorithms.mixtures.em import posterior
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import as_r, by_cluster, integers, matrix
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import RValue
from rcluster._results.base import CALL, Called, InR, Listed, Result, component, draw
from rcluster._results.bic_table import MclustBIC, table_in_r
from rcluster._results.partition import Partition, data_in_r, partition_fields
from rcluster._runtime.arrays import Floats, Ints, frozen

MODELS = {
    "E": "univariate, equal variance",
    "V": "univariate, unequal variance",
    "EII": "spherical, equal volume",
    "VII": "spherical, varying volume",
    "EEI": "diagonal, equal volume and shape",
    "VEI": "diagonal, equal shape",
    "EVI": "diagonal, equal volume, varying shape",
    "VVI": "diagonal, varying volume and shape",
    "EEE": "ellipsoidal, equal volume, shape and orientation",
    "VEE": "ellipsoidal, equal shape and orientation",
    "EVE": "ellipsoidal, equal volume and orientation",
    "VVE": "ellipsoidal, equal orientation",
    "EEV": "ellipsoidal, equal volume and shape",
    "VEV": "ellipsoidal, equal shape",
    "EVV": "ellipsoidal, equal volume",
    "VVV": "ellipsoidal, varying volume, shape, and orientation",
}
_SINGLE_MODELS = {
    "X": "univariate normal",
    "XII": "spherical multivariate normal",
    "XXI": "diagonal multivariate normal",
    "XXX": "ellipsoidal multivariate normal",
}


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


class MclustFit(Partition, Called):
    """A Gaussian mixture. Each row is in the component in which its probability `z` is largest.

    Attributes
    ----------
    modelName : str
    loglik : float

    Examples
    --------
    >>> fit = rc.Mclust(rc.data("iris").iloc[:, :4], G=3)
    >>> fit.modelName, fit.size.tolist(), round(fit.bic, 2)
    ('VEV', [50, 45, 55], -562.55)
    """

    _r_class = ("Mclust",)
    _components = (
        CALL,
        InR("data", data_in_r),
        InR("modelName"),
        *(InR(name, integers) for name in "ndG"),
        InR("BIC", table_in_r),
        *map(InR, ("loglik", "df", "bic", "icl", "hypvol", "parameters")),
        InR("z", source="_shares"),
        InR("classification", lambda labels: as_r(labels * 1.0)),
        InR("uncertainty"),
    )
    hypvol = math.nan

    _: KW_ONLY
    _data: Table
    modelName: str
    loglik: float
    _table: pd.DataFrame
    _shares: Floats
    _mixture: tuple[Floats, ...]
    _is_refitted: bool

    @property
    def n(self) -> int:
        """The number of rows that were fitted."""
        return len(self._shares)

    @property
    def d(self) -> int:
        """The number of variables."""
        return Mixture(*self._mixture).means.shape[1]

    @property
    def G(self) -> int:
        """The number of components. One may be the likeliest for no row."""
        return self._shares.shape[1]

    @property
    def df(self) -> int:
        """The number of free parameters."""
        return self._model.parameter_count(self.d, self.G)

    @property
    def bic(self) -> float:
        """The Bayesian information criterion; larger is better."""
        return self._model.bic(self.loglik, self.n, self.d, self.G)

    @property
    def icl(self) -> float:
        """The integrated complete likelihood: `bic` with a penalty for overlap."""
        return self.bic + 2 * float(np.log(self._shares.max(axis=1)).sum())

    @property
    def BIC(self) -> MclustBIC:
        """The criterion of every fit that was tried; NaN where it failed."""
        return MclustBIC(self._table.copy())

    @property
    def classification(self) -> LabelVector:
        """R's name for `cluster`."""
        return self.cluster

    @component
    def z(self) -> pd.DataFrame | Floats:
        """Each row's probability of belonging to each component."""
        return self._rows.carrying(self._shares, columns=self._numbers)

    @component
    def uncertainty(self) -> pd.Series | Floats:
        """One minus each row's largest probability."""
        return self._rows.carrying(1 - self._shares.max(axis=1), "uncertainty")

    @component
    def parameters(self) -> MixtureParameters:
        """The proportions, means and covariances."""
        mixture = Mixture(*self._mixture)
        means = pd.DataFrame(mixture.means.T, self._variables, self._numbers)
        return MixtureParameters(
            mixture.proportions, means.iloc[0] if self.d == 1 else means, self._variance(mixture)
        )

    def predict_z(self, newdata: Any) -> pd.DataFrame | Floats:
        """Return the probabilities `z` of new rows, whose labels `predict` gives."""
        rows, shares = self._posterior(newdata)
        return rows.carrying(shares, columns=self._numbers)

    def predict(self, newdata: Any = None) -> Any:  # type: ignore[override]
        """Label new rows, or else the fit's own, by their likeliest component.

        The result is R's ``predict(fit, newdata)$classification``; `predict_z` gives its ``$z``.
        """
        rows, shares = self._posterior(self._data if newdata is None else newdata)
        return rows.carrying(shares.argmax(axis=1) + 1)

    def summary(self, classification: bool = True, parameters: bool = False) -> "MclustSummary":
        """Describe the model, with the sizes of the clusters and, if asked, the parameters."""
        return MclustSummary(self, classification, parameters)

    def plot(self, what: str = "classification", **options: Any) -> Any:  # type: ignore[override]
        """Return the figure of `fviz_mclust`, which takes the `options`."""
        return draw("fviz_mclust", self, what, **options)

    @property
    def _model(self) -> Model:
        return Model.named(self.modelName)

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.G + 1)

    @property
    def _variables(self) -> pd.Index:
        """The columns' names. As in R, those without are called after the argument."""
        names, argument = self._data.schema.names, self._call.arguments[0][1]
        stem = getattr(argument, "name", "data")
        return (
            names.index if names.is_named else pd.Index([f"{stem}{j + 1}" for j in range(self.d)])
        )

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {"mixture": self._mixture, "refitted": self._is_refitted}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        shares, name = saved.numbers("z", None, None), saved.single("modelName")
        fields = partition_fields(
            saved, "classification", shares.shape[1], call := saved.call("Mclust")
        )
        g, d = shares.shape[1], len(fields["_data"].columns)
        mixture = saved.notes.get("mixture") or _mixture_in(Saved(saved["parameters"]), g, d)
        if name not in MODELS | _SINGLE_MODELS or [part.shape for part in mixture] != [
            part.shape for part in Mixture.unit(g, d)
        ]:
            raise ValueError("its parameters do not fit its data")
        counts, names = dimension_names(saved["BIC"])
        return cls(
            **fields,
            _call=call,
            modelName=name,
            loglik=saved.number("loglik"),
            _table=pd.DataFrame(
                saved.numbers("BIC", None, None),
                pd.Index(np.array(counts, np.int64), name="G"),
                names,
            ),
            _shares=saved.numbers("z", len(fields["_rows"]), g),
            _mixture=tuple(mixture),
            _is_refitted=saved.notes.get(
                "refitted", "sigmasq" in saved["parameters"]["variance"].names
            ),
        )

    def _cluster_sizes(self) -> Ints:
        return np.bincount(self._labels - 1, minlength=self.G)

    def _posterior(self, newdata: Any) -> tuple[Names, Floats]:
        new = (
            newdata
            if newdata is self._data
            else read_table(newdata, "newdata", categories=True, like=self._data.schema)
        )
        check_complete(new, "newdata")
        shares = (
            posterior(Mixture(*self._mixture), np.array(new.columns), new.n).shares[:, : new.n].T
        )
        if (lost := np.flatnonzero(np.isnan(shares[:, 0]))).size:
            raise ValueError(
                f"'newdata' is too far from every component in {new.rows.describe(lost)}"
            )
        return new.rows, shares

    def _variance(self, mixture: Mixture) -> MixtureVariance:
        name, model = self.modelName, self._model
        roots = np.sqrt(mixture.volumes[:, None] * mixture.shapes)[..., None] * mixture.axes
        sigma, factors = roots.transpose(0, 2, 1) @ roots, np.linalg.qr(roots, mode="r")

        def of_kind(values: Floats, kind: int) -> Any:
            return frozen(np.moveaxis(values, 0, -1)) if kind == VARYING else values[0]

        volume = of_kind(mixture.volumes, model.volume)
        has_scale = name not in ("E", "X", "EEE", "VVV", "XXX")
        has_sigmasq = model.shape == IDENTITY or (name == "VVI" and self._is_refitted)
        return MixtureVariance(
            name,
            self.d,
            self.G,
            sigma=of_kind(sigma, VARYING) if self.d > 1 else None,
            Sigma=sigma[0] if self.d > 1 and "V" not in name else None,
            sigmasq=volume if has_sigmasq else None,
            scale=volume if has_scale else None,
            shape=of_kind(mixture.shapes, model.shape) if has_scale and model.shape else None,
            orientation=of_kind(mixture.axes.transpose(0, 2, 1), model.orientation)
            if has_scale and model.orientation
            else None,
            cholSigma=factors[0] if name in ("EEE", "XXX") else None,
            cholsigma=of_kind(factors, model.shape) if name in ("VVV", "XXX") else None,
        )

    def _lines(self, limit: Limit) -> list[str]:
        return [
            f"'Mclust' model object: ({self.modelName},{self.G}) ",
            "",
            "Available components: ",
            *self._component_lines(),
        ]


def _mixture_in(parameters: Saved, g: int, d: int) -> Mixture:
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


class MclustSummary(Result):
    """What `MclustFit.summary` prints.

    Examples
    --------
    >>> fit = rc.Mclust(rc.data("iris").iloc[:, :4])
    >>> str(fit.summary()).splitlines()[4]
    'Mclust VEV (ellipsoidal, equal shape) model with 2 components: '
    """

    _fit: MclustFit
    _shows_sizes: bool
    _shows_parameters: bool

    def _lines(self, limit: Limit) -> list[str]:
        fit, rule = self._fit, "-" * 52 + " "
        text, plural = (MODELS | _SINGLE_MODELS)[fit.modelName], "s" * (fit.G > 1)
        sentence = "\n".join(
            textwrap.wrap(
                f"Mclust {fit.modelName} ({text}) model with {fit.G} component{plural}:", 79
            )
        )
        figures = {
            "log-likelihood": fit.loglik,
            "n": fit.n,
            "df": fit.df,
            "BIC": fit.bic,
            "ICL": fit.icl,
        }
        frame = number_matrix(
            [np.array([value]) for value in figures.values()], [""], list(figures)
        )
        lines = [
            rule,
            "Gaussian finite mixture model fitted by EM algorithm ",
            rule,
            "",
            f"{sentence} ",
            "",
            *frame,
        ]
        if self._shows_sizes:
            lines += [
                "",
                "Clustering table:",
                *number_vector(fit._cluster_sizes(), fit._numbers, limit),
            ]
        return lines + self._parameter_lines(limit) if self._shows_parameters else lines

    def _parameter_lines(self, limit: Limit) -> list[str]:
        fit = self._fit
        mixture, sigma, names = (
            Mixture(*fit._mixture),
            fit.parameters.variance.sigma,
            fit._variables,
        )
        lines = [
            "",
            "Mixing probabilities:",
            *number_vector(mixture.proportions, fit._numbers, limit),
            "",
            "Means:",
        ]
        if sigma is None:
            means, variances = (
                number_vector(values, fit._numbers if fit.G > 1 else None, limit)
                for values in (mixture.means[:, 0], mixture.volumes)
            )
            return [*lines, *means, "", "Variances:", *variances]
        lines += [*number_matrix(list(mixture.means), names, None, limit), "", "Variances:"]
        for k in range(fit.G):
            lines += [f"[,,{k + 1}]", *number_matrix(list(sigma[..., k]), names, names, limit)]
        return lines
