"""A real job: segment a Parquet file of customers, save the model, and label new ones elsewhere.

The customers are simulated. Set the environment variable ROWS to use fewer than two million.
It needs the extra ``parquet``.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)
scratch = tempfile.TemporaryDirectory()
FOLDER, ROWS = Path(scratch.name), int(os.environ.get("ROWS", "2000000"))
HABITS = pd.DataFrame(
    {
        "visits": [10, 33, 17, 12, 24],
        "basket": [50, 45, 150, 90, 100],
        "months": [23, 60, 40, 90, 30],
        "returns": [11, 3, 7, 4, 11],
    }
)


def customers(n: int, seed: int) -> pd.DataFrame:
    """Draw `n` customers of five kinds. Each stands for as many as its `survey_weight` says."""
    rng = np.random.default_rng(seed)
    table = HABITS.iloc[rng.integers(5, size=n)].reset_index(drop=True)
    table += rng.normal(size=table.shape) * [2, 9, 5, 0.7]
    return table.assign(id=np.arange(n).astype(str), survey_weight=rng.integers(1, 4, n))


history = FOLDER / "history.parquet"
customers(ROWS, seed=0).to_parquet(history, row_group_size=250_000)
options = {"columns": list(HABITS), "weights": "survey_weight", "scale": "standard", "seed": 0}

# %% Choose k. Each of 2,000 rows is measured against all the others, so its width is exact, and
# the bars show how far their mean may be from that of all the rows.

count = rc.nbclust(history, rc.large_kmeans, k_max=8, sample_size=2000, **options)
print(count, end="\n\n")
count.plot().save(OUTPUT / "segments_k.png", verbose=False)

# %% Fit, and see what the segments are like, in the columns' own units.

fit = rc.large_kmeans(history, count.k, **options)
print(fit.summary(), end="\n\n")
typical = fit.nearest_rows(history)
print(pd.read_parquet(history).iloc[typical["row"]].set_axis(typical.index).round(2), end="\n\n")

# %% Without its rows the model is a kilobyte or two, and every later release will open it.

rc.saveRDS(fit, model := FOLDER / "segments.rds", rows=False)

# %% Another process labels this week's customers. The distance shows one who fits no segment.

week = customers(1000, seed=1)
week.loc[7, "basket"] = 900
week.to_parquet(FOLDER / "week.parquet")
SERVICE = """
import pandas as pd, rcluster as rc

fit, week = rc.readRDS("segments.rds"), pd.read_parquet("week.parquet")
segment, distance = fit.nearest(week)
week.assign(segment=segment, distance=distance).to_parquet("labelled.parquet")
"""
subprocess.run([sys.executable, "-c", SERVICE], cwd=FOLDER, check=True)
labelled = pd.read_parquet(FOLDER / "labelled.parquet")
print(labelled.nlargest(3, "distance").round(2))
