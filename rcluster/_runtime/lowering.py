"""How numba turns the operations of `simd` and `extended` into LLVM instructions."""

import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

LANES = 32
LINE = 8  # doubles in a cache line

_Function = TypeVar("_Function", bound=Callable[..., Any])
_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)


class Pack(types.Type):
    """numba's type for `LANES` doubles."""


class Mask(types.Type):
    """numba's type for `LANES` truth values."""


class Extended(types.Type):
    """numba's type for an extended-precision number."""


class _X87(ir.Type):
    """LLVM's 80-bit float, which llvmlite has no class for."""

    def _to_string(self) -> str:
        return "x86_fp80"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _X87)

    def __hash__(self) -> int:
        return hash(_X87)


def extended_type(has_80_bits: bool) -> Extended:
    """Make the `Extended` type, held in 80 bits or as a double."""
    held = _X87() if has_80_bits else ir.DoubleType()
    register_model(Extended)(lambda manager, kind: models.PrimitiveModel(manager, kind, held))
    return Extended("Extended")


ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
PACK, MASK = Pack("Pack"), Mask("Mask")
OPERAND = (Pack, types.Number)

register_model(Pack)(lambda manager, kind: models.PrimitiveModel(manager, kind, _DOUBLES))
register_model(Mask)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.IntType(1), LANES))
)


class Emitter:
    """Writes the instructions of one operation."""

    def __init__(self, context: Any, builder: Any, kinds: Sequence[Any], values: Sequence[Any]):
        self.context, self.builder, self.kinds, self.values = context, builder, kinds, values

    def pack(self, position: int) -> Any:
        """Return an argument as a pack, repeating it in every lane if it is a number."""
        value, kind = self.values[position], self.kinds[position]
        if kind == PACK:
            return value
        number = self.context.cast(self.builder, value, kind, types.float64)
        first = self.builder.insert_element(_DOUBLES(None), number, _INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, LANES)(None))

    def intrinsic(self, name: str, *values: Any, returns: Any = _DOUBLES, flags: Any = ()) -> Any:
        """Call the LLVM intrinsic `name` on vectors of doubles."""
        kind = ir.FunctionType(returns, [value.type for value in values])
        name = f"llvm.{name}.v{LANES}f64"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values, fastmath=flags)

    def select_if(self, comparison: str) -> Any:
        """Return the first argument where it compares so with the second, else the second."""
        left, right = self.pack(0), self.pack(1)
        return self.builder.select(self.builder.fcmp_ordered(comparison, left, right), left, right)

    def load(self) -> Any:
        """Read a pack at the array and index that lead the arguments."""
        return self._widened(self.builder.load(self._pack_pointer(len(self.values)), align=1))

    def load_some(self) -> Any:
        """Read as many lanes as the last argument says, without touching the memory of others."""
        pointer, stored = self._pack_pointer(3), self._stored_type()
        wanted = self.builder.fcmp_ordered("<", _DOUBLES([*map(float, range(LANES))]), self.pack(3))
        values = pointer, _INT32(1), wanted, stored(None)
        kind = ir.FunctionType(stored, [value.type for value in values])
        name = f"llvm.masked.load.v{LANES}{stored.element.intrinsic_name}.p0"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self._widened(self.builder.call(function, values))

    def store(self) -> Any:
        """Write the last argument at the array and index before it."""
        last = len(self.values) - 1
        packed, pointer = self.pack(last), self._pack_pointer(last)
        is_float = isinstance(self.kinds[0].dtype, types.Float)
        packed = (self.builder.fptrunc if is_float else self.builder.fptosi)(
            packed, self._stored_type()
        )
        self.builder.store(packed, pointer, align=1)
        return self.context.get_dummy_value()

    def prefetch(self, count: int) -> Any:
        """Ask for the cache lines of `count` values at the array and index in the arguments."""
        build, byte_pointer = self.builder, ir.IntType(8).as_pointer()
        first = build.bitcast(self._pack_pointer(len(self.values)), byte_pointer)
        kind = ir.FunctionType(ir.VoidType(), [byte_pointer, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(build.module, kind, "llvm.prefetch.p0")
        for offset in range(0, count * self.kinds[0].dtype.bitwidth // 8, 64):
            build.call(
                function, [build.gep(first, [_INT32(offset)]), _INT32(0), _INT32(3), _INT32(1)]
            )
        return self.context.get_dummy_value()

    def add_line(self) -> Any:
        """Add a cache line of the third argument, from the index in the fourth, to the first."""
        line = ir.VectorType(ir.DoubleType(), LINE).as_pointer()
        source = Emitter(self.context, self.builder, self.kinds[2:], self.values[2:])
        to, other = (self.builder.bitcast(e._pack_pointer(2), line) for e in (self, source))
        total = self.builder.fadd(self.builder.load(to, align=1), self.builder.load(other, align=1))
        self.builder.store(total, to, align=1)
        return self.context.get_dummy_value()

    def gather(self) -> Any:
        """Read the entries of the first argument at the positions in the second."""
        build = self.builder
        positions = build.fptosi(self.values[1], ir.VectorType(ir.IntType(64), LANES))
        packed = _DOUBLES(None)
        for lane in map(_INT32, range(LANES)):
            entry = build.load(self._pointer([build.extract_element(positions, lane)]))
            packed = build.insert_element(packed, entry, lane)
        return packed

    def lane_bits(self) -> Any:
        """Return the mask in the first argument as the bits of an integer."""
        bits = self.builder.bitcast(self.values[0], ir.IntType(LANES))
        return self.builder.zext(bits, ir.IntType(64))

    def any_lane(self) -> Any:
        """Tell whether the mask in the first argument holds in some lane."""
        return self.builder.icmp_unsigned("!=", self.lane_bits(), ir.IntType(64)(0))

    def lane_numbers(self) -> Any:
        """Return the first argument plus 0, 1, 2, ..."""
        return self.builder.fadd(self.pack(0), _DOUBLES([float(lane) for lane in range(LANES)]))

    def _widened(self, packed: Any) -> Any:
        is_float = isinstance(self.kinds[0].dtype, types.Float)
        return (self.builder.fpext if is_float else self.builder.sitofp)(packed, _DOUBLES)

    def _stored_type(self) -> Any:
        return ir.VectorType(self.context.get_data_type(self.kinds[0].dtype), LANES)

    def _pack_pointer(self, stop: int) -> Any:
        index = [
            self.context.cast(self.builder, self.values[i], self.kinds[i], types.intp)
            for i in range(1, stop)
        ]
        return self.builder.bitcast(self._pointer(index), self._stored_type().as_pointer())

    def _pointer(self, index: list[Any]) -> Any:
        kind = self.kinds[0]
        if kind.ndim != len(index):
            raise TypeError(f"a pack needs one index for each axis: {kind}")
        array = self.context.make_array(kind)(self.context, self.builder, self.values[0])
        return cgutils.get_item_pointer(self.context, self.builder, kind, array, index)


def lowered(
    returns: Any, *forms: tuple[Any, ...], emit: Callable[[Emitter], Any]
) -> Callable[[_Function], _Function]:
    """Have `emit` stand in for a function, in kernels, when its arguments fit one of `forms`."""
    accepted = [
        classes
        for form in forms
        for classes in itertools.product(*(c if isinstance(c, tuple) else (c,) for c in form))
    ]

    class Typing(AbstractTemplate):
        def generic(self, kinds: tuple[Any, ...], _keywords: Any) -> Any:
            fits = (len(c) == len(kinds) and all(map(isinstance, kinds, c)) for c in accepted)
            return returns(*kinds) if any(fits) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(Emitter(context, builder, signature.args, values))

    def register(function: _Function) -> _Function:
        template = type("Typing", (Typing,), {"key": function})
        infer_global(function, types.Function(template))
        for classes in accepted:
            lower_builtin(function, *classes)(lower)
        return function

    return register


def _lower_operators() -> None:
    binary = (Pack, OPERAND), (types.Number, Pack)

    def arithmetic(name: str) -> Callable[[Emitter], Any]:
        return lambda e: getattr(e.builder, name)(e.pack(0), e.pack(1))

    def comparison(symbol: str) -> Callable[[Emitter], Any]:
        return lambda e: e.builder.fcmp_ordered(symbol, e.pack(0), e.pack(1))

    for name, instruction in ARITHMETIC.items():
        lowered(PACK, *binary, emit=arithmetic(instruction))(getattr(operator, name))
    for name, symbol in {"lt": "<", "le": "<=", "eq": "==", "ge": ">=", "gt": ">"}.items():
        lowered(MASK, *binary, emit=comparison(symbol))(getattr(operator, name))
    lowered(MASK, (Mask, Mask), emit=lambda e: e.builder.and_(*e.values))(operator.and_)
    lowered(MASK, (Mask, Mask), emit=lambda e: e.builder.or_(*e.values))(operator.or_)
    lowered(MASK, (Mask,), emit=lambda e: e.builder.not_(*e.values))(operator.invert)
    lowered(PACK, (Pack,), emit=lambda e: e.intrinsic("fabs", *e.values))(abs)


_lower_operators()
