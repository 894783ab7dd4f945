"""Discrete axes along which rows stand in a given order."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import scale_x_discrete, scale_y_discrete
from plotnine.scales.scale_xy import scale_position_discrete

from rcluster._plot.figure import plain


class _CategoryPositions(scale_position_discrete):
    """Places each category once, where plotnine would look up every row."""

    def map(self, x: Any, limits: Any = None) -> Any:
        kind: Any = getattr(x, "dtype", None)
        if not isinstance(kind, pd.CategoricalDtype):
            return x if pd.api.types.is_numeric_dtype(kind) else super().map(x, limits)  # type: ignore[no-untyped-call]
        shown = pd.Index(self.final_limits if limits is None else limits)
        places = np.append(shown.get_indexer(kind.categories) + 1, 0)[pd.Categorical(x).codes]
        return places if places.all() else np.where(places, places, np.nan)


class _XPositions(_CategoryPositions, scale_x_discrete):
    pass


class _YPositions(_CategoryPositions, scale_y_discrete):
    pass


def named_positions(names: pd.Index) -> pd.Categorical:
    """Return one category for each row, in order; repeated names are numbered apart."""
    texts = names.to_flat_index().astype(str)
    if not texts.is_unique or texts.hasnans:
        texts = pd.Index([f"{place}: {text}" for place, text in enumerate(texts, 1)])
    return pd.Categorical.from_codes(np.arange(len(texts)), texts)


def position_scale(axis: str, names: pd.Index | None, every: int = 1) -> Any:
    """Return a scale that shows `every` so many of the rows' `names` as they are, or nothing."""
    scale = _XPositions if axis == "x" else _YPositions
    if names is None:
        return scale(breaks=[])
    breaks = True if every == 1 else list(named_positions(names)[::every])
    return scale(breaks=breaks, labels=[plain(name) for name in names[::every]])
