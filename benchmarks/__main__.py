"""Run the races and print them as a Markdown table."""

import argparse
import os
import platform
from importlib.metadata import version

from threadpoolctl import threadpool_info

from benchmarks import (
    around_a_fit,
    kmeans,
    large_kmeans,
    medoids,
    methods,
    plots,
    resources,
    sources,
    trees,
)
from benchmarks.first_calls import first_calls
from benchmarks.timing import HEADER
from rcluster.validate._session import RSession

RACES = (
    *(medoids.pam, medoids.fasterpam, medoids.clara, medoids.silhouette, medoids.dist),
    *(medoids.nbclust, medoids.small, kmeans.kmeans, kmeans.daisy, kmeans.gap, plots.plots),
    *(
        large_kmeans.same_work,
        large_kmeans.other_shapes,
        large_kmeans.fresh_shapes,
        large_kmeans.defaults,
    ),
    *(large_kmeans.shortcuts, trees.trees),
    *(methods.votes, methods.fuzzy, methods.density, methods.mixtures),
    *(around_a_fit.using_a_fit, around_a_fit.sparse, around_a_fit.parquet),
)
TABLES = (
    *(first_calls, resources.memory, around_a_fit.around_memory),
    *(sources.growth, sources.files, sources.capped, sources.dask),
)
PACKAGES = ("numba", "numpy", "pandas", "scipy", "scikit-learn", "kmedoids")


def main() -> None:
    """Run the groups that the command line names, or all of them."""
    groups = {group.__name__: group for group in (*RACES, *TABLES)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="group", help=f"any of: {', '.join(groups)}")
    parser.add_argument("--seed", type=int, default=0, help="of the generated data")
    arguments = parser.parse_args()
    chosen, all_agree = [groups[name] for name in arguments.groups or groups], True

    with RSession(time_limit=900) as r:
        about = r.evaluate("paste0('R ', getRversion(), ', cluster ', packageVersion('cluster'))")
        print(f"{os.cpu_count()} cores, {platform.machine()}; {about.data[0]}")
        print(", ".join(f"{package} {version(package)}" for package in PACKAGES))
        print("BLAS:", *(pool.get("architecture") for pool in threadpool_info()), end="\n\n")
        print(HEADER)
        for group in filter(RACES.__contains__, chosen):
            for race in group(r, arguments.seed):
                print(race, flush=True)
                all_agree &= race.agrees
    for table in filter(TABLES.__contains__, chosen):
        print()
        for line in table():
            print(line, flush=True)
    if not all_agree:
        raise SystemExit("Some answers differ.")


if __name__ == "__main__":
    main()
