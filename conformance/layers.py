"""The data of each layer of a plot, from plotnine and from ``ggplot_build``."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb

from rcluster._plot.colours import r_colour
from rcluster._r_objects.values import numbers
from rcluster._rbase.stream import stream
from rcluster.validate._comparison import r_call

TOLERANCE = {"rtol": 1e-9, "atol": 1e-9}
POSITIONS = ("x", "y", "xend", "yend", "xmin", "xmax", "ymin", "ymax", "xintercept", "yintercept")

_BUILD = """
suppressMessages(library(factoextra))
pdf(NULL)
assign(".Random.seed", seed, globalenv())
printed <- capture.output(plot <- eval(call, data, globalenv()))
seed <- get(".Random.seed", globalenv())
built <- ggplot2::ggplot_build(plot)
dev.off()
plain <- function(d) lapply(d, function(v) if (is.factor(v)) as.character(v) else unclass(v))
panel <- built$layout$panel_params[[1]]
list(
    layers = lapply(built$data, plain), data = plain(plot$data), seed = seed, printed = printed,
    titles = lapply(ggplot2::get_labs(plot)[c("title", "x", "y")], as.character),
    ranges = c(panel$x.range, panel$y.range)
)
"""


class Built(NamedTuple):
    layers: list
    data: pd.DataFrame
    titles: list
    ranges: np.ndarray
    printed: list = ()


def build(plot):
    """Build a plotnine plot without drawing it. plotnine has no public way to do this."""
    built = deepcopy(plot)
    built._build()
    panel = built.layout.panel_params[0]
    titles = [built.labels.get(name, "") for name in ("title", "x", "y")]
    layers = [layer.data.rename(columns={"color": "colour"}) for layer in built.layers]
    return Built(layers, plot.data, titles, np.r_[panel.x.range, panel.y.range])


def build_both(r, function, **arguments):
    """Make one call in both languages, from one random state, which must also end the same."""
    seed = numbers(stream.to_r(), "integer")
    call, data = r_call(function, (), arguments)
    ours = build(function(**arguments))
    theirs = r.evaluate(_BUILD, seed=seed, call=call, data=data)
    np.testing.assert_array_equal(stream.to_r(), np.nan_to_num(theirs["seed"].data, nan=-(2**31)))

    def frame(columns):
        pairs = zip(columns.names, columns.data, strict=True)
        return pd.DataFrame({name: c.data for name, c in pairs if c.kind not in ("list", "NULL")})

    titles = ["".join(title.data) for title in theirs["titles"].data]
    layers = [frame(layer) for layer in theirs["layers"].data]
    return ours, Built(
        layers, frame(theirs["data"]), titles, theirs["ranges"].data, theirs["printed"].data
    )


def assert_same_colours(ours, theirs):
    """Compare to within 1 of 255, which is how far two builds of R differ in their hues."""

    def levels(colours):
        codes, distinct = pd.factorize(np.asarray(colours, object))
        return np.array([to_rgb(r_colour(colour)) for colour in distinct])[codes]

    np.testing.assert_allclose(levels(ours), levels(theirs), rtol=0, atol=1.001 / 255)


def assert_same_layer(ours, theirs, *, exact=(), colours=("colour",)):
    """Compare positions, the columns in `exact` and those in `colours`, row by row."""
    assert len(ours) == len(theirs)
    shared = [name for name in POSITIONS if name in ours and name in theirs]
    assert shared
    np.testing.assert_allclose(ours[shared].astype(float), theirs[shared], **TOLERANCE)
    for name in exact:
        assert ours[name].tolist() == theirs[name].tolist(), name
    for name in colours:
        assert_same_colours(ours[name], theirs[name])
