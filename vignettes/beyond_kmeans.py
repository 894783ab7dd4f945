"""When k-means is the wrong tool: every method on irregular shapes and on elongated groups.

- `kmeans`, `hkmeans` and `pam` find round groups of similar spread. `hkmeans` needs no seed, and
  `pam` minds outliers least.
- `fanny` finds the same kind of group, and says how far each row lies between them.
- `Mclust` finds groups that are elongated, overlap or differ in spread, and chooses their number.
- `dbscan` finds any shape, and noise, if the groups are separated and similarly dense.

It is the port of beyond_kmeans.R.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from plotnine import aes, facet_grid, geom_hline, geom_point, ggplot, theme, theme_bw

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Two tables whose groups are known: rings, bars and a blob amid noise; and three long groups.

shapes = rc.data("multishapes")
rc.set_seed(1)
along, across = rc.rnorm(600, 0, 1), rc.rnorm(600, 0, 0.05) + np.arange(600) % 3 / 2
long = pd.DataFrame({"x": along + across, "y": along - across, "shape": np.arange(600) % 3 + 1})

# %% dbscan needs a radius. Take it from the knee of the distances to the fourth neighbour.

knee = rc.kNNdistplot(shapes[["x", "y"]], k=4) + geom_hline(yintercept=0.15, linetype=2)
knee.save(OUTPUT / "knee.png", verbose=False)

# %% Every method on both tables.


def partitions(rows: pd.DataFrame, k: int, eps: float) -> dict[str, rc.Partition]:
    """Cluster `rows` in six ways."""
    rc.set_seed(123)
    return {
        "kmeans": rc.kmeans(rows, k, nstart=25),
        "hkmeans": rc.hkmeans(rows, k),
        "pam": rc.pam(rows, k),
        "fanny": rc.fanny(rows, k, memb_exp=1.3),
        "Mclust": rc.Mclust(rows),
        "dbscan": rc.dbscan(rows, eps, minPts=5),
    }


tables = {"shapes": shapes, "long": long}
fits = {
    "shapes": partitions(shapes[["x", "y"]], 5, 0.15),
    "long": partitions(long[["x", "y"]], 3, 0.15),
}
agreement = pd.DataFrame(
    {
        name: {
            method: rc.adjustedRandIndex(fit.cluster, table["shape"])
            for method, fit in fits[name].items()
        }
        for name, table in tables.items()
    }
)
print(agreement.round(2))

points = pd.concat(
    tables[name].assign(table=name, method=method, cluster=fit.cluster.astype(str))
    for name in tables
    for method, fit in fits[name].items()
)
figure = ggplot(points, aes("x", "y", color="cluster")) + geom_point(size=0.2, show_legend=False)
figure += [facet_grid("table", "method", scales="free"), theme_bw(), theme(figure_size=(11, 4))]
figure.save(OUTPUT / "beyond_kmeans.png", verbose=False)

# %% A mixture also says which model it chose, and which rows it is unsure of.

mixture = fits["long"]["Mclust"]
print(mixture.summary())
for what in ("BIC", "uncertainty"):
    rc.fviz_mclust(mixture, what).save(OUTPUT / f"mixture_{what}.png", verbose=False)
