"""Dissimilarities between rows of mixed variables."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rcluster._algorithms.distance.gower import GRADED, MATCHED, PRESENCE, GowerRows, to_unit_range
from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.storage import to_condensed
from rcluster._api.medoid_fits import METRICS
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import warn_of_binary_columns, warn_of_empty_columns
from rcluster._inputs.mixed import Mixed, read_mixed
from rcluster._inputs.names import one_for_each_column
from rcluster._inputs.public import public, was_given
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_values, locate
from rcluster._rbase.summation import one_pass_means
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn, warn_of_repair
from rcluster._runtime.options import settings

_LETTERS_IN_R = {"asymm": "A", "symm": "S", "ordratio": "T"}
_LETTERS = _LETTERS_IN_R | {"factor": "N", "ordered": "O", "numeric": "I", "integer": "I"}
_KINDS = {"I": GRADED, "O": GRADED, "T": GRADED, "N": MATCHED, "S": MATCHED, "A": PRESENCE}
_ALTERNATIVE = "cluster a sample of the rows"


@public("cluster", names_columns=True)
def daisy(
    x: Any,
    metric: str = "euclidean",
    stand: bool = False,
    type: Mapping[str, Any] | None = None,
    weights: ArrayLike = 1,
    warnBin: bool | None = None,
    warnAsym: bool | None = None,
    warnConst: bool | None = None,
    warnType: bool = True,
) -> Dissimilarity:
    """Compute dissimilarities between rows of any types, as R's ``cluster::daisy`` does.

    A column's dtype gives its type: numbers are interval-scaled (I), text and categories nominal
    (N), ordered categories ordinal (O), and booleans asymmetric binary (A), for which two False
    values are no evidence of likeness. Unless all are I, Gower's coefficient is used. Text that is
    mostly numbers is refused, unless it is made categorical or its `type` says that it is codes.

    Parameters
    ----------
    x : DataFrame or array-like of shape (n, n_variables)
        A variable that is missing in either row is left out of that pair.
    metric : {"euclidean", "manhattan", "gower"}
    stand : bool
        Whether to standardise by the mean and the mean absolute deviation. Gower's coefficient
        always scales by the range instead.
    type : dict, optional
        Columns, by name or counting from 1, under the keys "symm" and "asymm" (binary),
        "ordratio" (use ranks), "logratio" (use logarithms), "factor", "ordered" and "numeric".
    weights : float or array-like of shape (n_variables,)
        For Gower's coefficient; as in R, the other metrics ignore them, which is warned of.
    warnBin, warnAsym, warnConst, warnType : bool, optional
        Whether to warn of numeric columns with two values, of booleans taken as asymmetric, and
        of constant columns. `warnType` is the default of the other three.

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> d = rc.daisy(rc.data("flower"), type={"asymm": "V3"})
    >>> d.Types, d.values[:2].round(4)
    (('N', 'N', 'A', 'N', 'O', 'O', 'I', 'I'), array([0.8875, 0.5272]))
    """
    metric = choice("metric", metric, ("euclidean", "manhattan", "gower"))
    warns_bin, warns_asym, warns_const = (
        warnType if given is None else given for given in (warnBin, warnAsym, warnConst)
    )
    if isinstance(x, Dissimilarity):
        raise TypeError("x is not a dataframe or a numeric matrix: it holds distances already")
    mixed = read_mixed(x, type)
    _take_logarithms(mixed, is_frame=not isinstance(x, np.ndarray | list | tuple))
    has_missing = check_values(mixed.table, squared=False)
    as_in_r, right = _letters(mixed, _LETTERS_IN_R), _letters(mixed, _LETTERS)
    letters = as_in_r if settings.r_faults else right

    if warns_bin:
        warn_of_binary_columns(
            mixed.table, [j for j, letter in enumerate(letters) if letter == "I"]
        )
    logical = [
        j + 1 for j, own in enumerate(mixed.letters) if own == "L" and j not in mixed.declared
    ]
    if warns_asym and logical:
        listed = f"variable{'s' * (len(logical) > 1)} {', '.join(map(str, logical))}"
        warn(f"setting 'logical' {listed} to type 'asymm'", RWarning)
    if set(letters) != {"I"} and metric != "gower" and was_given("metric"):
        warn('with mixed variables, metric "gower" is used automatically', RWarning)

    def measured(letters: list[str], r_faults: bool, warns: bool) -> Dissimilarity:
        table = read_table(mixed.table)
        if metric == "gower" or set(letters) != {"I"}:
            values = _gower(table, letters, _weights(weights, table), r_faults)
            return Dissimilarity(values, table.rows, Metric="mixed", Types=tuple(letters))
        if was_given("weights"):
            warn("as in R, 'weights' apply only to Gower's coefficient; pass metric='gower'")
        if stand:
            _standardise(table, warns)
        check_values(table, squared=metric == "euclidean")
        if has_missing:
            warn_of_empty_columns(table)
        rows = cluster_rows(table.columns, table.n, METRICS[metric], has_missing)
        return Dissimilarity(to_condensed(rows, _ALTERNATIVE), table.rows, Metric=metric)

    result = measured(letters, settings.r_faults, warns_const)
    faults = [] if settings.r_faults else _faults_of_r(mixed.table, right, as_in_r)
    if faults:
        theirs = measured(as_in_r, r_faults=True, warns=False)
        if theirs.Types != result.Types or not np.array_equal(theirs, result, equal_nan=True):
            warn_of_repair(" ".join(faults))
    return result


def _letters(mixed: Mixed, by_key: Mapping[str, str]) -> list[str]:
    own = [letter.replace("L", "A") for letter in mixed.letters]
    return [by_key.get(mixed.declared.get(j, ""), letter) for j, letter in enumerate(own)]


def _take_logarithms(mixed: Mixed, is_frame: bool) -> None:
    table = mixed.table
    logged = [j for j, key in mixed.declared.items() if key == "logratio"]
    if (faulty := table.variables <= 0)[logged].any():
        faulty[np.setdiff1d(np.arange(len(faulty)), logged)] = False
        raise ValueError(f"'logratio' needs positive values, but see {locate(table, faulty)}")
    for j in logged:
        table.variables[j] = [*map(math.log10, table.variables[j].tolist())]  # numpy's can differ
    transformed = {"logratio", "ordratio"} & set(mixed.declared.values())
    if transformed and not is_frame:
        message = (
            "'logratio' and 'ordratio' were applied; R skips them if the columns have no names."
        )
        warn(message, DiffersFromR)


def _faults_of_r(table: Table, right: list[str], as_in_r: list[str]) -> list[str]:
    """Say which of R's faults this input is open to."""
    present = [j for j, letter in enumerate(right) if letter == "A" and _all_present(table, j)]
    retyped, pooled = right != as_in_r, right.count("T") > 1
    faults = {
        "The types 'factor', 'ordered' and 'numeric' were applied; R ignores them.": retyped,
        "Each 'ordratio' column was ranked by itself; R ranks them in one pool.": pooled,
        "A column that is present in every row counts as a match; R leaves it out.": bool(present),
    }
    return [text for text, applies in faults.items() if applies]


def _all_present(table: Table, j: int) -> bool:
    """Tell whether a binary variable is never absent: always 1, or always the later level."""
    levels = table.schema.levels.get(j)
    present = 1 if levels is None else 2 - (len(levels) == 1 and str(levels[0]) != "0")
    return bool(np.fmin.reduce(table.variables[j]) == present)


def _gower(table: Table, letters: list[str], weights: Floats, r_faults: bool) -> Floats:
    variables = table.variables
    ranked = [j for j, letter in enumerate(letters) if letter == "T"]
    for pool in [ranked] if r_faults and ranked else [[j] for j in ranked]:
        variables[pool] = _dense_ranks(variables[pool])
    for j, letter in enumerate(letters):
        stays_present = letter == "A" and not r_faults and _all_present(table, j)
        to_unit_range(variables[j])
        variables[j] += stays_present
    kinds = np.array([_KINDS[letter] for letter in letters])
    return to_condensed(GowerRows(table.columns, table.n, kinds, weights), _ALTERNATIVE)


def _dense_ranks(values: Floats) -> Floats:
    """Rank without gaps; values that agree to 15 digits are one level of an R factor."""
    distinct, codes = np.unique(values, return_inverse=True)
    ranks = pd.factorize(np.array([f"{value:.15g}" for value in (distinct + 0.0).tolist()]))[0]
    return np.where(np.isnan(values), np.nan, ranks[codes].reshape(values.shape) + 1)


def _standardise(table: Table, warns: bool) -> None:
    variables = table.variables
    variables -= one_pass_means(variables)[:, None]
    spreads = one_pass_means(np.abs(variables))
    if warns and (spreads == 0).any():
        constant = ", ".join(map(str, np.flatnonzero(spreads == 0) + 1))
        warn(f"‘x’ has constant columns {constant}; these are standardized to 0", RWarning)  # noqa: RUF001
    variables /= np.where(spreads == 0, 1, spreads)[:, None]


def _weights(weights: ArrayLike, table: Table) -> Floats:
    names = table.schema.names
    values = one_for_each_column("weights", weights, names)
    if values.size not in (1, len(names)):
        raise ValueError(f"'weights' must be of length p (or 1); p is {len(names)}")
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError("'weights' must be finite and not negative")
    return np.resize(values, len(names))
