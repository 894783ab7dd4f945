"""The x87's floats of 64 significant bits, emulated in integers for every other processor.

Each operation is exact until it rounds once, to the nearest and to even. The exponent has no limit,
where the x87's ends at 16,383: sums, products and quotients of doubles stay far inside that.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from rcluster._runtime.jit import OPTIONS, inlined, step
from rcluster._runtime.wide import bit_length, narrow, wide

_BITS, _DOUBLE_BITS = 64, 53
_LEAST_DOUBLE_EXPONENT, _DOUBLE_EXPONENT_LIMIT = -1074, 1024
_GUARD_BITS = 62  # below a significand while it is added, with room above for a carry


class SoftFloat(NamedTuple):
    """The number ``unit * significand * 2**exponent``. It takes ``+ - * /``, also with a number."""

    unit: float  # 1 or -1; for a zero, an infinity or NaN, that value itself
    significand: int  # of exactly 64 bits; 0 for those special values
    exponent: int


@inlined
def from_double(value: float) -> SoftFloat:
    """Widen a number."""
    if value == 0 or not math.isfinite(value):
        return _special(value)
    bits = int(np.float64(abs(value)).view(np.int64))
    steps = max(0, (bits >> (_DOUBLE_BITS - 1)) - 1)  # of the exponent, above that of subnormals
    magnitude = wide(bits - (steps << (_DOUBLE_BITS - 1)))
    return nearest(math.copysign(1.0, value), magnitude, steps + _LEAST_DOUBLE_EXPONENT)


@step
def to_double(value: SoftFloat) -> float:
    """Round to a double, which has fewer bits still if it is subnormal."""
    if abs(value.unit) != 1:
        return value.unit
    dropped = max(_BITS - _DOUBLE_BITS, _LEAST_DOUBLE_EXPONENT - value.exponent)
    kept = _rounded_off(value.significand, min(dropped, _BITS + 1))
    if bit_length(kept) + dropped + value.exponent > _DOUBLE_EXPONENT_LIMIT:
        return value.unit * math.inf
    return value.unit * math.ldexp(float(narrow(kept)), value.exponent + dropped)


@inlined
def nearest(unit: float, magnitude: int, exponent: int) -> SoftFloat:
    """Round ``unit * magnitude * 2**exponent``, which is not zero."""
    excess = bit_length(magnitude) - _BITS
    if excess <= 0:
        return SoftFloat(unit, magnitude << -excess, exponent + excess)
    significand = _rounded_off(magnitude, excess)
    carry = narrow(significand >> _BITS)
    return SoftFloat(unit, significand >> carry, exponent + excess + carry)


@inlined
def _special(value: float) -> SoftFloat:
    return SoftFloat(float(value), wide(0), 0)


@inlined
def _rounded_off(magnitude: int, bits: int) -> int:
    """Drop the last `bits`: adding just under a half, or a half to an odd number, ties to even."""
    return (magnitude + (wide(1) << (bits - 1)) - 1 + ((magnitude >> bits) & 1)) >> bits


@inlined
def _add(left: SoftFloat, right: SoftFloat) -> SoftFloat:
    if abs(left.unit) != 1 or abs(right.unit) != 1:
        if (left.unit == 0) != (right.unit == 0):
            return right if left.unit == 0 else left
        return _special(left.unit + right.unit)
    if left.exponent < right.exponent:
        left, right = right, left
    gap = left.exponent - right.exponent
    if gap > _BITS + 1:
        return left
    larger, unaligned = left.significand << _GUARD_BITS, right.significand << _GUARD_BITS
    smaller = unaligned >> gap
    smaller = smaller | int(smaller << gap != unaligned)  # a sticky bit, so that no tie is faked
    exponent = left.exponent - _GUARD_BITS
    if left.unit == right.unit:
        return nearest(left.unit, larger + smaller, exponent)
    if larger > smaller:
        return nearest(left.unit, larger - smaller, exponent)
    return nearest(right.unit, smaller - larger, exponent) if larger < smaller else _special(0.0)


@inlined
def _subtract(left: SoftFloat, right: SoftFloat) -> SoftFloat:
    return _add(left, SoftFloat(-right.unit, right.significand, right.exponent))


@inlined
def _multiply(left: SoftFloat, right: SoftFloat) -> SoftFloat:
    unit = left.unit * right.unit
    if abs(unit) != 1:
        return _special(unit)
    return nearest(unit, left.significand * right.significand, left.exponent + right.exponent)


@step
def _divide(left: SoftFloat, right: SoftFloat) -> SoftFloat:
    unit = left.unit * (1 / right.unit if right.unit else math.copysign(math.inf, right.unit))
    if abs(unit) != 1:
        return _special(unit)
    quotient, rest, bits = wide(0), left.significand, _BITS + 2
    for _ in range(bits):  # by hand: LLVM's 128-bit division needs a library that Windows lacks
        fits = int(rest >= right.significand)
        quotient, rest = (quotient << 1) | fits, (rest - right.significand * fits) << 1
    return nearest(unit, (quotient << 1) | int(rest > 0), left.exponent - right.exponent - bits)


def _is_soft(kind: Any) -> bool:
    return getattr(kind, "instance_class", None) is SoftFloat


def _widened(value: Any) -> SoftFloat:
    return value if isinstance(value, SoftFloat) else from_double(value)


@overload(_widened, jit_options={"forceinline": True, **OPTIONS}, strict=False)
def _widened_in_kernels(kind: Any) -> Any:
    return (lambda value: value) if _is_soft(kind) else lambda value: from_double(value)


def _define_operator(name: str, operation: Callable[[SoftFloat, SoftFloat], SoftFloat]) -> None:
    def apply(left: Any, right: Any) -> SoftFloat:
        return operation(_widened(left), _widened(right))

    setattr(SoftFloat, f"__{name}__", apply)
    setattr(SoftFloat, f"__r{name}__", lambda right, left: apply(left, right))
    overload(getattr(operator, name), jit_options={"forceinline": True, **OPTIONS}, strict=False)(
        lambda left, right: apply if _is_soft(left) or _is_soft(right) else None
    )


SoftFloat.__array_ufunc__ = None  # type: ignore[attr-defined]  # or NumPy takes it for a sequence
for _name, _operation in {
    "add": _add,
    "sub": _subtract,
    "mul": _multiply,
    "truediv": _divide,
}.items():
    _define_operator(_name, _operation)
