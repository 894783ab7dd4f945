"""Run the races and print them as a Markdown table."""

import argparse
import os
import platform
from importlib.metadata import version

from benchmarks import medoids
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
    )
}
PACKAGES = ("numba", "numpy", "pandas", "scipy", "scikit-learn", "kmedoids")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("groups", nargs="*", metavar="group", help=f"any of: {', '.join(GROUPS)}")
parser.add_argument("--seed", type=int, default=0, help="of the generated data")
arguments = parser.parse_args()

with RSession(time_limit=900) as r:
    about_r = r.evaluate("paste0('R ', getRversion(), ', cluster ', packageVersion('cluster'))")
    print(f"{os.cpu_count()} cores, {platform.machine()}; {about_r.data[0]}")
    print(", ".join(f"{package} {version(package)}" for package in PACKAGES), end="\n\n")
    print(HEADER)
    all_agree = True
    for name in arguments.groups or GROUPS:
        for race in GROUPS[name](r, arguments.seed):
            print(race, flush=True)
            all_agree &= race.agrees
raise SystemExit(0 if all_agree else "Some answers differ.")
