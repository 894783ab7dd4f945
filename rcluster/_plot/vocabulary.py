"""Having the layers and scales of a figure read R's numbers and names, as scripts write them."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from matplotlib.markers import MarkerStyle
from plotnine import geom_jitter, geom_point, ggplot
from plotnine.mapping._atomic import linetype as one_linetype
from plotnine.scales.scale_manual import _scale_manual

from rcluster._plot.colours import in_r_words, teach_r_names
from rcluster._plot.figure import line_type
from rcluster._plot.points import geom_r_point

teach_r_names()


def _colour(value: Any) -> Any:
    return in_r_words(value) or value


def _dashes(value: Any) -> Any:
    if isinstance(value, Real | str) and value != "":
        with suppress(ValueError):  # one of matplotlib's
            return line_type(value)  # type: ignore[arg-type]
    return value


_READERS = {"color": _colour, "fill": _colour, "outlier_color": _colour, "linetype": _dashes}


def read_as_r(plot: ggplot) -> None:
    """Turn R's words in `plot` into plotnine's, in place. Doing it again changes nothing."""
    has_shape_numbers = False
    for scale in plot.scales:
        aesthetic = scale.aesthetics[0]
        if isinstance(scale, _scale_manual) and aesthetic in _READERS:
            scale.palette = partial(_read_palette, scale.palette, _READERS[aesthetic])  # type: ignore[method-assign]
        has_shape_numbers |= aesthetic == "shape" and isinstance(scale, _scale_manual)
    for layer in plot.layers:
        fixed = layer.geom.aes_params
        for name in fixed.keys() & _READERS.keys():
            value = fixed[name]
            is_each = isinstance(value, list | np.ndarray)
            fixed[name] = [*map(_READERS[name], value)] if is_each else _READERS[name](value)
        if isinstance(fixed.get("linetype"), tuple):  # or a line across facets takes it apart
            fixed["linetype"] = one_linetype(fixed["linetype"])
        if (
            isinstance(shape := fixed.get("shape"), str)
            and shape.isalnum()
            and shape not in MarkerStyle.markers
        ):
            fixed["shape"] = f"$\\mathrm{{{shape}}}$"
        is_numbered = isinstance(shape, Real) or (has_shape_numbers and shape is None)
        if is_numbered and type(layer.geom) in (geom_point, geom_jitter):
            layer.geom.__class__ = geom_r_point


def _read_palette(palette: Callable[[int], Any], read: Callable[[Any], Any], count: int) -> Any:
    values = palette(count)
    return (
        {key: read(value) for key, value in values.items()}
        if isinstance(values, dict)
        else [*map(read, values)]
    )
