"""Every public call against R or the best peer, on sizes and data that nothing was tuned to.

``python -m benchmarks.survey`` writes docs/speed-survey.md and its chart. Given words, it only
prints the calls whose names hold one of them.
"""

import multiprocessing
import os
import sys
import timeit
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import plotnine as p9
from llvmlite.binding import get_host_cpu_name

from benchmarks.survey_cases import CASES, Case
from benchmarks.timing import duration, header, row
from rcluster._runtime import cache
from rcluster.validate._session import RSession

DOCS = Path(__file__).parents[1] / "docs"
SIZES = {"Tiny": 1, "Usual": 10, "Tenfold": 100}
AS_ARRAY = "Usual, as an array"
PAGE = """\
# Survey of speed

`python -m benchmarks.survey` writes this page, by the method of [Speed](speed.md), which also says
why some calls are slower than their peers. The machine is {machine}.

![The ratio to the peer of every call, against our time](figures/survey.png)

Each cell holds our time, and how many times quicker that is than the peer. It is bold if we are
slower and take more than a millisecond. The slowest calls come first.

Inputs are frames of 6 columns, or what was made from them. A tiny one has the size given, a usual
one is 10 times as large, and a tenfold one 100 times. Figures are built and saved as PNG. Results
were compared with the peer's, except for printouts, figures, and calls that R makes otherwise.

The last column is the first call on the usual input, in a new process with an empty cache. It
leaves out the imports, and what was compiled to make the input.

{table}
"""


def measured(r: RSession, case: Case) -> Iterator[dict[str, Any]]:
    """Race one case at each size."""
    inputs = {size: case.make(case.tiny * factor) for size, factor in SIZES.items()}
    if isinstance(inputs["Usual"], pd.DataFrame):
        inputs[AS_ARRAY] = inputs["Usual"].to_numpy().copy()
    for size, x in inputs.items():
        race = case.run(x).race(r)
        cell = f"{duration(race.our_seconds)}, {race.ratio:,.{1 + (race.ratio < 1)}f}x"
        cell = f"**{cell}**" if race.ratio < 1 and race.our_seconds > 1e-3 else cell
        task = f"{case.name} | {case.tiny:,} | {race.peer}"
        yield race._asdict() | {"task": task, "size": size, "ratio": race.ratio, "cell": cell}


def first_call(name: str) -> float:
    """Time the case of this `name` once, in a process that has run nothing."""
    (case,) = (each for each in CASES if each.name == name)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        cache.files.folders = [Path(folder)]
        with redirect_stdout(None):
            return timeit.timeit(case.run(case.make(case.tiny * SIZES["Usual"])).ours, number=1)


def first_calls(cases: list[Case]) -> dict[str, float]:
    """Time each case with an empty cache."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["benchmarks.survey"])
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        names = [case.name for case in cases]
        return dict(zip(names, pool.map(first_call, names), strict=True))


def table(found: pd.DataFrame, cold: dict[str, float]) -> str:
    """Lay out the races, ranked by their worst ratio beyond the tiny input."""
    worst_first = found[found["size"] != "Tiny"].groupby("task")["ratio"].min().sort_values().index
    cells = found.pivot(index="task", columns="size", values="cell")
    cells = cells.fillna("").reindex(index=worst_first, columns=[*SIZES, AS_ARRAY], fill_value="")
    cells["Empty cache"] = [duration(cold[task.partition(" | ")[0]]) for task in cells.index]
    lines = (row(*line) for line in cells.itertuples())
    return "\n".join([header("Call", "Size", "Peer", *cells.columns), *lines])


def chart(found: pd.DataFrame) -> p9.ggplot:
    """Plot the ratios against our times."""
    return (
        p9.ggplot(found[found["size"] != AS_ARRAY])
        + p9.aes("1000 * our_seconds", "ratio", color=f"reorder(size, size.map({SIZES}))")
        + [p9.geom_hline(yintercept=1), p9.geom_vline(xintercept=1, linetype="dotted")]
        + [p9.geom_point(), p9.scale_x_log10(), p9.scale_y_log10(), p9.theme_bw()]
        + p9.labs(x="Our time, ms", y="Times quicker than the peer", color="Input")
    )


def write_page(found: pd.DataFrame, text: str) -> None:
    """Write the page around the table's `text`, and its chart."""
    machine = f"{os.cpu_count()} cores of the type that LLVM calls `{get_host_cpu_name()}`"
    (DOCS / "speed-survey.md").write_text(PAGE.format(machine=machine, table=text), "utf-8")
    chart(found).save(DOCS / "figures" / "survey.png", dpi=100, verbose=False)


def main(words: list[str]) -> None:
    """Write the page, or print a part of it."""
    cases = [case for case in CASES if not words or any(word in case.name for word in words)]
    with RSession(300) as r, warnings.catch_warnings(action="ignore"), redirect_stdout(None):
        r.evaluate("library(factoextra); NULL")
        found = pd.DataFrame(entry for case in cases for entry in measured(r, case))
    print(text := table(found, first_calls(cases)))
    if not found["agrees"].all():
        raise SystemExit(f"Some answers differ:\n{found.loc[~found['agrees'], ['task', 'size']]}")
    if not words:
        write_page(found, text)


if __name__ == "__main__":
    main(sys.argv[1:])
