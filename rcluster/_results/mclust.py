"""The result of `Mclust`."""

import math
import textwrap
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.mixtures.covariances import Mixture, Model
from rcluster._algorithms.mixtures.em import posterior
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import as_r, integers
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.saved import Saved
from rcluster._results.base import CALL, Called, InR, Result, component, draw
from rcluster._results.bic_table import MclustBIC, table_in_r
from rcluster._results.mixture_parameters import MixtureParameters, mixture_in, variance_of
from rcluster._results.partition import Partition, data_in_r, partition_fields
from rcluster._runtime.arrays import Floats, Ints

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
    _mixture: tuple[Floats, ...]  # the parts of a `Mixture`, as the notes of a file hold them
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
            mixture.proportions,
            means.iloc[0] if self.d == 1 else means,
            variance_of(mixture, self.modelName, self._is_refitted),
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
        mixture = saved.notes.get("mixture") or mixture_in(Saved(saved["parameters"]), g, d)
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

    def _lines(self, limit: Limit) -> list[str]:
        return [
            f"'Mclust' model object: ({self.modelName},{self.G}) ",
            "",
            "Available components: ",
            *self._component_lines(),
        ]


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
        mixture = Mixture(*fit._mixture)
        sigma = fit.parameters.variance.sigma
        names = fit._variables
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
