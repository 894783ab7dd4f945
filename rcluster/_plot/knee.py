"""The figure by which to choose the ``eps`` of `dbscan`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_line, ggplot, scale_color_identity

from rcluster._api.knn_distances import kNNdist
from rcluster._inputs.arguments import count
from rcluster._inputs.public import nothing, public
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import BASE_LINE, Finish, base_theme
from rcluster._plot.rplot import RPlot

_MOST_VERTICES = 5000  # a rising line through more looks the same


@public("dbscan", ours=nothing)
def kNNdistplot(x: Any, k: int | Sequence[int] | None = None, minPts: int | None = None) -> ggplot:
    """Plot the sorted distances of `kNNdist`, as R's ``kNNdistplot`` does. The knee is a good eps.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
    k : int or sequence of int
    minPts : int
        In place of `k`, which is then one less.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> rc.kNNdistplot([0, 1, 5], k=1).data["distance"].tolist()
    [1.0, 1.0, 4.0]
    """
    if k is None and minPts is None:
        raise TypeError("k or minPts need to be specified.")
    counts = [count("k", each) for each in np.ravel(minPts - 1 if k is None else k).tolist()]  # type: ignore[operator]
    found = np.sort(
        np.asarray(kNNdist(x, max(counts), all=True))[:, np.subtract(counts, 1)], axis=0
    )
    n = len(found)
    data = pd.DataFrame(
        {
            "point": np.tile(np.arange(1, n + 1), len(counts)),
            "distance": found.ravel("F"),
            "k": np.repeat(counts, n),
        }
    )
    data["col"] = np.repeat([r_colour(number + 1) for number in range(len(counts))], n)
    drawn = data[
        ((n - data["point"]) % (1 + n // _MOST_VERTICES) == 0)
        | (n - data["point"] < _MOST_VERTICES)
        | (data["point"] == 1)
    ]
    plot = RPlot(data, aes("point", "distance", color="col", group="k"))
    plot += [geom_line(data=drawn, size=BASE_LINE), scale_color_identity()]
    title = f"{counts[0] if len(counts) == 1 else 'k'}-NN distance"
    plot += Finish(False, "Points sorted by distance", title, base_theme()).parts()
    return plot
