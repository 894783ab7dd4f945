"""The data of the layers that `fviz_cluster` adds to the points."""

import numpy as np
import pandas as pd

from rcluster._algorithms.outlines import OUTLINES
from rcluster._inputs.arguments import listing
from rcluster._runtime.conditions import warn

_FEWEST_KEPT_IN_CLUSTER = 20


def outlines(points: pd.DataFrame, kind: str, level: float) -> pd.DataFrame:
    """Return the vertices around each cluster, leaving out those that can have none."""
    if not 0 < level < (np.inf if kind == "euclid" else 1):
        raise ValueError(f"'ellipse_level' must lie between 0 and 1, not {level}")
    coordinates = points[["x", "y"]].to_numpy()
    members = points.groupby("cluster", observed=True).indices
    found = {label: OUTLINES[kind](coordinates[rows], level) for label, rows in members.items()}
    drawn = {label: vertices for label, vertices in found.items() if vertices is not None}
    if len(drawn) < len(found):
        skipped = listing([str(label) for label in found if label not in drawn])
        warn(f"no ellipse for cluster {skipped}: too few points, or all on one line")
    vertices = pd.DataFrame(np.concatenate([np.empty((0, 2)), *drawn.values()]), columns=["x", "y"])
    labels = [label for label, corners in drawn.items() for _ in corners]
    return vertices.assign(cluster=pd.Categorical(labels, points["cluster"].cat.categories))


def centres(points: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of each cluster's points."""
    return points.groupby("cluster", observed=True, as_index=False)[["x", "y"]].mean()


def stars(points: pd.DataFrame) -> pd.DataFrame:
    """Return a segment from each cluster's mean to each of its points."""
    ends = points.rename(columns={"x": "xend", "y": "yend"})
    return centres(points).merge(ends[["cluster", "xend", "yend"]], on="cluster")


def thinned(points: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    """Draw `most` rows: a few from every cluster, then in proportion to what each has left."""
    if len(points) <= most:
        return points
    groups = list(points.groupby("cluster", observed=True).indices.values())
    sizes = np.array([len(rows) for rows in groups])
    counts = np.minimum(sizes, min(_FEWEST_KEPT_IN_CLUSTER, most // len(groups)))
    shares = (sizes - counts).cumsum() * (most - counts.sum()) // (sizes - counts).sum()
    counts += np.diff(shares, prepend=0)
    rng = np.random.default_rng(seed)
    kept = [
        rng.choice(rows, count, replace=False) for rows, count in zip(groups, counts, strict=True)
    ]
    warn(f"showing {most:,} of {len(points):,} points; outlines and centres rest on all of them")
    return points.iloc[np.sort(np.concatenate(kept))]
