"""CLARA on 500 points: choose k, fit, read the result and plot it.

This reproduces the analysis of Datanovia's tutorial "CLARA: clustering large data sets in R".
It is the port of clara_tutorial.R.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from plotnine import theme_classic

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Two groups of points. The seed gives the very numbers that R draws.

rc.set_seed(1234)
near = np.column_stack([rc.rnorm(200, 0, 8), rc.rnorm(200, 0, 8)])
far = np.column_stack([rc.rnorm(300, 50, 8), rc.rnorm(300, 50, 8)])
df = pd.DataFrame(np.vstack([near, far]), [f"S{i}" for i in range(1, 501)], ["x", "y"])
print(df.head(6), end="\n\n")

# %% How many clusters? The average silhouette width peaks at two.

how_many = rc.fviz_nbclust(df, rc.clara, method="silhouette") + theme_classic()
how_many.save(OUTPUT / "tutorial_nbclust.png", verbose=False)

# %% CLARA runs PAM on 50 small samples and keeps the medoids that suit all the rows best.
# It draws the samples from a generator of its own, so the seed above plays no part here.

res = rc.clara(df, 2, samples=50, pamLike=True)
print(res, end="\n\n")

# %% The components are pandas objects on the index of the data.

print(df.assign(cluster=res.cluster).head(4), end="\n\n")
print(res.medoids, end="\n\n")
print(res.clustering.head(10), end="\n\n")

# %% The clusters, on standardised axes, each inside the contour of a t distribution.

clusters = rc.fviz_cluster(
    res,
    palette=["#00AFBB", "#FC4E07"],
    ellipse_type="t",
    geom="point",
    pointsize=1,
    ggtheme=theme_classic(),
)
clusters.save(OUTPUT / "tutorial_cluster.png", verbose=False)
print(f"The two figures are in {OUTPUT}")
