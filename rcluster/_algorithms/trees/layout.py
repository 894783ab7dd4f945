"""From the steps of an agglomeration to R's `merge` and `order`. Nothing here recurses."""

import numpy as np

from rcluster._runtime.arrays import Ints


def merge_table(names: Ints) -> Ints:
    """Write each step as R does: -i for object i and t for the cluster of step t, from 1.

    Objects come before clusters, and of two clusters the earlier comes first.
    """
    current = list(range(-1, -len(names) - 2, -1))
    rows = []
    for number, (a, b) in enumerate(names.tolist(), 1):
        left, right = current[a], current[b]
        rows.append((left, right) if left < 0 and right < 0 else sorted((left, right)))
        current[a] = number
    return np.array(rows, np.int64).reshape(-1, 2)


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
