"""Where a dendrogram's branches, groups and rectangles lie."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.trees.layout import child_nodes, node_places, spans
from rcluster._inputs.names import matched
from rcluster._results.trees import Tree
from rcluster._runtime.arrays import Floats, Ints

_ARC_STEP = np.pi / 180


class Geometry(NamedTuple):
    """A tree in the plane. Groups count from 1, left to right; 0 is the trunk above them."""

    segments: pd.DataFrame  # x, y, xend, yend, group, and the node that each leads to
    leaf_groups: Ints  # from left to right


def geometry(tree: Tree, k: int | None = None) -> Geometry:
    """Lay out `tree`; its k - 1 highest nodes are removed to leave the groups."""
    n, merge = tree.order.size, tree.merge
    children = child_nodes(merge)
    first, middle, stop = spans(merge, tree.order - 1).T
    places = tree.order.argsort()
    xs, ys = node_places(merge, (places + 1).astype(float)), tree._node_heights()
    firsts, stops = np.r_[places, first], np.r_[places + 1, stop]
    walk = np.lexsort((-stops, firsts))  # a parent, then its left part, then its right

    leaf_groups = np.zeros(n, np.int64)
    if k is not None:
        lowest_above = ys[n:].copy()  # so that a node is never removed before its parent
        for row in range(n - 2, -1, -1):
            below = children[row][children[row] >= n] - n
            lowest_above[below] = np.minimum(lowest_above[below], lowest_above[row])
        removed = np.lexsort((-stop, first, -lowest_above))[: k - 1]
        leaf_groups[np.append(middle[removed], 0)] = 1
        leaf_groups = leaf_groups.cumsum()
    groups = np.where(leaf_groups[firsts] == leaf_groups[stops - 1], leaf_groups[firsts], 0)

    parents = np.empty(2 * n - 1, np.int64)
    parents[children] = np.arange(n, 2 * n - 1)[:, None]
    node, parent = walk[1:], parents[walk[1:]]
    across_then_down = {
        "x": (xs[parent], xs[node]),
        "y": (ys[parent], ys[parent]),
        "xend": (xs[node], xs[node]),
        "yend": (ys[parent], ys[node]),
        "group": (groups[node], groups[node]),
        "node": (node, node),
    }
    columns = {name: np.column_stack(pair).ravel() for name, pair in across_then_down.items()}
    return Geometry(pd.DataFrame(columns), leaf_groups)


def rectangles(leaf_groups: Ints, heights: Floats, bottom: float) -> pd.DataFrame:
    """Return a box around each group, whose top lies between the cut's two heights."""
    k, falling = int(leaf_groups[-1]), np.sort(heights)[::-1]
    levels = np.r_[1.1 * falling[0], falling, 0]
    top = (levels[k - 1] + levels[k]) / 2 - _margin(heights)
    edges = leaf_groups.searchsorted(np.arange(1, k + 2))
    return pd.DataFrame(
        {"xmin": edges[:-1] + 0.66, "xmax": edges[1:] + 0.33, "ymin": bottom, "ymax": top}
    )


def count_below(heights: Floats, h: float) -> int | None:
    """Return R's number of groups: at the highest level under `h`, one lying under each join."""
    levels = np.unique(heights) - _margin(heights)
    if not levels[0] < h:
        return None
    place = levels.searchsorted(h) - 1
    above = np.count_nonzero(heights > levels[place]) if place else heights.size
    return max(2, 1 + int(above))


def _margin(heights: Floats) -> float:
    gaps = np.diff(np.unique(heights))
    return gaps.min() / 2 if gaps.size else 0


def on_a_circle(x: Floats, y: Floats, n: int, top: float) -> tuple[Floats, Floats, Floats]:
    """Bend the leaves around the root, clockwise from the top; also return the angles."""
    angles, radii = 2 * np.pi * (x - 0.5) / n, 1 - y / (top or 1)
    return radii * np.sin(angles), radii * np.cos(angles), angles


def bent(segments: pd.DataFrame, n: int, top: float) -> pd.DataFrame:
    """Return `segments` on a circle, those that run across being cut into short chords."""
    sweeps = (segments["xend"] - segments["x"]).abs().to_numpy() * 2 * np.pi / n
    counts = np.maximum(1, np.ceil(sweeps / _ARC_STEP)).astype(int)
    pieces = segments.loc[segments.index.repeat(counts)]
    numbers = pieces.groupby(level=0).cumcount().to_numpy()
    x = pieces["x"].to_numpy()
    width = (pieces["xend"] - pieces["x"]).to_numpy() / counts.repeat(counts)
    start = on_a_circle(x + numbers * width, pieces["y"].to_numpy(), n, top)
    end = on_a_circle(x + (numbers + 1) * width, pieces["yend"].to_numpy(), n, top)
    return pieces.assign(x=start[0], y=start[1], xend=end[0], yend=end[1]).reset_index(drop=True)


def leaf_names(tree: Tree, labels: Any = None) -> pd.Index:
    """Return the names from left to right; `labels` are in the order of the input's rows."""
    if labels is None or labels is True:
        return tree._rows.or_numbers[tree.order - 1].to_flat_index().astype(str)
    names = pd.Index(
        np.asarray(matched(labels, tree._rows, "'labels' and the objects"), object).ravel()
    )
    if len(names) != tree.order.size:
        raise ValueError(f"there are {len(names)} 'labels' for {tree.order.size} objects")
    return names[tree.order - 1].map(str)


def pretty(low: float, high: float, count: int = 5) -> Floats:
    """Return R's round ticks, about `count` steps that cover a range."""
    cell = (high - low) / count or abs(high) or 1
    unit = 10.0 ** np.floor(np.log10(cell))
    step = unit * (1, 2, 5, 10)[np.searchsorted([1.4, 2.8, 7], cell / unit)]
    return step * np.arange(np.floor(low / step + 1e-7), np.ceil(high / step - 1e-7) + 1)
