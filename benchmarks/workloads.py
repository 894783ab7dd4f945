"""The inputs of the races."""

import numpy as np
import pandas as pd

import rcluster as rc


def blobs(n: int, p: int, groups: int, seed: int) -> np.ndarray:
    """Overlapping Gaussian groups, like a standardised customer table."""
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 1.5, (groups, p))
    rows = centres[rng.integers(groups, size=n)]
    for start in range(0, n, 100_000):  # in pieces, so as not to raise the peak of memory
        piece = rows[start : start + 100_000]
        piece += rng.standard_normal(piece.shape)
    return rows


def tutorial_frame() -> pd.DataFrame:
    """The 500 points of the CLARA tutorial."""
    rc.set_seed(1234)
    near = np.column_stack([rc.rnorm(200, 0, 8), rc.rnorm(200, 0, 8)])
    far = np.column_stack([rc.rnorm(300, 50, 8), rc.rnorm(300, 50, 8)])
    names = [f"S{i}" for i in range(1, 501)]
    return pd.DataFrame(np.vstack([near, far]), columns=["x", "y"], index=names)
