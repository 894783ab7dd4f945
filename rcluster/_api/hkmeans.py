"""factoextra's k-means from the groups of a tree."""

from typing import Any

import numpy as np

from rcluster._api.dist import dist
from rcluster._api.hclust import cutree, hclust
from rcluster._api.kmeans import kmeans
from rcluster._api.sweeps import sweep_on_table
from rcluster._inputs.public import current_call, public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._rbase.summation import one_pass_means, two_pass_means
from rcluster._results.hkmeans import Hkmeans
from rcluster._results.kmeans import Kmeans

_COMPARED = (*(part.name for part in Kmeans._components), "hclust$merge", "hclust$height")


@public("factoextra", dotted=("hc_metric", "hc_method"), compared=_COMPARED, sweep=sweep_on_table)
def hkmeans(
    x: Any,
    k: int,
    hc_metric: str = "euclidean",
    hc_method: str = "ward.D2",
    iter_max: int = 10,
    km_algorithm: str = "Hartigan-Wong",
) -> Hkmeans:
    """Run `kmeans` from the means of a tree's groups, as factoextra's ``hkmeans`` does.

    Nothing is random, and nothing is scaled.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    k : int
    hc_metric, hc_method : str
        The methods of `dist` and of `hclust`.
    iter_max, km_algorithm
        For `kmeans`.

    Returns
    -------
    Hkmeans

    Examples
    --------
    >>> rc.hkmeans(rc.scale(rc.data("USArrests")), 4).size.tolist()
    [8, 13, 16, 13]
    """
    check_complete(table := read_table(x), "x")
    if not 2 <= k < table.n:
        raise ValueError(f"k must be a single integer >= 2, and less than the {table.n} rows")
    tree = hclust(dist(table, hc_metric), hc_method)._with(_call=current_call())
    groups = np.asarray(cutree(tree, k))
    mean = one_pass_means if table.is_integer(table.variables) else two_pass_means
    starts = np.array([mean(table.variables[:, groups == group]) for group in range(1, k + 1)])
    fit = kmeans(table, starts, iter_max, algorithm=km_algorithm)
    return Hkmeans(**fit._with(_data=table)._fields(), hclust=tree)
