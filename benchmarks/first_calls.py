"""The first call of each function in a new process: with no compiled code, and with it cached."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from benchmarks.timing import header, row

_PROGRAM = """
import io, time
import rcluster as rc
x = rc.data("USArrests")
labels, condensed = [1, 2] * 25, rc.as_dist(range(1, 1226))
def save(plot):
    plot.save(io.BytesIO(), "png", dpi=100, verbose=False)
started = time.perf_counter()
{call}
print(time.perf_counter() - started)
"""
CALLS = (
    *("rc.pam(x, 3)", "rc.pam(condensed, 3)", "rc.clara(x, 3)", "rc.kmeans(x, 3)"),
    *("rc.large_kmeans(x, 3)", "rc.eclust(x)", "rc.hclust(condensed)", "rc.agnes(x)"),
    *("rc.diana(x)", "rc.hcut(x)", "rc.scale(x)", "rc.prcomp(x)", "rc.dist(x)", "rc.daisy(x)"),
    *("rc.get_dist(x, 'pearson')", "rc.silhouette(labels, data=x)", "rc.medoids(x, labels)"),
    *("rc.cluster_stats(condensed, labels)", "rc.clusGap(x, rc.kmeans, 5)"),
    *("rc.get_clust_tendency(x, 10)", "rc.rnorm(10)", "rc.sample(10)"),
    *("save(rc.fviz_cluster(labels, x))", "save(rc.fviz_nbclust(x, rc.pam))"),
    *("save(rc.fviz_dist(condensed))", "save(rc.fviz_dend(rc.hclust(condensed)))"),
)


def first_calls() -> Iterator[str]:
    """Time each call on USArrests, after the import of rcluster."""
    yield header("Call", "First ever", "First in a later process")
    for call in CALLS:
        with tempfile.TemporaryDirectory() as cache:
            command = [sys.executable, "-c", _PROGRAM.format(call=call)]
            env = os.environ | {"NUMBA_CACHE_DIR": cache}
            cold, *warm = (float(subprocess.check_output(command, env=env)) for _ in range(3))
        yield row(f"`{call.replace('rc.', '')}`", f"{cold:.1f} s", f"{min(warm):.2f} s")
