"""Unsigned integers of 128 bits in kernels. In the interpreter they are Python's own.

They take ``+ - * << >> & |`` and comparisons, with an ordinary integer on the right.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types

from rcluster._runtime.lowering import Emitter, held_as, lowered

_BITS, _INT64 = ir.IntType(128), ir.IntType(64)


@held_as(_BITS)
class _Wide(types.Type):
    """numba's type for them."""


_WIDE = _Wide("Wide")


def _operand(e: Emitter, position: int) -> Any:
    return e.builder.zext(e.values[position], _BITS)


@lowered(_WIDE, (types.Integer,), emit=lambda e: _operand(e, 0))
def wide(value: int) -> int:
    """Widen an integer that is not negative."""
    return int(value)


@lowered(types.int64, (_Wide,), emit=lambda e: e.builder.trunc(e.values[0], _INT64))
def narrow(value: int) -> int:
    """Return a wide integer below ``2**63`` as an ordinary one."""
    return value


def _count_bits(e: Emitter) -> Any:
    zeros = e.builder.ctlz(e.values[0], ir.IntType(1)(0))
    return e.builder.sub(_INT64(128), e.builder.trunc(zeros, _INT64))


@lowered(types.int64, (_Wide,), emit=_count_bits)
def bit_length(value: int) -> int:
    """Count the bits up to the highest that is set."""
    return value.bit_length()


def _lower_operators() -> None:
    def instruction(name: str, *before: str) -> Callable[[Emitter], Any]:
        return lambda e: getattr(e.builder, name)(*before, _operand(e, 0), _operand(e, 1))

    operands = (_Wide, (_Wide, types.Integer))
    arithmetic = {"add": "add", "sub": "sub", "mul": "mul", "and_": "and_", "or_": "or_"}
    for name, emitted in (arithmetic | {"lshift": "shl", "rshift": "lshr"}).items():
        lowered(_WIDE, operands, emit=instruction(emitted))(getattr(operator, name))
    for name, symbol in {"lt": "<", "ne": "!=", "ge": ">=", "gt": ">"}.items():
        emit = instruction("icmp_unsigned", symbol)
        lowered(types.boolean, operands, emit=emit)(getattr(operator, name))


_lower_operators()
