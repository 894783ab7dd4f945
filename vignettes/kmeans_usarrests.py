"""k-means on arrests in the US states: scale, choose k, fit and describe the clusters.

The comment above each statement is the R that it replaces.
"""

from pathlib import Path

from plotnine import theme

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% The columns have different units, so standardise them first.

arrests = rc.data("USArrests")
# us <- scale(na.omit(USArrests))
us = rc.scale(arrests.dropna())

# %% Three ways to choose k. They need not agree: the states have a clear split in two, and a
# weaker one in four.

# set.seed(123)
rc.set_seed(123)
# fviz_nbclust(us, kmeans, method = "wss", nstart = 25)
elbow = rc.fviz_nbclust(us, rc.kmeans, method="wss", nstart=25)
# fviz_nbclust(us, kmeans, method = "silhouette", nstart = 25)
widths = rc.fviz_nbclust(us, rc.kmeans, method="silhouette", nstart=25)
# gap <- clusGap(us, kmeans, nstart = 25, K.max = 10, B = 50)
gap = rc.clusGap(us, rc.kmeans, nstart=25, K_max=10, B=50)
# print(gap, method = "globalmax")
gap.print(method="globalmax")
# library(patchwork); elbow | widths | fviz_gap_stat(gap)
((elbow | widths | rc.fviz_gap_stat(gap)) & theme(figure_size=(12, 3.6))).save(
    OUTPUT / "usarrests_k.png"
)

# %% One start often ends in a poor local optimum, so take the best of 25.

# set.seed(123); km <- kmeans(us, 4, nstart = 25)
rc.set_seed(123)
km = rc.kmeans(us, 4, nstart=25)
# print(km)
print(km, end="\n\n")
# aggregate(USArrests, by = list(cluster = km$cluster), mean)
profiles = arrests.groupby(km.cluster).mean()
print(profiles.round(1))
# fviz_cluster(km, data = us, palette = "jco", repel = TRUE, labelsize = 8)
plot = rc.fviz_cluster(km, data=us, palette="jco", repel=True, labelsize=8)
plot.save(OUTPUT / "usarrests_clusters.png", verbose=False)
