"""The first results of a new process: with no compiled code, and with all of it cached."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.timing import header, row

UNIT = "import numba, pandas"
_START = "import numpy as np, pandas as pd, rcluster as rc\n"
PROGRAMS = {
    "The tutorial's `clara`": """
rc.set_seed(1234)
near = np.column_stack([rc.rnorm(200, 0, 8), rc.rnorm(200, 0, 8)])
far = np.column_stack([rc.rnorm(300, 50, 8), rc.rnorm(300, 50, 8)])
df = pd.DataFrame(np.vstack([near, far]), [f"S{i}" for i in range(1, 501)], ["x", "y"])
print(rc.clara(df, 2, samples=50, pamLike=True))
""",
    "A dozen calls of different functions on USArrests": """
x = rc.scale(rc.data("USArrests"))
d = rc.dist(x)
fit, tree = rc.kmeans(x, 4, nstart=25), rc.hclust(d, "ward.D2")
print(fit, rc.pam(x, 4), rc.clara(x, 4), rc.agnes(x), rc.diana(x), rc.cutree(tree, 4))
print(rc.silhouette(fit.cluster, d).summary(), rc.daisy(rc.data("flower")), rc.prcomp(x))
""",
    "`kmeans` of iris, 25 starts": "rc.kmeans(rc.data('iris').iloc[:, :4], 3, nstart=25)",
    "`nbclust` by `pam` on USArrests": "rc.nbclust(rc.data('USArrests'), rc.pam)",
    "`large_kmeans` of iris": "rc.large_kmeans(rc.data('iris').iloc[:, :4], 3)",
    "`pam` of xclara (3,000 rows)": "rc.pam(rc.data('xclara'), 3)",
    "A loop of 1,000 `pam` of USArrests": """
x = rc.data("USArrests")
for _ in range(1000):
    rc.pam(x, 3)
""",
}


def _seconds(cache: str, *arguments: str) -> float:
    started, env = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.check_output([sys.executable, *arguments], env=env)
    return time.perf_counter() - started


def _with_empty_cache(program: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return _seconds(empty, "-c", program)


def first_calls() -> Iterator[str]:
    """Time whole processes, also in units of one that only imports numba and pandas."""
    with tempfile.TemporaryDirectory() as full:
        filling = _seconds(full, "-m", "rcluster.precompile")
        unit = min(_with_empty_cache(UNIT) for _ in range(5))
        yield header("Process", "Empty cache", "Units", "Full cache", "Units")
        for name, program in PROGRAMS.items():
            cold = min(_with_empty_cache(_START + program) for _ in range(3))
            warm = min(_seconds(full, "-c", _START + program) for _ in range(3))
            yield row(
                name, *(text for s in (cold, warm) for text in (f"{s:.1f} s", f"{s / unit:.1f}"))
            )
    yield f"\nOne unit is {unit:.2f} s. Filling the cache took {filling:.0f} s."
