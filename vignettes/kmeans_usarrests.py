"""k-means on arrests in the US states: scale, choose k, fit and describe the clusters.

It is the port of kmeans_usarrests.R.
"""

from pathlib import Path

from plotnine import theme

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% The columns have different units, so standardise them first.

arrests = rc.data("USArrests")
us = rc.scale(arrests.dropna())

# %% Three ways to choose k. They need not agree: the states have a clear split in two, and a
# weaker one in four.

rc.set_seed(123)
elbow = rc.fviz_nbclust(us, rc.kmeans, method="wss", nstart=25)
widths = rc.fviz_nbclust(us, rc.kmeans, method="silhouette", nstart=25)
gap = rc.clusGap(us, rc.kmeans, nstart=25, K_max=10, B=50)
gap.print(method="globalmax")
((elbow | widths | rc.fviz_gap_stat(gap)) & theme(figure_size=(12, 3.6))).save(
    OUTPUT / "usarrests_k.png"
)

# %% One start often ends in a poor local optimum, so take the best of 25.

rc.set_seed(123)
km = rc.kmeans(us, 4, nstart=25)
print(km, end="\n\n")
profiles = arrests.groupby(km.cluster).mean()
print(profiles.round(1))
plot = rc.fviz_cluster(km, data=us, palette="jco", repel=True, labelsize=8)
plot.save(OUTPUT / "usarrests_clusters.png", verbose=False)
