"""One result of each class. ``python -m tests.stored`` saves those that have no file yet.

A file that has been released is never written again: every later release must open it.
"""

from pathlib import Path

import numpy as np

import rcluster as rc

FOLDER = Path(__file__).parent
ROWS = rc.data("USArrests").iloc[:12, :3]
NEW_ROWS = rc.data("USArrests").iloc[12:, :3]
LABELS = [1, 2, 4] * 4

RESULTS = {
    "pam": lambda x: rc.pam(x, 3, metric="manhattan", stand=True),
    "pam of distances": lambda x: rc.pam(rc.dist(x), 2, medoids=[1, 2]),
    "pam of one cluster": lambda x: rc.pam(x, 1, keep_data=False),
    "pam summary": lambda x: rc.pam(x, 2).summary(),
    "clara": lambda x: rc.clara(x, 2, stand=True, sampsize=8),
    "clara without medoids": lambda x: rc.clara(x, 2, medoids_x=False),
    "kmeans": lambda x: rc.kmeans(x, 3, algorithm="Lloyd"),
    "kmeans summary": lambda x: rc.kmeans(x, 3).summary(),
    "large_kmeans": lambda x: rc.large_kmeans(
        x.astype("float32"), 3, metric="cosine", scale="standard", seed=0
    ),
    "weighted large_kmeans": lambda x: rc.large_kmeans(x, 2, weights=np.arange(len(x)), seed=0),
    "large_kmeans summary": lambda x: rc.large_kmeans(x, 3, scale="minmax", seed=0).summary(),
    "sampled silhouette": lambda x: rc.silhouette(LABELS, data=x, sample_size=6),
    "sampled nbclust": lambda x: rc.nbclust(x, rc.pam, k_max=3, sample_size=6),
    "eclust kmeans": lambda x: rc.eclust(x, k_max=3, nboot=3, stand=True),
    "eclust pam": lambda x: rc.eclust(x, "pam", 2, stand=True),
    "eclust clara": lambda x: rc.eclust(x, "clara", 2, sampsize=8),
    "eclust agnes": lambda x: rc.eclust(x, "agnes", 2),
    "hclust": lambda x: rc.hclust(rc.dist(x), "ward.D2"),
    "hcut": lambda x: rc.hcut(x, 3, stand=True),
    "agnes": lambda x: rc.agnes(x, stand=True),
    "diana": lambda x: rc.diana(rc.dist(x)),
    "diana as hclust": lambda x: rc.as_hclust(rc.diana(x)),
    "dist": lambda x: rc.dist(x, "minkowski", upper=True, p=3),
    "daisy": lambda x: rc.daisy(x, "gower"),
    "dist summary": lambda x: rc.daisy(x).summary(),
    "silhouette": lambda x: rc.silhouette(LABELS, rc.dist(x)),
    "sorted silhouette": lambda x: rc.sortSilhouette(rc.silhouette(LABELS, rc.dist(x))),
    "silhouette of pam": lambda x: rc.silhouette(rc.pam(x, 2)),
    "silhouette summary": lambda x: rc.silhouette(LABELS, data=x).summary(),
    "silinfo": lambda x: rc.pam(x, 2).silinfo,
    "clusGap": lambda x: rc.clusGap(x, rc.pam, 3, B=3),
    "nbclust": lambda x: rc.nbclust(x, rc.pam, "gap_stat", k_max=3, nboot=3),
    "cluster_stats": lambda x: rc.cluster_stats(rc.dist(x), [1, 2, 3] * 4),
    "prcomp": lambda x: rc.prcomp(x, scale_=True),
    "prcomp summary": lambda x: rc.prcomp(x).summary(),
    "princomp": lambda x: rc.princomp(x, cor=True),
    "PCA": lambda x: rc.PCA(x, graph=False),
    "tables of a PCA": lambda x: rc.get_pca_var(rc.prcomp(x, scale_=True)),
    "cmdscale": lambda x: rc.cmdscale(rc.dist(x), list_=True),
    "NbClust": lambda x: rc.NbClust(x, method="average", max_nc=4, index="ch"),
    "pamk": lambda x: rc.pamk(x, [2, 3]),
    "dendrogram": lambda x: rc.as_dendrogram(rc.hclust(rc.dist(x))),
    "cut dendrogram": lambda x: rc.cut(rc.as_dendrogram(rc.hclust(rc.dist(x))), 100),
    "dendlist": lambda x: rc.dendlist(rc.hclust(rc.dist(x)), rc.agnes(x)),
    "fanny": lambda x: rc.fanny(x, 2, stand=True),
    "hkmeans": lambda x: rc.hkmeans(x, 3),
    "dbscan": lambda x: rc.dbscan(x, 40, 3),
    "dbscan of fpc": lambda x: rc.dbscan(x, 1, MinPts=3, scale=True),
    "Mclust": lambda x: rc.Mclust(x, [1, 2], ["EII", "EEE"]),
    "Mclust summary": lambda x: rc.Mclust(x, 2, "VVI").summary(parameters=True),
    "Mclust parameters": lambda x: rc.Mclust(x, 2, "EEE").parameters,
    "Mclust variance": lambda x: rc.Mclust(x, 2, "VII").parameters.variance,
}
