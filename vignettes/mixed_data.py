"""PAM on a table of numbers, categories and yes-or-no answers, through Gower's coefficient.

The customers are simulated. The comment above each statement is the R that it replaces.
"""

from pathlib import Path

import numpy as np
import pandas as pd

import rcluster as rc

OUTPUT = Path(__file__).with_name("output")
OUTPUT.mkdir(exist_ok=True)

# %% Three kinds of customer. A column's dtype tells daisy how to compare it.

rng = np.random.default_rng(1)
kind = np.repeat([0, 1, 2], 80)


def mostly(usual: list) -> np.ndarray:
    """Give each customer the value that is usual for their kind, nine times in ten."""
    return np.array(usual)[np.where(rng.random(kind.size) < 0.9, kind, rng.integers(3, size=240))]


plans = ["basic", "plus", "premium"]
customers = pd.DataFrame(
    {
        "age": rng.normal(np.array([25, 42, 63])[kind], 6).round(),
        "spend": rng.lognormal(np.array([3, 5, 4])[kind], 0.4).round(2),
        "channel": mostly(["app", "web", "shop"]),  # text is nominal
        "plan": pd.Categorical(mostly(["basic", "premium", "plus"]), plans, ordered=True),
        "complained": rng.random(kind.size) < 0.05,
    }
)
customers.loc[::17, "age"] = np.nan

# %% Spending is skewed, so compare its logarithm. Having complained makes two customers alike,
# but never having done so does not: that is an asymmetric variable. A missing age is skipped.

# d <- daisy(customers, type = list(logratio = "spend", asymm = "complained"))
d = rc.daisy(customers, type={"logratio": "spend", "asymm": "complained"})
# summary(d)
print(d.summary(), end="\n\n")

# %% Choose k by the silhouette, and cluster the dissimilarities.

# which.max(c(0, sapply(2:8, function(k) pam(d, k)$silinfo$avg.width)))
k = rc.nbclust(d, rc.pam, k_max=8).k
# fit <- pam(d, k)
fit = rc.pam(d, k)

# %% Each medoid is a real customer, who can stand for the cluster.

# customers[fit$id.med, ]
print(customers.iloc[fit.medoid_indices], end="\n\n")
# table(kind, fit$clustering)
counts = pd.crosstab(kind, fit.clustering, rownames=["kind"])
print(counts, end="\n\n")
# fviz_silhouette(fit)
rc.fviz_silhouette(fit).save(OUTPUT / "mixed_silhouette.png", verbose=False)
