"""The functions against R, on sizes and kinds of data that nothing was tuned to.

``python -m benchmarks.survey`` writes docs/speed-survey.md and its chart.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

import rcluster as rc
from benchmarks.plots import save, saved_in_r
from benchmarks.timing import Race, against_r, duration, header, r_seconds, row, seconds
from benchmarks.workloads import blobs
from rcluster.estimators import CLARA, KMeans, KMedoids
from rcluster.validate._session import RSession

DOCS = Path(__file__).parents[1] / "docs"
SIZES = {"tiny": 1, "usual": 10, "tenfold": 100}
INTRODUCTION = """\
# Survey of speed

`python -m benchmarks.survey` writes this page, by the method and on the machine of
[Speed](speed.md). Each cell holds our time and how many times quicker that is than R. The results
agreed; printouts and figures were only timed.

Rows are frames of 6 columns unless the call says otherwise. A tiny input has the
rows given, a usual one 10 times as many, and a tenfold one 100 times. The slowest come first.

![The ratio to R of every call, against our time](figures/survey.png)
"""


def frame(n: int, p: int = 6) -> pd.DataFrame:
    """Return rows with named columns."""
    return pd.DataFrame(blobs(n, p, 5, 7)).rename(columns=lambda j: f"v{j}")


def gapped(n: int) -> pd.DataFrame:
    """Return rows that miss some values, though never the first."""
    return frame(n).mask(np.random.default_rng(0).random((n, 6)) < [0, *[0.05] * 5])


def labelled(n: int) -> tuple[np.ndarray, rc.Dissimilarity]:
    """Return five groups and the distances."""
    return np.arange(n) % 5 + 1, rc.dist(frame(n))


def tree(n: int) -> rc.Hclust:
    """Return a tree of `n` leaves."""
    return rc.hclust(rc.dist(frame(n)))


# The name, the rows of a tiny input, and the call for so many rows.
CALLS: list[tuple[str, int, Callable[[int], tuple[Any, ...]]]] = [
    ("pam", 15, lambda n: (rc.pam, frame(n), 5)),
    ("pam, array, Manhattan", 15, lambda n: (rc.pam, frame(n).to_numpy(), 5, False, "manhattan")),
    ("pam, 200 columns", 15, lambda n: (rc.pam, frame(n, 200), 5)),
    ("pam, tied", 15, lambda n: (rc.pam, frame(n).round().clip(-1, 1), 5)),
    ("pam, NAs", 15, lambda n: (rc.pam, gapped(n), 5)),
    ("pam, k = 1", 15, lambda n: (rc.pam, frame(n), 1)),
    ("pam, k = n - 3", 5, lambda n: (rc.pam, frame(n), n - 3)),
    ("clara", 500, lambda n: (rc.clara, frame(n), 5)),
    ("clara, 200 columns", 100, lambda n: (rc.clara, frame(n, 200), 5)),
    ("clara, Manhattan", 500, lambda n: (rc.clara, frame(n), 5, "manhattan")),
    ("kmeans", 500, lambda n: (rc.kmeans, frame(n), 5)),
    ("kmeans, 200 columns", 100, lambda n: (rc.kmeans, frame(n, 200), 5)),
    ("kmeans, duplicated", 500, lambda n: (rc.kmeans, frame(n).round().clip(-1, 1), 5, 10, 5)),
    ("kmeans, k = 1", 500, lambda n: (rc.kmeans, frame(n), 1)),
    ("scale", 1000, lambda n: (rc.scale, frame(n))),
    ("dist", 20, lambda n: (rc.dist, frame(n))),
    ("dist, NAs, Canberra", 20, lambda n: (rc.dist, gapped(n), "canberra")),
    ("as_dist", 20, lambda n: (rc.as_dist, rc.dist(frame(n)).as_matrix().to_numpy())),
    ("daisy", 20, lambda n: (rc.daisy, gapped(n), "gower")),
    ("get_dist, Spearman", 20, lambda n: (rc.get_dist, frame(n), "spearman")),
    ("get_dist, Kendall", 10, lambda n: (rc.get_dist, frame(n), "kendall")),
    ("silhouette", 20, lambda n: (rc.silhouette, *labelled(n))),
    ("medoids", 20, lambda n: (rc.medoids, frame(n), labelled(n)[0])),
    ("cluster_stats", 20, lambda n: (rc.cluster_stats, *labelled(n)[::-1])),
    ("clusGap", 15, lambda n: (rc.clusGap, frame(n), rc.kmeans, 4, 5)),
    ("hclust", 20, lambda n: (rc.hclust, rc.dist(frame(n)))),
    ("hclust, duplicated", 20, lambda n: (rc.hclust, rc.dist(frame(n, 2).round().clip(0, 1)))),
    ("agnes", 8, lambda n: (rc.agnes, frame(n))),
    ("diana", 8, lambda n: (rc.diana, frame(n))),
    ("hcut", 20, lambda n: (rc.hcut, frame(n), 5)),
    ("cutree", 40, lambda n: (rc.cutree, tree(n), 5)),
    ("cophenetic", 20, lambda n: (rc.cophenetic, tree(n))),
    ("prcomp", 500, lambda n: (rc.prcomp, frame(n))),
    ("rnorm", 5000, lambda n: (rc.rnorm, n)),
    ("runif", 5000, lambda n: (rc.runif, n)),
    ("sample_int", 5000, lambda n: (rc.sample_int, n)),
]
PRINTED = [
    ("kmeans", 100, lambda n: rc.kmeans(frame(n), 5)),
    ("pam", 15, lambda n: rc.pam(frame(n), 5).summary()),
    ("dist", 3, lambda n: rc.dist(frame(n))),
]
FIGURES = [
    ("fviz_cluster(x)", lambda n: rc.pam(frame(n), 5), rc.fviz_cluster),
    ("fviz_silhouette(x)", lambda n: rc.silhouette(*labelled(n)), rc.fviz_silhouette),
    ("fviz_dist(x)", lambda n: rc.dist(frame(n)), rc.fviz_dist),
    ("fviz_dend(x)", tree, rc.fviz_dend),
    ("fviz_eig(x)", lambda n: rc.prcomp(frame(n)), rc.fviz_eig),
]


def races(r: RSession) -> Iterator[tuple[str, Race]]:
    """Yield the size and the race of each call."""
    for size, factor in SIZES.items():
        for name, n, make in CALLS:
            yield size, against_r(r, f"{name} ({n:,})", None, *make(n * factor))
        for name, n, make in PRINTED:
            x = make(n * factor)
            theirs = r_seconds(r, "{sink(nullfile()); print(x); sink()}", x=x)
            yield size, Race(f"printing {name} ({n})", "R", theirs, seconds(x.__str__), None, True)
        for code, make, draw in FIGURES if size != "tenfold" else ():
            x = make(15 * factor)
            ours = seconds(lambda draw=draw, x=x: save(draw(x)))
            name = f"{draw.__name__}, saved (15)"
            yield size, Race(name, "R", saved_in_r(r, code, x=x), ours, None, True)


def estimators() -> Iterator[str]:
    """Time each estimator beside its function, and its `predict`."""
    yield header("Estimator", "`fit`", "The function", "`predict`")
    small, large = frame(3000), frame(300_000)
    for model, x, function in (
        (KMedoids(5), small, lambda: rc.pam(small, 5)),
        (CLARA(5), large, lambda: rc.clara(large, 5, samples=50, pamLike=True)),
        (
            KMeans(5, init=large[:5].to_numpy()),
            large,
            lambda: rc.large_kmeans(large, 5, init=large[:5]),
        ),
    ):
        calls = lambda m=model, x=x: m.fit(x), function, lambda m=model, x=x: m.predict(x)
        yield row(
            f"`{type(model).__name__}`, {len(x):,} rows", *(duration(seconds(c)) for c in calls)
        )


def main() -> None:
    """Write the page."""
    with (
        RSession(time_limit=300) as r,
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(None),
    ):
        found = pd.DataFrame(
            {"size": size, "ratio": race.ratio, **race._asdict()} for size, race in races(r)
        )
        beside = list(estimators())
    if not found["agrees"].all():
        raise SystemExit(f"Some answers differ:\n{found[~found['agrees']]}")
    found["cell"] = found["our_seconds"].map(duration) + found["ratio"].map(", {:.3g}x".format)
    worst_first = found[found["size"] != "tiny"].groupby("task")["ratio"].min().sort_values().index
    cells = found.pivot(index="task", columns="size", values="cell").loc[worst_first, list(SIZES)]
    lines = [header("Call (rows when tiny)", *map(str.title, SIZES))]
    lines += [row(*line) for line in cells.fillna("").itertuples()]
    page = "\n".join([INTRODUCTION, *lines, "\n## Estimators\n", *beside, ""])
    (DOCS / "speed-survey.md").write_text(page, encoding="utf-8")
    chart = (
        p9.ggplot(found, p9.aes("1000 * our_seconds", "ratio", color="size"))
        + p9.geom_hline(yintercept=1)
        + p9.geom_point()
        + [p9.scale_x_log10(), p9.scale_y_log10(), p9.theme_bw()]
        + p9.labs(x="Our time, ms", y="Times quicker than R", color="Input")
    )
    chart.save(DOCS / "figures" / "survey.png", dpi=100, verbose=False)


if __name__ == "__main__":
    main()
