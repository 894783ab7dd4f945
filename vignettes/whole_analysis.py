"""One whole analysis of the iris flowers: scale, tendency, choose k, three methods, compare.

It is the port of whole_analysis.R.
"""

from pathlib import Path

import pandas as pd
from plotnine import theme

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Standardise, and see how many directions matter.

iris = rc.data("iris")
x = rc.scale(iris.drop(columns="Species"))
pca = rc.prcomp(x)
print(pca.summary(), end="\n\n")

# %% Are there clusters at all? Hopkins' statistic is near 0.5 for uniform rows.
# factoextra 2.0.0 miscomputes it a little, and r_faults asks for that same figure.

rc.set_seed(123)
with rc.options(r_faults=True):
    tendency = rc.get_clust_tendency(x, n=50, graph=False)
print("Hopkins:", round(tendency.hopkins_stat, 3))

# %% The silhouette prefers two clusters, since two of the three species overlap.

widths = rc.fviz_nbclust(x, rc.hcut)
k = widths.data["y"].idxmax() + 1
((rc.fviz_eig(pca, addlabels=True) | widths) & theme(figure_size=(9, 3.6))).save(
    OUTPUT / "iris_k.png"
)

# %% Ask each method for three all the same, to see which comes nearest to the species.

d = rc.dist(x)
tree = rc.hclust(d, "ward.D2")
faithfulness = pd.Series(d.values).corr(pd.Series(rc.cophenetic(tree).values))
print("Cophenetic correlation:", round(faithfulness, 3), end="\n\n")
km = rc.kmeans(x, 3, nstart=25)
labels = {"k-means": km.cluster, "PAM": rc.pam(x, 3).clustering, "Ward": rc.cutree(tree, 3)}
rc.fviz_dend(tree, k=3, rect=True, show_labels=False).save(OUTPUT / "iris_tree.png", verbose=False)
rc.fviz_cluster(km, x, geom="point").save(OUTPUT / "iris_clusters.png", verbose=False)

# %% Compare them, with each other and with the species.

print(pd.crosstab(labels["k-means"].rename("k-means"), labels["Ward"].rename("Ward")), end="\n\n")
species = iris["Species"].cat.codes + 1
figures = ["within_cluster_ss", "avg_silwidth", "dunn", "corrected_rand"]
stats = {name: rc.cluster_stats(d, found, species) for name, found in labels.items()}
table = pd.DataFrame({f: {name: getattr(s, f) for name, s in stats.items()} for f in figures})
print(table.round(3))
