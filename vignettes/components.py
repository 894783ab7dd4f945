"""Principal components of 32 cars, and clusters in the plane of the first two.

It is the port of components.R.
"""

from pathlib import Path

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

cars = rc.data("mtcars")

# %% Eleven columns, but two directions hold five sixths of the variance.

pca = rc.prcomp(cars, scale_=True)
eigenvalues = rc.get_eigenvalue(pca)
print(eigenvalues.head(3).round(1), end="\n\n")
rc.fviz_eig(pca, addlabels=True).save(OUTPUT / "cars_scree.png", verbose=False)

# %% The first sets size against economy. The second is mostly gears and quickness.

print(rc.get_pca_var(pca).contrib.iloc[:, :2].round(1), end="\n\n")
rc.fviz_pca_var(pca, col_var="contrib").save(OUTPUT / "cars_variables.png", verbose=False)
rc.fviz_contrib(pca, "var", axes=2).save(OUTPUT / "cars_contributions.png", verbose=False)

# %% Cluster the cars on those two alone, starting k-means from a tree, and colour the map by it.

plane = pca.x.iloc[:, :2]
fit = rc.hkmeans(plane, 4)
print(cars.groupby(fit.cluster)[["mpg", "hp", "wt", "gear"]].mean().round(1), end="\n\n")
figure = rc.fviz_pca_biplot(pca, habillage=fit.cluster, repel=True)
figure.save(OUTPUT / "cars_biplot.png", verbose=False)

# %% Classical scaling of the Euclidean distances finds the same plane, up to its signs.

scaled = rc.cmdscale(rc.dist(rc.scale(cars)))
gap = abs(abs(scaled.to_numpy()) - abs(plane.to_numpy())).max()
print("The two maps differ by less than 1e-10:", gap < 1e-10)
