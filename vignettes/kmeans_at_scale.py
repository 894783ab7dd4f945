"""What is commonly claimed about k-means at scale, measured. vignettes/README.md has the findings.

The data is simulated. Set the environment variable ROWS to use fewer than a million rows.
"""

import os
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from plotnine import aes, coord_flip, geom_boxplot, geom_line, ggplot, labs, theme, theme_bw
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)
ROWS, K = int(os.environ.get("ROWS", "1000000")), 50
rng = np.random.default_rng(0)


def groups(n: int, p: int, k: int, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Return rows from `k` Gaussian groups of unit width, and each row's group."""
    truth = rng.integers(k, size=n)
    return rng.normal(0, spread, (k, p))[truth] + rng.standard_normal((n, p)), truth


def agreement(truth: np.ndarray, labels: np.ndarray) -> float:
    """Return the adjusted Rand index: 1 for the true groups, about 0 by chance."""
    return round(adjusted_rand_score(truth, labels), 2)


x, _ = groups(ROWS, 10, K, spread=2.5)

# %% Does k-means++ beat random starts, and do restarts help?

part, ways = x[: ROWS // 10], [("random", 1), ("random", 10), ("k-means++", 1), ("k-means||", 1)]
starts = pd.DataFrame(
    {
        "start": f"{init} x {n}",
        "objective": rc.large_kmeans(part, K, init=init, nstart=n, seed=seed).tot_withinss,
    }
    for init, n in ways
    for seed in range(8)
)
starts["excess"] = 100 * (starts["objective"] / starts["objective"].min() - 1)
excess = starts.groupby("start")["excess"].median()
print("Median % above the best objective found:", excess.round(1).to_string(), sep="\n", end="\n\n")

# %% Does Elkan's method skip 80 to 95% of the distances, and at what cost in memory?
# Is a mini-batch ten times faster? The exact methods all start from the same centres.

start = rc.large_kmeans(part, K, init="random", tol=10, seed=0).centers
methods, histories = {}, []
for algorithm in ("Lloyd", "Hamerly", "Elkan", "minibatch"):
    options = {"init": start, "algorithm": algorithm, "seed": 0}
    rc.large_kmeans(part, K, **options)  # the first call may have to compile
    started = time.perf_counter()
    fit = rc.large_kmeans(x, K, **options)
    seconds = time.perf_counter() - started
    tracemalloc.start()
    rc.large_kmeans(x, K, **options)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    methods[algorithm] = seconds, megabytes, fit.history["skipped"].mean(), fit.tot_withinss / ROWS
    histories.append(fit.history.reset_index().assign(method=algorithm))
methods = pd.DataFrame(methods, ["seconds", "megabytes", "skipped", "objective"]).T
print(methods.round(3), end="\n\n")

# %% Choosing k. The sum of squares needs no pairs of rows, so this works at any size.

few, _ = groups(ROWS, 10, 6, spread=2.5)
count = rc.nbclust(few, rc.large_kmeans, "wss", seed=0)  # or fviz_nbclust with the same arguments
print("Six groups; the elbow is at", count.k, end="\n\n")

by_start = (
    ggplot(starts, aes("start", "excess"))
    + geom_boxplot()
    + coord_flip()
    + labs(x="", y="% above the best")
)
skipping = (
    ggplot(pd.concat(histories[1:3]), aes("iteration", "skipped", color="method"))
    + geom_line()
    + labs(y="Share of distances skipped", color="")
)
figure = (by_start | skipping | count.plot(mark_optimal=True)) & theme_bw()
(figure & theme(figure_size=(13, 3.6))).save(OUTPUT / "kmeans_at_scale.png")

# %% Standardising matters when units differ, and the cosine when lengths carry no meaning.

rows, truth = groups(20_000, 6, 5, spread=4)
in_other_units = np.column_stack([rows, 1000 * rng.standard_normal(len(rows))])
of_any_length = rows * rng.lognormal(0, 1, (len(rows), 1))
repairs = {
    name: [
        agreement(truth, rc.large_kmeans(data, 5, nstart=5, seed=0, **o).cluster)
        for o in ({}, option)
    ]
    for name, data, option in (
        ("scale='standard'", in_other_units, {"scale": "standard"}),
        ("metric='cosine'", of_any_length, {"metric": "cosine"}),
    )
}
print(pd.DataFrame(repairs, ["without", "with"]).T, end="\n\n")

# %% When is another method the better tool? k-means expects round groups and no wild values.

two = np.repeat([0, 1], 1000)
heavy_tails = rng.standard_cauchy((2000, 2)) + 12 * two[:, None]
long_and_thin = rng.standard_normal((2000, 2)) * [8, 0.5] + np.outer(two, [0, 4])
crescents, crescent = make_moons(2000, noise=0.05, random_state=0)
rivals = {
    "heavy tails: clara": (heavy_tails, two, rc.clara(heavy_tails, 2, samples=50).cluster),
    "long groups: a mixture": (
        long_and_thin,
        two,
        GaussianMixture(2, n_init=10, init_params="random_from_data", random_state=0).fit_predict(
            long_and_thin
        ),
    ),
    "crescents: DBSCAN": (crescents, crescent, DBSCAN(eps=0.15).fit_predict(crescents)),
}
contests = {
    name: [agreement(true, found) for found in (rc.large_kmeans(data, 2, seed=0).cluster, labels)]
    for name, (data, true, labels) in rivals.items()
}
print(pd.DataFrame(contests, ["k-means", "the other"]).T)
