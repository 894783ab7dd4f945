"""From distances to trees, for 32 cars: the metric, the linkage, and comparing two trees.

It is the port of distances_and_trees.R.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Euclidean distance compares levels. A correlation compares profiles, whatever their level.

cars = rc.scale(rc.data("mtcars")[["mpg", "disp", "hp", "drat", "wt", "qsec"]])
d = rc.dist(cars)
print(d.as_matrix().iloc[:3, :3].round(2), end="\n\n")
others = {"manhattan": rc.dist(cars, "manhattan"), "pearson": rc.get_dist(cars, "pearson")}
likeness = {name: np.corrcoef(d.values, other.values)[0, 1] for name, other in others.items()}
print(pd.Series(likeness).round(3), end="\n\n")
rc.fviz_dist(d).save(OUTPUT / "cars_distances.png", verbose=False)

# %% Average linkage is the truest to the distances; Ward's gives the most compact groups.

trees = {linkage: rc.hclust(d, linkage) for linkage in ("single", "average", "ward.D2")}
faithfulness = pd.Series(
    {name: np.corrcoef(d.values, rc.cophenetic(tree).values)[0, 1] for name, tree in trees.items()}
)
print(faithfulness.round(3), end="\n\n")
ward = trees["ward.D2"]
figure = ward.plot(hang=-1, cex=0.7) + rc.rect_hclust(ward, 4)
figure.save(OUTPUT / "cars_tree.png", verbose=False)

# %% agnes builds from the leaves up and diana from the root down. Their coefficients are near 1
# when there is strong structure.

upwards, downwards = rc.agnes(cars, method="ward"), rc.diana(cars)
print(round(upwards.ac, 3), round(downwards.dc, 3))
divided = rc.cutree(rc.as_hclust(downwards), 4)
print(pd.crosstab(rc.cutree(ward, 4).rename("Ward"), divided.rename("diana")), end="\n\n")

# %% Two trees face to face. Turning branches untangles the lines and changes neither tree.

pair = rc.dendlist(rc.as_dendrogram(ward), rc.as_dendrogram(trees["average"]))
untangled = rc.untangle(pair, method="step1side")
before, after = rc.entanglement(pair), rc.entanglement(untangled)
print("Entanglement:", round(before, 3), "and then", round(after, 3))
print("Cophenetic correlation of the two:", round(rc.cor_cophenetic(pair), 3))
rc.tanglegram(untangled).save(OUTPUT / "cars_tanglegram.png", verbose=False)
