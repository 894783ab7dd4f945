"""The tutorial's exercise: three groups, PAM against CLARA, and what each option changes.

The comment above each statement is the R that it replaces.
"""

import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    facet_wrap,
    geom_line,
    geom_point,
    ggplot,
    labs,
    scale_x_log10,
    scale_y_log10,
    theme_bw,
    theme_classic,
)

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)


def three_groups(n: int) -> pd.DataFrame:
    """Draw 30% of the rows about (0, 0), 30% about (30, 30) and 40% about (0, 40)."""
    # set.seed(1234)
    rc.set_seed(1234)
    # df <- rbind(cbind(rnorm(300, 0, 8), rnorm(300, 0, 8)),
    #             cbind(rnorm(300, 30, 8), rnorm(300, 30, 8)),
    #             cbind(rnorm(400, 0, 8), rnorm(400, 40, 8)))
    blocks = [
        np.column_stack([rc.rnorm(n * tenths // 10, x, 8), rc.rnorm(n * tenths // 10, y, 8)])
        for tenths, x, y in ((3, 0, 0), (3, 30, 30), (4, 0, 40))
    ]
    # dimnames(df) <- list(paste0("S", 1:1000), c("x", "y"))
    return pd.DataFrame(np.vstack(blocks), [f"S{i}" for i in range(1, n + 1)], ["x", "y"])


# %% Fit three clusters, and look at the medoids.

df = three_groups(1000)
# res <- clara(df, 3, samples = 50, pamLike = TRUE)
res = rc.clara(df, 3, samples=50, pamLike=True)
# res$medoids
print(res.medoids, end="\n\n")
# fviz_cluster(res, palette = c("#00AFBB", "#E7B800", "#FC4E07"), ellipse.type = "t",
#              geom = "point", pointsize = 1, ggtheme = theme_classic())
rc.fviz_cluster(
    res,
    palette=["#00AFBB", "#E7B800", "#FC4E07"],
    ellipse_type="t",
    geom="point",
    pointsize=1,
    ggtheme=theme_classic(),
).save(OUTPUT / "exercise_cluster.png", verbose=False)

# %% PAM against CLARA. PAM weighs every row as a medoid against every other row, so its time
# grows with the square of n. CLARA's grows with n, for a slightly larger mean distance.
# R's pam also stores all the distances; this one computes them as it needs them.

methods = {
    # pam(x, 3)$objective["swap"]
    "PAM": lambda x: rc.pam(x, 3).objective["swap"],
    # clara(x, 3, samples = 50, pamLike = TRUE)$objective
    "CLARA": lambda x: rc.clara(x, 3, samples=50, pamLike=True).objective,
}
measured = []
for n in (1000, 2000, 4000, 8000, 16_000):
    x = three_groups(n)
    for method, objective_of in methods.items():
        objective_of(x)  # the first call may have to compile
        started = time.perf_counter()
        objective = objective_of(x)
        milliseconds = 1000 * (time.perf_counter() - started)
        tracemalloc.start()
        objective_of(x)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        measured.append((n, method, milliseconds, megabytes, objective))
table = pd.DataFrame(measured, columns=["n", "method", "milliseconds", "megabytes", "objective"])
print(table.pivot(index="n", columns="method").round(3).to_string(), end="\n\n")

costs = table.melt(["n", "method"], ["milliseconds", "megabytes"])
(
    ggplot(costs, aes("n", "value", color="method"))
    + geom_line()
    + geom_point()
    + facet_wrap("variable", scales="free_y")
    + scale_x_log10()
    + scale_y_log10()
    + labs(x="Rows", y="", color="")
    + theme_bw()
).save(OUTPUT / "pam_against_clara.png", width=7, height=3.2, verbose=False)

# %% More samples, or larger ones, bring CLARA's mean distance down towards PAM's. So does
# pamLike: without it, each sample's search overrates the cost of a swap and stops early.

# clara(df, 3, samples = s)$objective
by_samples = {s: rc.clara(df, 3, samples=s).objective for s in (1, 5, 50, 500)}
# clara(df, 3, sampsize = s)$objective
by_size = {s: rc.clara(df, 3, sampsize=s).objective for s in (10, 46, 200, 1000)}
# clara(ruspini, 7, samples = 1, pamLike = p)$objective
ruspini = rc.data("ruspini")
by_rule = {p: rc.clara(ruspini, 7, samples=1, pamLike=p).objective for p in (False, True)}
for name, objectives in {"samples": by_samples, "sampsize": by_size, "pamLike": by_rule}.items():
    print(f"{name:>8}:", ", ".join(f"{key} gives {value:.3f}" for key, value in objectives.items()))


def agreement(fit: rc.Clara) -> float:
    """Return the share of the first 1,000 rows that are grouped as `res` groups them."""
    counts = pd.crosstab(np.asarray(res.cluster), np.asarray(fit.cluster)[:1000])
    return float(counts.max(axis=0).sum() / 1000)


# %% A column in smaller units takes over the distances. `stand` gives the columns equal say.

# stretched <- transform(as.data.frame(df), y = 100 * y)
stretched = df.assign(y=100 * df["y"])
# clara(stretched, 3, stand = s, samples = 50, pamLike = TRUE)
by_stand = {
    s: agreement(rc.clara(stretched, 3, stand=s, samples=50, pamLike=True)) for s in (False, True)
}
print("\nWith y in other units, rows grouped as before, by stand:", by_stand)

# %% One wild value decides a row's Euclidean distances all by itself. Under Manhattan distance
# it counts for no more than the gap between two medoids, so the other columns can outvote it.

# truth <- rep(1:3, each = 200); wild <- matrix(rnorm(3600, 4 * truth), 600)
truth = np.repeat([1, 2, 3], 200)
wild = rc.rnorm(3600, 4 * truth).reshape(600, 6, order="F")
# spoilt <- seq(1, 600, 20); wild[spoilt, 1] <- c(-60, 80)
spoilt = np.arange(0, 600, 20)
wild[spoilt, 0] = np.tile([-60, 80], 15)
rescued = {}
for metric in ("euclidean", "manhattan"):
    # labels <- clara(wild, 3, metric, samples = 50, pamLike = TRUE)$cluster
    labels = np.asarray(rc.clara(wild, 3, metric, samples=50, pamLike=True).cluster)
    # sum(labels[spoilt] == labels[spoilt + 1])
    rescued[metric] = int((labels[spoilt] == labels[spoilt + 1]).sum())
print("Of 30 rows with a wild value, still with their own group:", rescued, end="\n\n")

# %% With 60,000 rows, use CLARA with more and larger samples. R's fviz_nbclust and its full
# silhouette would need 14 GB of distances; here neither stores any.

large = three_groups(60_000)
# fviz_nbclust(large, clara, k.max = 5, samples = 50, pamLike = TRUE)
best_k = rc.nbclust(large, rc.clara, k_max=5, samples=50, pamLike=True).k
# fit <- clara(large, 3, samples = 50, sampsize = 500, pamLike = TRUE)
fit = rc.clara(large, best_k, samples=50, sampsize=500, pamLike=True)
# summary(silhouette(fit, full = TRUE))
print(rc.silhouette(fit, full=True).summary())
