"""Min-heaps of keys that carry items."""

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel, step


@kernel
def heapsort_decreasing(keys: Floats, items: Ints) -> None:
    """Sort with a min-heap. The order in which it leaves tied keys decides R's sample."""
    for root in range(keys.size // 2 - 1, -1, -1):
        sift_down(keys, items, root, keys.size)
    for last in range(keys.size - 1, 0, -1):
        keys[0], keys[last] = keys[last], keys[0]
        items[0], items[last] = items[last], items[0]
        sift_down(keys, items, 0, last)


@step
def sift_down(keys: Floats, items: Ints, parent: int, size: int) -> None:
    """Restore a min-heap of `size` keys below `parent`, moving `items` with them."""
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size and keys[child + 1] < keys[child]:
            child += 1
        if not keys[parent] > keys[child]:
            return
        keys[parent], keys[child] = keys[child], keys[parent]
        items[parent], items[child] = items[child], items[parent]
        parent = child
