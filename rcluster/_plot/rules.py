"""Lines across a panel with R's dashes.

plotnine would take a dash pattern that is given to these geoms for one value in each facet.
"""

from typing import Any

import pandas as pd
from plotnine import geom_hline, geom_vline

from rcluster._plot.figure import line_type


class _Dashed:
    def draw_panel(self, data: pd.DataFrame, *args: Any) -> None:
        dashes = pd.Series([line_type("dashed")] * len(data), data.index)
        super().draw_panel(data.assign(linetype=dashes), *args)  # type: ignore[misc]


class geom_dashed_hline(_Dashed, geom_hline):
    """A horizontal line."""


class geom_dashed_vline(_Dashed, geom_vline):
    """A vertical line."""
