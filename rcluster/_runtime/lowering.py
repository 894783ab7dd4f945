"""How numba turns operations that it lacks, such as those of `simd`, into LLVM instructions."""

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

LANES = 32
LINE = 8  # doubles in a cache line

_Function = TypeVar("_Function", bound=Callable[..., Any])
_INT32, _INT64, _DOUBLE = ir.IntType(32), ir.IntType(64), ir.DoubleType()
_lowered: set[Callable[..., Any]] = set()


class _Lanes(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"{type(self).__name__}{lanes}")
        self.lanes = lanes


class Pack(_Lanes):
    """numba's type for `LANES` doubles, or for `LINE` of them."""


class Singles(Pack):
    """numba's type for `LANES` float32 values."""


class Mask(_Lanes):
    """numba's type for as many truth values."""


def held_as(element: Any) -> Callable[[type], Any]:
    """Make a class decorator that has values of a numba type held as the LLVM type `element`."""

    def register(kind: type) -> Any:
        register_model(kind)(lambda manager, each: models.PrimitiveModel(manager, each, element))
        return kind

    return register


ARITHMETIC = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}
# As what an operation returns, these two take the width of its arguments, if any has one.
PACK, MASK = Pack(LANES), Mask(LANES)
SINGLES = Singles(LANES)
OPERAND = (Pack, types.Number)
for _class, _element in ((Pack, _DOUBLE), (Singles, ir.FloatType()), (Mask, ir.IntType(1))):
    register_model(_class)(
        lambda manager, kind, element=_element: models.PrimitiveModel(
            manager, kind, ir.VectorType(element, kind.lanes)
        )
    )


def _lanes_of(kinds: Sequence[Any]) -> int:
    return next((kind.lanes for kind in kinds if isinstance(kind, _Lanes)), LANES)


class Emitter:
    """Writes the instructions of one operation."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Sequence[Any]):
        self.context, self.builder, self.values = context, builder, values
        self.kinds, self.lanes = signature.args, _lanes_of([*signature.args, signature.return_type])
        is_single = any(isinstance(k, Singles) for k in (*signature.args, signature.return_type))
        self._number = types.float32 if is_single else types.float64
        self._reals = ir.VectorType(context.get_data_type(self._number), self.lanes)

    def pack(self, position: int) -> Any:
        """Return an argument as a pack, repeating it in every lane if it is a number."""
        value, kind = self.values[position], self.kinds[position]
        if isinstance(kind, Pack):
            return value
        return self._spread(self.context.cast(self.builder, value, kind, self._number))

    def intrinsic(self, name: str, *values: Any, returns: Any = None, flags: Any = ()) -> Any:
        """Call the LLVM intrinsic `name` on packs."""
        kind = ir.FunctionType(returns or self._reals, [value.type for value in values])
        name = f"llvm.{name}.v{self.lanes}f{self._number.bitwidth}"
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, values, fastmath=flags)

    def select_if(self, comparison: str) -> Any:
        """Return the first argument where it compares so with the second, else the second."""
        left, right = self.pack(0), self.pack(1)
        return self.builder.select(self.builder.fcmp_ordered(comparison, left, right), left, right)

    def load(self) -> Any:
        """Read a pack at the array and index that lead the arguments."""
        return self._widened(self.builder.load(self._pack_pointer(len(self.values)), align=1))

    def converted(self) -> Any:
        """Round a pack of doubles to float32, or widen one of those."""
        is_single = isinstance(self.kinds[0], Singles)
        convert = self.builder.fpext if is_single else self.builder.fptrunc
        return convert(
            self.values[0], ir.VectorType(_DOUBLE, self.lanes) if is_single else self._reals
        )

    def load_some(self) -> Any:
        """Read along a matrix's row, giving 0 past its end without touching the memory there."""
        build = self.builder
        row, start = self._index(3)
        last = build.sub(build.extract_value(self._array().shape, 1), _INT64(1))
        room, stored = build.sub(build.add(last, _INT64(1)), start), self._stored_type()
        is_short = build.icmp_signed("<", room, _INT64(self.lanes))
        bits = build.select(is_short, build.sub(build.shl(_INT64(1), room), _INT64(1)), _INT64(-1))
        truths = ir.VectorType(ir.IntType(1), self.lanes)
        wanted = build.bitcast(build.trunc(bits, ir.IntType(self.lanes)), truths)
        if self.kinds[0].layout == "C":
            values = self._pack_pointer(3), _INT32(1), wanted, stored(None)
            kind = ir.FunctionType(stored, [value.type for value in values])
            name = f"llvm.masked.load.v{self.lanes}{stored.element.intrinsic_name}.p0"
            function = cgutils.get_or_insert_function(build.module, kind, name)
            return self._widened(build.call(function, values))
        places = (build.add(start, _INT64(lane)) for lane in range(self.lanes))
        inside = (build.select(build.icmp_signed("<", j, last), j, last) for j in places)
        picked = self._picked([row, j] for j in inside)
        return self._widened(build.select(wanted, picked, stored(None)))

    def store(self) -> Any:
        """Write the last argument at the array and index before it."""
        last = len(self.values) - 1
        packed, pointer = self.pack(last), self._pack_pointer(last)
        is_float = isinstance(self.kinds[0].dtype, types.Float)
        narrowed = self.builder.fptrunc if is_float else self.builder.fptosi
        self.builder.store(narrowed(packed, self._stored_type()), pointer, align=1)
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

    def add_steps(self) -> Any:
        """Add the difference of the last two arguments' bits to the integers at the index."""
        build, last, whole = self.builder, len(self.values) - 1, self._stored_type()
        pointer = self._pack_pointer(last - 1)
        steps = build.sub(*(build.bitcast(self.pack(place), whole) for place in (last - 1, last)))
        build.store(build.add(build.load(pointer, align=1), steps), pointer, align=1)
        return self.context.get_dummy_value()

    def gather(self) -> Any:
        """Read the entries of the first argument at the positions in the second."""
        positions = self.builder.fptosi(self.values[1], ir.VectorType(_INT64, self.lanes))
        lanes = map(_INT32, range(self.lanes))
        return self._picked([self.builder.extract_element(positions, lane)] for lane in lanes)

    def lane_bits(self) -> Any:
        """Return the mask in the first argument as the bits of an integer."""
        bits = self.builder.bitcast(self.values[0], ir.IntType(self.lanes))
        return self.builder.zext(bits, _INT64)

    def any_lane(self) -> Any:
        """Tell whether the mask in the first argument holds in some lane."""
        return self.builder.icmp_unsigned("!=", self.lane_bits(), _INT64(0))

    def lane_numbers(self) -> Any:
        """Return the first argument plus 0, 1, 2, ..."""
        return self.builder.fadd(self.pack(0), self._reals([*map(float, range(self.lanes))]))

    def _widened(self, packed: Any) -> Any:
        is_float = isinstance(self.kinds[0].dtype, types.Float)
        return (self.builder.fpext if is_float else self.builder.sitofp)(packed, self._reals)

    def _stored_type(self) -> Any:
        return ir.VectorType(self.context.get_data_type(self.kinds[0].dtype), self.lanes)

    def _spread(self, number: Any) -> Any:
        first = self.builder.insert_element(self._reals(None), number, _INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, self.lanes)(None))

    def _picked(self, indices: Iterable[list[Any]]) -> Any:
        packed = self._stored_type()(None)
        for lane, index in enumerate(indices):
            entry = self.builder.load(self._pointer(index), align=1)
            packed = self.builder.insert_element(packed, entry, _INT32(lane))
        return packed

    def _index(self, stop: int) -> list[Any]:
        given = zip(self.values[1:stop], self.kinds[1:stop], strict=True)
        return [self.context.cast(self.builder, value, kind, types.intp) for value, kind in given]

    def _pack_pointer(self, stop: int) -> Any:
        pointer = self._pointer(self._index(stop))
        return self.builder.bitcast(pointer, self._stored_type().as_pointer())

    def _pointer(self, index: list[Any]) -> Any:
        kind = self.kinds[0]
        if kind.ndim != len(index):
            raise TypeError(f"a pack needs one index for each axis: {kind}")
        return cgutils.get_item_pointer(self.context, self.builder, kind, self._array(), index)

    def _array(self) -> Any:
        return self.context.make_array(self.kinds[0])(self.context, self.builder, self.values[0])


def lowered(
    returns: Any, *forms: tuple[Any, ...], emit: Callable[[Emitter], Any], widens: bool = False
) -> Callable[[_Function], _Function]:
    """Have `emit` stand in for a function, in kernels, when its arguments fit one of `forms`.

    A `PACK` that it returns is of singles if an argument is, unless it `widens` them.
    """
    accepted = [
        classes
        for form in forms
        for classes in itertools.product(*(c if isinstance(c, tuple) else (c,) for c in form))
    ]

    class Typing(AbstractTemplate):
        def generic(self, kinds: tuple[Any, ...], _keywords: Any) -> Any:
            fits = (len(c) == len(kinds) and all(map(isinstance, kinds, c)) for c in accepted)
            is_as_wide = returns is PACK or returns is MASK
            result = type(returns)(_lanes_of(kinds)) if is_as_wide else returns
            result = SINGLES if returns is PACK and SINGLES in kinds and not widens else result
            return result(*kinds) if any(fits) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(Emitter(context, builder, signature, values))

    def register(function: _Function) -> _Function:
        template = type("Typing", (Typing,), {"key": function})
        infer_global(function, types.Function(template))
        for classes in accepted:
            lower_builtin(function, *classes)(lower)
        _lowered.add(function)
        return function

    return register


def is_lowered(function: Callable[..., Any]) -> bool:
    """Tell whether kernels replace `function` by instructions, and never compile its body."""
    return function in _lowered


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
