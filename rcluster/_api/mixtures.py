"""Model-based clustering."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.mixtures.covariances import Model
from rcluster._algorithms.mixtures.selection import finish, fit_all, single_name
from rcluster._inputs.public import current_call, public
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._rbase.sampling import sample_indices
from rcluster._rbase.stream import stream
from rcluster._results.bic_table import ranked
from rcluster._results.mclust import MODELS, MclustFit
from rcluster._runtime.conditions import DiffersFromR, warn
from rcluster._runtime.memory import require_memory
from rcluster._runtime.options import settings
from rcluster._runtime.progress import Progress

_LARGEST_START = 2000


@public(
    "mclust",
    tolerance=1e-6,
    compared=(
        *("G", "BIC", "loglik", "df", "bic", "icl", "classification", "z uncertainty"),
        *("parameters$pro", "parameters$mean"),
    ),
    names_columns=True,
)
def Mclust(data: Any, G: Any = None, modelNames: str | Sequence[str] | None = None) -> MclustFit:
    """Fit Gaussian mixtures and choose one by BIC, with the result of R's ``mclust::Mclust``.

    Above 2,000 rows the start comes from a sample, so the result depends on `set_seed`.

    Parameters
    ----------
    data : array-like of shape (n, n_variables)
        As in R, rows with a missing value are left out, a categorical column counts as its level
        positions, and nothing is scaled. The labels of the rows that are left keep their index.
    G : int or sequence of int, optional
        The numbers of components to try; by default 1 to 9.
    modelNames : str or sequence of str, optional
        By default all. Three letters say whether volume, shape and orientation are Equal, Varying
        or the Identity, as in ``"VEV"``. For one column, ``"E"`` and ``"V"``.

    Returns
    -------
    MclustFit

    Examples
    --------
    >>> fit = rc.Mclust(rc.data("iris").iloc[:, :4])
    >>> fit.modelName, fit.G
    ('VEV', 2)
    """
    call = current_call()
    table = _complete_rows(read_table(data, "data", categories=True))
    variables, n, d = np.array(table.columns), table.n, len(table.columns)
    counts, names = _component_counts(G, n), _model_names(modelNames, n, d)
    require_memory(
        8 * (settings.thread_count + 2) * counts[-1] * (n + 3 * d * d)
        + 8 * len(names) * sum(counts) * d * d,
        f"Mclust with {counts[-1]} components of {n:,} x {d:,} values",
        "use fewer components, rows or columns",
    )
    subset = None
    if n > _LARGEST_START:
        with stream as state:
            subset = sample_indices(state, n, _LARGEST_START)
    with Progress("Mclust", "fits", len(names) * sum(g > 1 for g in counts)) as progress:
        fits = fit_all(variables, n, counts, names, subset, progress.advance)
    if not fits:
        raise ValueError(
            "no model could be fitted: every covariance became singular. Try fewer components, "
            "simpler models, or leaving out constant and collinear columns"
        )
    if 1 in counts and any((1, name) not in fits for name in names) and n > d:
        warn(
            "A column is constant or a sum of others, so the models that need its variance have no "
            "BIC. With one component R can give them a huge one, from rounding errors.",
            DiffersFromR,
        )
    bics = np.full((len(counts), len(names)), np.nan)
    for (g, name), (_, loglik) in fits.items():
        bics[counts.index(g), names.index(name)] = Model.named(name).bic(loglik, n, d, g)
    criteria = pd.DataFrame(bics, pd.Index(counts, name="G"), names)
    g, name = ranked(criteria)[0]
    mixture, loglik = fits[g, name]
    outcome = finish(mixture, name, variables, n, subset is not None)
    return MclustFit(
        _labels=outcome.shares.argmax(axis=1) + 1,
        _rows=table.rows,
        _data=table,
        _call=call,
        modelName=name if g > 1 else single_name(name),
        loglik=loglik,
        _table=criteria,
        _shares=outcome.shares,
        _mixture=tuple(outcome.mixture),
        _is_refitted=outcome.is_refitted,
    )


def _complete_rows(table: Table) -> Table:
    check_values(table, squared=True, name="data")
    kept = np.flatnonzero(table.complete_rows())
    if kept.size < table.n:
        # Labels of fewer rows than the input's must say which rows they are.
        rows = table.rows.take(kept)
        table = table.with_variables(table.variables[:, kept], replace(rows, is_labelled=True))
    if table.n < 2:
        raise ValueError(f"'data' needs at least 2 rows without missing values, but has {table.n}")
    if not np.ptp(table.variables, axis=1).any():
        raise ValueError("every column of 'data' is constant, so there is no variance to fit")
    return table


def _component_counts(given: Any, n: int) -> list[int]:
    values = np.ravel(range(1, 10) if given is None else given)
    if values.dtype.kind not in "iuf" or not values.size or not (values >= 1).all():
        raise ValueError(f"'G' must be numbers of components, each at least 1, not {given!r}")
    if (values >= n + 1).all():
        raise ValueError(f"'G' asks for more components than the {n} rows")
    return np.unique(values[values < n + 1].astype(int)).tolist()


def _model_names(given: str | Sequence[str] | None, n: int, d: int) -> list[str]:
    possible = [name for name in MODELS if (len(name) == 1) == (d == 1)]
    if given is None:
        return possible[:6] if n <= d else possible
    names = list(dict.fromkeys([given] if isinstance(given, str) else given))
    unknown = [name for name in names if name not in possible]
    if unknown or not names:
        columns = "one column" if d == 1 else "several columns"
        raise ValueError(
            f"invalid model name in 'modelNames' ({unknown or 'none'}): for {columns} "
            f"there are {', '.join(possible)}"
        )
    return names
