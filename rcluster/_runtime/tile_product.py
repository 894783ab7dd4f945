"""The innermost product of screening: six rows against 64 centres, held in registers.

It works on float32, or on int8 where the processor can multiply bytes. LLVM cannot be led to
this shape from a loop, so the instructions are written out.
"""

import functools
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numpy.typing import NDArray

from rcluster._runtime.lowering import Emitter, lowered

ROWS, WIDTH = 6, 64
BYTES_AT_ONCE = 4  # so many pairs of bytes are multiplied in each lane

_INT32, _FLOAT = ir.IntType(32), ir.FloatType()
_IN_PAIRS = {
    "avx2": ("x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd"),
    "avx512bw": ("x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512"),
}


class _Processor(NamedTuple):
    lanes: int  # of float32 in a register
    vectors: int  # how many registers of centres fit beside the sums
    bytes_by: str | None  # the instructions that multiply bytes


@functools.cache
def _processor() -> _Processor:
    listed = numba.config.CPU_FEATURES
    features = (codegen.get_host_cpu_features() if listed is None else listed).split(",")

    def first_of(*names: str) -> str | None:
        return next((name for name in names if f"+{name}" in features), None)

    if "+avx512f" in features:
        return _Processor(16, 4, first_of("avx512vnni", "avx512bw"))
    if "+avx" in features:
        return _Processor(8, 2, first_of("avxvnni", "avx2"))
    return _Processor(4, 4 if "+neon" in features else 2, first_of("dotprod"))


WIDE_REGISTERS = _processor().lanes == 16  # AVX-512's, which hold four times as much as others


def has_byte_products() -> bool:
    """Tell whether `multiply_tile` may be given int8."""
    return _processor().bytes_by is not None


def unsigned_shift() -> int:
    """Return what is added to the centres' bytes, whose sizes must be less, to leave no sign.

    Only VNNI takes eight bits: elsewhere a pair's sum would saturate, or the last be a sign.
    """
    return 128 if "vnni" in (_processor().bytes_by or "") else 64


def _emit(e: Emitter) -> Any:
    build, (lanes, vectors, bytes_by) = e.builder, _processor()
    codes, rows, row_scales, row_sums, tile, scales, norms, out = (
        e.context.make_array(kind)(e.context, build, value)
        for kind, value in zip(e.kinds, e.values, strict=True)
    )
    is_bytes = e.kinds[0].dtype == types.int8
    reals, index = ir.VectorType(_FLOAT, lanes), ir.IntType(64)
    kind = ir.VectorType(_INT32, lanes) if is_bytes else reals

    def pointer(array: Any, place: Any, to: Any) -> Any:
        """Address entry `place` of an array taken as four-byte words."""
        words = build.bitcast(array.data, _INT32.as_pointer())
        place = index(place) if isinstance(place, int) else place
        return build.bitcast(build.gep(words, [place]), to.as_pointer())

    def read(array: Any, place: Any, to: Any) -> Any:
        return build.load(pointer(array, place, to), align=4)

    def spread(value: Any) -> Any:
        first = build.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT32(0))
        return build.shuffle_vector(first, first, ir.VectorType(_INT32, lanes)(None))

    def call(name: str, returns: Any, *values: Any, flags: Any = ()) -> Any:
        signature = ir.FunctionType(returns, [value.type for value in values])
        function = cgutils.get_or_insert_function(build.module, signature, f"llvm.{name}")
        return build.call(function, values, fastmath=flags)

    def multiply_add(total: Any, centres: Any, row: Any) -> Any:
        if not is_bytes:
            return call(f"fmuladd.v{lanes}f32", kind, centres, row, total)
        if bytes_by not in ("dotprod", *_IN_PAIRS):
            return call(f"x86.avx512.vpdpbusd.{32 * lanes}", kind, total, centres, row)
        factors = [
            build.bitcast(each, ir.VectorType(ir.IntType(8), 4 * lanes)) for each in (centres, row)
        ]
        if bytes_by == "dotprod":
            return call("aarch64.neon.sdot.v4i32.v16i8", kind, total, *factors)
        (of_bytes, of_pairs), shorts = _IN_PAIRS[bytes_by], ir.VectorType(ir.IntType(16), 2 * lanes)
        pairs = call(of_bytes, shorts, *factors)
        return build.add(total, call(of_pairs, kind, pairs, shorts([1] * (2 * lanes))))

    chosen = [build.load(build.gep(rows.data, [index(r)])) for r in range(ROWS)]
    words_in_row = build.udiv(build.extract_value(codes.strides, 0), index(4))
    starts = [build.mul(row, words_in_row) for row in chosen]
    leasts = [reals([float("inf")] * lanes)] * ROWS
    for first in range(0, WIDTH, lanes * vectors):
        columns = range(first, first + lanes * vectors, lanes)
        sums = [[cgutils.alloca_once(build, kind) for _ in columns] for _ in chosen]
        for row, totals in zip(chosen, sums, strict=True):
            for total in totals:
                build.store(spread(read(row_sums, row, _INT32)) if is_bytes else kind(None), total)
        with cgutils.for_range(build, build.extract_value(tile.shape, 0)) as loop:
            line = build.mul(loop.index, index(WIDTH))
            centres = [read(tile, build.add(line, index(column)), kind) for column in columns]
            for start, totals in zip(starts, sums, strict=True):
                value = spread(read(codes, build.add(start, loop.index), kind.element))
                for total, part in zip(totals, centres, strict=True):
                    build.store(multiply_add(build.load(total), part, value), total)
        for r, totals in enumerate(sums):
            row_scale = spread(read(row_scales, chosen[r], _FLOAT))
            for column, total in zip(columns, totals, strict=True):
                dots = build.sitofp(build.load(total), reals) if is_bytes else build.load(total)
                scaled = build.fmul(dots, read(scales, column, reals))
                found = call(
                    f"fmuladd.v{lanes}f32", reals, scaled, row_scale, read(norms, column, reals)
                )
                build.store(found, pointer(out, r * WIDTH + column, reals), align=4)
                leasts[r] = build.select(
                    build.fcmp_ordered("<", found, leasts[r]), found, leasts[r]
                )
    for r, least in enumerate(leasts):
        smallest = call(f"vector.reduce.fmin.v{lanes}f32", _FLOAT, least, flags=("nnan",))
        build.store(smallest, pointer(out, ROWS * WIDTH + r, _FLOAT))
    return e.context.get_dummy_value()


@lowered(types.none, (types.Array,) * 8, emit=_emit)
def multiply_tile(
    codes: NDArray[Any],
    rows: NDArray[np.int64],
    row_scales: NDArray[np.float32],
    row_sums: NDArray[np.int32],
    tile: NDArray[Any],
    scales: NDArray[np.float32],
    norms: NDArray[np.float32],
    out: NDArray[np.float32],
) -> None:
    """Set ``out[r]`` to ``norms + row_scale * scales * dots`` for the first `ROWS` of `rows`.

    Line `ROWS` of `out` gets the least value of each. `tile` has the shape (steps, `WIDTH`, values
    in four bytes). With int8, `row_sums` starts each sum, to take `unsigned_shift` out again.
    """
    chosen, matrix = rows[:ROWS], tile.transpose(0, 2, 1).reshape(-1, WIDTH).astype(np.float64)
    dots = codes[chosen, : len(matrix)] @ matrix + row_sums[chosen, None] * (codes.dtype == np.int8)
    out[:ROWS] = norms + row_scales[chosen, None] * scales * dots
    out[ROWS, :ROWS] = out[:ROWS].min(axis=1)
