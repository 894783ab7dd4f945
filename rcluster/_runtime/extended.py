"""The ``long double`` of R on x86-64 Linux, with the same bits on every platform.

Extended numbers take ``+ - * /``, with an ordinary number on either side. Kernels on x86-64 use the
x87 unit; other kernels, and the interpreter, use `soft_float`.
"""

import math
import operator
import platform
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import binding, ir
from numba import types

from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import inlined
from rcluster._runtime.lowering import ARITHMETIC, Emitter, held_as, lowered
from rcluster._runtime.soft_float import from_double, to_double

Extended: TypeAlias = Any
PARTS = 3  # doubles that hold an extended number

_FULL_PRECISION = 0x37F  # the x87's control word; Windows starts each thread at 53 bits
_FAR, _NEARER = 1e270, 2.0**128


def extended(value: float) -> Extended:
    """Widen a number."""
    return from_double(value)


def rounded(value: Extended) -> float:
    """Round an extended number to a double."""
    return to_double(value)


@inlined
def write_parts(value: Extended, out: Floats) -> None:
    """Store `value` exactly, in `PARTS` doubles."""
    size = abs(rounded(value))
    out[2] = _NEARER if size > _FAR else 1 / _NEARER if size < 1 / _FAR else 1.0
    out[0] = rounded(value / out[2])
    out[1] = rounded(value / out[2] - out[0]) if math.isfinite(out[0]) else 0.0


@inlined
def read_parts(parts: Floats) -> Extended:
    """Undo `write_parts`; zeros stand for zero."""
    return (extended(parts[0]) + parts[1]) * parts[2]


class _Float80(ir.Type):
    """LLVM's 80-bit float, which llvmlite has no class for."""

    def _to_string(self) -> str:
        return "x86_fp80"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Float80)

    def __hash__(self) -> int:
        return hash(_Float80)


@held_as(_Float80())
class _X87(types.Type):
    """numba's type for it."""


def _operand(e: Emitter, position: int) -> Any:
    value, kind = e.values[position], e.kinds[position]
    if isinstance(kind, _X87):
        return value
    return e.builder.fpext(e.context.cast(e.builder, value, kind, types.float64), _Float80())


def _first_operand(e: Emitter) -> Any:
    """Widen a number. All arithmetic depends on some such value, so it follows the setting."""
    if sys.platform != "win32":
        return _operand(e, 0)
    binding.initialize_native_asmparser()
    word = ir.IntType(16)
    signature = ir.FunctionType(_Float80(), [_Float80(), word])
    arguments = [_operand(e, 0), word(_FULL_PRECISION)]
    return e.builder.asm(signature, "fldcw $2", "={st},0,m,~{fpcr}", arguments, side_effect=True)


def _use_the_x87() -> None:
    def arithmetic(instruction: str) -> Callable[[Emitter], Any]:
        return lambda e: getattr(e.builder, instruction)(_operand(e, 0), _operand(e, 1))

    def narrowed(e: Emitter) -> Any:
        return e.builder.fptrunc(e.values[0], ir.DoubleType())

    x87, operands = _X87("X87"), ((_X87, (_X87, types.Number)), (types.Number, _X87))
    lowered(x87, (types.Number,), emit=_first_operand)(extended)
    lowered(types.float64, (_X87,), emit=narrowed)(rounded)
    for name, instruction in ARITHMETIC.items():
        lowered(x87, *operands, emit=arithmetic(instruction))(getattr(operator, name))


if platform.machine().lower() in ("x86_64", "amd64"):
    _use_the_x87()
else:
    inlined(extended)
    inlined(rounded)
