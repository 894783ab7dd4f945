"""PAM on a table of numbers, categories and yes-or-no answers, through Gower's coefficient.

The customers are simulated. It is the port of mixed_data.R.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Three kinds of customer. A column's dtype tells daisy how to compare it.

rc.set_seed(1)
kind = np.repeat([0, 1, 2], 80)


def mostly(usual: list) -> np.ndarray:
    """Give each customer the value that is usual for their kind, nine times in ten."""
    return np.array(usual)[np.where(rc.runif(240) < 0.9, kind, rc.sample_int(3, 240, True) - 1)]


plans = ["basic", "plus", "premium"]
customers = pd.DataFrame(
    {
        "age": rc.rnorm(240, np.array([25, 42, 63])[kind], 6).round(),
        "spend": np.ceil(np.exp(rc.rnorm(240, np.array([3, 5, 4])[kind], 0.4))),
        "channel": pd.Categorical(mostly(["app", "web", "shop"])),
        "plan": pd.Categorical(mostly(["basic", "premium", "plus"]), plans, ordered=True),
        "complained": rc.runif(240) < 0.05,
    }
)
customers.loc[::17, "age"] = np.nan

# %% Spending is skewed, so compare its logarithm. Having complained makes two customers alike,
# but never having done so does not: that is an asymmetric variable. A missing age is skipped.

d = rc.daisy(customers, type={"logratio": "spend", "asymm": "complained"})
print(d.summary(), end="\n\n")

# %% Choose k by the silhouette, and cluster the dissimilarities.

widths = pd.Series({k: rc.pam(d, k).silinfo.avg_width for k in range(2, 9)})
k = widths.idxmax()
fit = rc.pam(d, k)

# %% Each medoid is a real customer, who can stand for the cluster.

print(customers.iloc[fit.medoid_indices], end="\n\n")
counts = pd.crosstab(kind, fit.clustering, rownames=["kind"])
print(counts, end="\n\n")
rc.fviz_silhouette(fit).save(OUTPUT / "mixed_silhouette.png", verbose=False)
