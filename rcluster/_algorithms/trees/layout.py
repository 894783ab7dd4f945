"""The forms of a tree: joins, R's `merge` and `order`, and the banner. Nothing here recurses.

In `merge`, -i is object i and t is the cluster made in row t, both counting from 1.
"""

import numpy as np

from rcluster._runtime.arrays import Floats, Ints


def merge_table(names: Ints, objects_first: bool = True) -> Ints:
    """Write joins as rows of `merge`, the smaller name first.

    With `objects_first`, as in hclust, an object comes before a cluster, and of two clusters the
    earlier comes first.
    """
    current = list(range(-1, -len(names) - 2, -1))
    rows = []
    for number, (a, b) in enumerate(names.tolist(), 1):
        pair = [current[a], current[b]]
        rows.append(sorted(pair) if objects_first and max(pair) > 0 else pair)
        current[a] = number
    return np.array(rows, np.int64).reshape(-1, 2)


def child_nodes(merge: Ints) -> Ints:
    """Return `merge` with its nodes numbered as in SciPy: from 0, the objects and then the rows."""
    return np.where(merge < 0, -merge - 1, merge + len(merge))


def leaf_order(merge: Ints) -> Ints:
    """Return the objects from left to right, counting from 0."""
    rows, order, waiting = merge.tolist(), [], [len(merge) or -1]
    while waiting:
        node = waiting.pop()
        if node < 0:
            order.append(-node - 1)
        else:
            waiting += reversed(rows[node - 1])
    return np.array(order, np.int64)


def spans(merge: Ints, order: Ints) -> Ints:
    """Return the places in `order` where each row starts, its right part starts, and it ends."""
    places = order.argsort().tolist()
    found: list[tuple[int, int, int]] = []

    def span(node: int) -> tuple[int, int]:
        return (places[-node - 1], places[-node - 1] + 1) if node < 0 else found[node - 1][::2]

    for left, right in merge.tolist():
        found.append((span(left)[0], *span(right)))
    return np.array(found, np.int64).reshape(-1, 3)


def banner_steps(merge: Ints, order: Ints) -> Ints:
    """Return the row of `merge`, from 0, that unites each leaf in `order` with the next."""
    return spans(merge, order)[:, 1].argsort()


def merge_of_banner(order: Ints, heights: Floats | Ints) -> Ints:
    """Close the gaps of a banner from the lowest up, the rightmost first on ties."""
    nodes = (-order - 1).tolist()  # of the block that begins or ends at each place
    other_ends, rows = list(range(order.size)), []
    for number, gap in enumerate(np.lexsort((-np.arange(heights.size), heights)).tolist(), 1):
        first, last = other_ends[gap], other_ends[gap + 1]
        rows.append((nodes[gap], nodes[gap + 1]))
        nodes[first] = nodes[last] = number
        other_ends[first], other_ends[last] = last, first
    return np.array(rows, np.int64)


def banner_coefficient(heights: Floats) -> float:
    """Return how early the objects join, on average, as a share of the tree's height."""
    first_joins = np.minimum(np.append(heights, np.inf), np.insert(heights, 0, np.inf))
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(np.cumsum(1 - first_joins / heights.max())[-1] / first_joins.size)


def node_places(merge: Ints, leaf_places: Floats) -> Floats:
    """Return the place of each node, numbered as in `child_nodes`: midway between its children."""
    places = leaf_places.tolist()
    for left, right in child_nodes(merge).tolist():
        places.append((places[left] + places[right]) / 2)
    return np.array(places)


def tree_over(objects: Ints, ranks: Floats | Ints, heights: Floats) -> tuple[Ints, Floats]:
    """Return the `merge` and heights of the tree over `objects`, which stand in that order.

    The gaps between them have `heights`, and close in the order of their `ranks`.
    """
    merge = merge_of_banner(objects.argsort().argsort(), ranks).reshape(-1, 2)
    return merge, heights[np.lexsort((-np.arange(ranks.size), ranks))]
