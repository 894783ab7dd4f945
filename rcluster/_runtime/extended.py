"""R's ``long double`` in kernels: 80-bit floats on x86-64, and plain doubles elsewhere.

Extended numbers take ``+ - * /``, with an ordinary number on either side.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numba import types

from rcluster._runtime import lowering
from rcluster._runtime.lowering import ARITHMETIC, Emitter, lowered

Extended: TypeAlias = Any

_HAS_80_BITS = platform.machine().lower() in ("x86_64", "amd64")
_EXTENDED = lowering.extended_type(_HAS_80_BITS)


def _widened(emitter: Emitter, position: int) -> Any:
    value, kind = emitter.values[position], emitter.kinds[position]
    if kind == _EXTENDED:
        return value
    double = emitter.context.cast(emitter.builder, value, kind, types.float64)
    return emitter.builder.fpext(double, emitter.context.get_value_type(_EXTENDED))


@lowered(_EXTENDED, (types.Number,), emit=lambda e: _widened(e, 0))
def extended(value: float) -> Extended:
    """Widen a number."""
    return np.longdouble(value)


@lowered(
    types.float64,
    (lowering.Extended,),
    emit=lambda e: e.builder.fptrunc(e.values[0], e.context.get_value_type(types.float64)),
)
def rounded(value: Extended) -> float:
    """Round an extended number to a double."""
    return float(value)


def _arithmetic(instruction: str) -> Callable[[Emitter], Any]:
    return lambda e: getattr(e.builder, instruction)(_widened(e, 0), _widened(e, 1))


for _name, _instruction in ARITHMETIC.items():
    lowered(
        _EXTENDED,
        (lowering.Extended, (lowering.Extended, types.Number)),
        (types.Number, lowering.Extended),
        emit=_arithmetic(_instruction),
    )(getattr(operator, _name))
