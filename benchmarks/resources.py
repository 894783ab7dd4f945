"""Peak memory, measured in a fresh process."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator

_PEAK = """
import re, time
import rcluster as rc
from benchmarks.workloads import blobs
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
def save(plot):
    from benchmarks.plots import save
    save(plot)
def run(x):
    return {call}
run(blobs(3000, 10, 10, 0))
x = blobs({n}, 10, 10, 0)
before, started = peak(), time.perf_counter()
result = run(x)
print(peak(), (peak() - before) / x.nbytes, time.perf_counter() - started)
"""
# The call, its rows, and the limit: bytes for the whole process, or a multiple of the input.
MEMORY_CHECKS = [
    ("rc.pam(x, 10)", 100_000, 1e9),
    ("rc.clara(x, 10)", 10_000_000, 1.5),
    ("rc.clara(x, 10, stand=True)", 10_000_000, 1.5),
    ("rc.fviz_nbclust(x, rc.clara)", 60_000, 1e9),
    ("save(rc.fviz_cluster(rc.clara(x, 5), geom='point'))", 1_000_000, 1e9),
    ("save(rc.silhouette(rc.clara(x, 5), full=True).plot())", 60_000, 1e9),
]


def memory() -> Iterator[str]:
    """Measure the peak resident memory of the largest jobs, on rows of 10 columns (Linux)."""
    yield "| Call | Rows | Time | Peak memory | Target |\n|---|--:|--:|--:|--:|"
    for call, n, limit in MEMORY_CHECKS:
        output = subprocess.check_output([sys.executable, "-c", _PEAK.format(call=call, n=n)])
        peak, added, seconds = map(float, output.split())
        if limit > 1000:
            figures = f"{peak / 1e6:.0f} MB in all | {_limit(peak, limit, f'{limit / 1e9:g} GB')}"
        else:
            figures = f"adds {added:.2f} times the input | {_limit(added, limit, f'{limit}')}"
        yield f"| `{call}` | {n:,} | {seconds:.1f} s | {figures} |"


def _limit(figure: float, limit: float, text: str) -> str:
    return f"at most {text}" + " (missed)" * (figure > limit)


def _process_seconds(program: str, **environment: str) -> float:
    started = time.perf_counter()
    subprocess.check_output([sys.executable, "-c", program], env=os.environ | environment)
    return time.perf_counter() - started
