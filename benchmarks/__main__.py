"""Run the races and print them as a Markdown table."""

import argparse
import os
import platform
from importlib.metadata import version

from benchmarks import kmeans, large_kmeans, medoids, plots, resources
from benchmarks.timing import HEADER
from rcluster.validate import RSession

GROUPS = {
    group.__name__: group
    for group in (
        medoids.pam,
        medoids.fasterpam,
        medoids.clara,
        medoids.silhouette,
        medoids.dist,
        medoids.nbclust,
        medoids.small,
        kmeans.kmeans,
        kmeans.daisy,
        kmeans.gap,
        plots.plots,
        large_kmeans.same_work,
        large_kmeans.other_shapes,
        large_kmeans.defaults,
        large_kmeans.shortcuts,
    )
}
TABLES = {table.__name__: table for table in (resources.startup, resources.memory)}
PACKAGES = ("numba", "numpy", "pandas", "scipy", "scikit-learn", "kmedoids")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "groups", nargs="*", metavar="group", help=f"any of: {', '.join(GROUPS | TABLES)}"
)
parser.add_argument("--seed", type=int, default=0, help="of the generated data")
arguments = parser.parse_args()
chosen = arguments.groups or [*GROUPS, *TABLES]

with RSession(time_limit=900) as r:
    about_r = r.evaluate("paste0('R ', getRversion(), ', cluster ', packageVersion('cluster'))")
    print(f"{os.cpu_count()} cores, {platform.machine()}; {about_r.data[0]}")
    print(", ".join(f"{package} {version(package)}" for package in PACKAGES), end="\n\n")
    print(HEADER)
    all_agree = True
    for name in (name for name in chosen if name not in TABLES):
        for race in GROUPS[name](r, arguments.seed):
            print(race, flush=True)
            all_agree &= race.agrees
for name in (name for name in chosen if name in TABLES):
    print("", *TABLES[name](), sep="\n", flush=True)
raise SystemExit(0 if all_agree else "Some answers differ.")
