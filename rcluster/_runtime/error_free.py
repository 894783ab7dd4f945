"""Sums and products with what their rounding lost (Knuth 1969; Dekker 1971).

They take numbers, packs or whole arrays, and give the same bits on every processor.
"""

from typing import Any

from rcluster._runtime.jit import inlined

_SPLITTER = 2.0**27 + 1


@inlined
def two_sum(left: Any, right: Any) -> tuple[Any, Any]:
    """Return the rounded sum, and the rest of the exact one."""
    total = left + right
    part = total - left
    return total, (left - (total - part)) + (right - part)


@inlined
def two_product(left: Any, right: Any) -> tuple[Any, Any]:
    """Return the rounded product, and the rest of the exact one; factors must be below 1e300."""
    (left_high, left_low), (right_high, right_low) = _halves(left), _halves(right)
    product = left * right
    rest = (left_high * right_high - product) + left_high * right_low + left_low * right_high
    return product, rest + left_low * right_low


@inlined
def _halves(value: Any) -> tuple[Any, Any]:
    scaled = value * _SPLITTER
    high = scaled - (scaled - value)
    return high, value - high
