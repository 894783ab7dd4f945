"""Choosing the number of clusters in Ruspini's points, and judging them.

It is the port of choosing_and_judging.R.
"""

from pathlib import Path

import pandas as pd

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

points = rc.data("ruspini")

# %% No single index is to be trusted, so let two dozen vote. PAM's silhouette has a say too.

votes = rc.NbClust(points, min_nc=2, max_nc=6, method="kmeans")
print(votes.Best_nc.iloc[0].value_counts(), end="\n\n")
k = rc.pamk(points).nc

# %% A width near 1 is a row deep inside its cluster, and one below 0 a row that is misplaced.

fit = rc.pam(points, k)
widths = rc.silhouette(fit)
print(widths.summary(), end="\n\n")
rc.fviz_silhouette(widths).save(OUTPUT / "ruspini_silhouette.png", verbose=False)
rc.clusplot(fit).save(OUTPUT / "ruspini_clusters.png", verbose=False)

# %% One cluster too many shows in every figure: Dunn's index, the width and the variance ratio.

d, rivals = rc.dist(points), {"chosen": fit, "one more": rc.pam(points, k + 1)}
stats = {name: rc.cluster_stats(d, rival.clustering) for name, rival in rivals.items()}
table = pd.DataFrame({name: [s.dunn, s.avg_silwidth, s.ch] for name, s in stats.items()})
print(table.set_axis(["dunn", "avg_silwidth", "ch"]).round(3), end="\n\n")

# %% Fuzzy memberships point to the rows that lie between two clusters.

fuzzy = rc.fanny(points, k)
doubtful = fuzzy.membership.max(axis=1).nsmallest(3)
print(fuzzy.membership.loc[doubtful.index].round(2))
