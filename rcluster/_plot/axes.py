"""Discrete axes along which rows stand in a given order."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import scale_x_discrete, scale_y_discrete

from rcluster._plot.figure import plain


def named_positions(names: pd.Index) -> pd.Categorical:
    """Return one category for each row, in order; repeated names are numbered apart."""
    texts = names.to_flat_index().astype(str)
    if not texts.is_unique or texts.hasnans:
        texts = pd.Index([f"{place}: {text}" for place, text in enumerate(texts, 1)])
    return pd.Categorical.from_codes(np.arange(len(texts)), texts)


def position_scale(axis: str, names: pd.Index | None, every: int = 1) -> Any:
    """Return a scale that shows `every` so many of the rows' `names` as they are, or nothing."""
    scale = scale_x_discrete if axis == "x" else scale_y_discrete
    if names is None:
        return scale(breaks=[])
    breaks = True if every == 1 else list(named_positions(names)[::every])
    return scale(breaks=breaks, labels=[plain(name) for name in names[::every]])
