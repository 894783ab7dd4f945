"""A user's script, which `test_typing.py` has mypy check and then runs."""

from typing import assert_type

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from plotnine import ggplot

import rcluster as rc

df, array = rc.data("USArrests"), np.random.default_rng(0).normal(size=(30, 4))
x = assert_type(rc.scale(df), pd.DataFrame)
assert_type(rc.scale(array), NDArray[np.float64])
d = assert_type(rc.dist(x), rc.Dissimilarity)
assert_type(d.summary(), rc.DissimilaritySummary)

fit = assert_type(rc.pam(x, 3, metric="manhattan"), rc.Pam)
assert_type(rc.clara(x, 3, samples=10).summary(), rc.Clara)
assert_type(fit.cluster, pd.Series | NDArray[np.int64])
assert_type(rc.pam(x, 3, cluster_only=True), pd.Series | NDArray[np.int64])
assert_type(fit.predict(x), pd.Series)
assert_type(fit.predict(array), NDArray[np.int64])
assert_type(fit.silinfo, rc.SilhouetteInfo | None)
assert_type(fit.plot(), ggplot)
df.assign(cluster=fit.cluster)

km = assert_type(rc.kmeans(x, 3), rc.Kmeans)
assert_type(km.centers, pd.DataFrame)
assert_type(km.summary(), rc.KmeansSummary | rc.KmeansProfile)
assert_type(rc.silhouette(km, d).summary().avg_width, float)
assert_type(rc.nbclust(x, rc.pam, k_max=3), rc.ClusterCount)

assert_type(rc.eclust(x, k=2), rc.Kmeans)
assert_type(rc.eclust(x, "pam", 2), rc.Pam)
assert_type(rc.eclust(x, "agnes", k=2).ac, float)
assert_type(rc.hcut(x, 3).nbclust, int)
tree = assert_type(rc.hclust(d), rc.Hclust)
assert_type(rc.cutree(tree, 3), pd.Series | NDArray[np.int64])
assert_type(rc.prcomp(x).predict(x), pd.DataFrame)


def mistakes() -> None:
    """mypy must object to each of these, or it reports the comment as unused."""
    rc.pam(x, 3, metirc="manhattan")  # type: ignore[call-overload]
    rc.kmeans(x, 3, nstart="25")  # type: ignore[arg-type]
    print(fit.centers, rc.fviz_clusters)  # type: ignore[attr-defined]
    km.totss = 0  # type: ignore[misc]
