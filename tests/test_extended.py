"""The emulation of the x87's arithmetic: against the unit itself, and against exact fractions."""

import math
import operator
import platform
from fractions import Fraction

import numpy as np
import pytest

from rcluster._runtime.extended import PARTS, extended, read_parts, rounded, write_parts
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.soft_float import from_double, to_double

SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, 2.0**-1022, np.finfo(float).max, 1, -1]


def operands(seed, count):
    """Return rows of two numbers, each the sum of two doubles, that round in every awkward way."""
    rng = np.random.default_rng(seed)

    def with_bits(bits):
        whole = rng.integers(2**52, 2**53, count) >> (53 - bits) << (53 - bits)
        return np.where(rng.random(count) < 0.1, 2**53 - 1, whole) * rng.choice([-1.0, 1], count)

    def one_of(*choices):
        return np.choose(rng.integers(len(choices), size=count), choices)

    exponent = one_of(*(rng.integers(*ends, count) for ends in ((-60, -40), (-1130, 972))))
    near = exponent + one_of(0, rng.integers(-3, 4, count), rng.integers(-70, 71, count))
    with np.errstate(all="ignore"):
        left = np.ldexp(with_bits(rng.integers(1, 54, count)), exponent)
        right = one_of(
            -left, *(np.ldexp(with_bits(rng.integers(1, 54, count)), e) for e in (near, -near))
        )
        tails = [np.ldexp(rng.integers(-2048, 2049, count) / 1.0, e - 12) for e in (exponent, near)]
    rows = np.column_stack([left, one_of(tails[0], 0), right, one_of(tails[1], -tails[0], 0)])
    return np.where(rng.random(rows.shape) < 0.01, rng.choice(SPECIAL, rows.shape), rows)


@inlined
def emulated_bits(value, out):
    out[0], out[1] = to_double(value), to_double(value - to_double(value))


@inlined
def native_bits(value, out):
    out[0], out[1] = rounded(value), rounded(value - rounded(value))


def emulate(rows, out):
    for i in range(len(rows)):
        left, right = from_double(rows[i, 0]) + rows[i, 1], rows[i, 2] + from_double(rows[i, 3])
        for j, value in enumerate((left + right, left - right, left * right, left / right)):
            emulated_bits(value, out[i, j, 0])
            emulated_bits(value * 2.0**1000, out[i, j, 1])  # brings up bits that a double loses
            emulated_bits(value * 2.0**-1000, out[i, j, 2])


def compute(rows, out):
    for i in range(len(rows)):
        left, right = extended(rows[i, 0]) + rows[i, 1], rows[i, 2] + extended(rows[i, 3])
        for j, value in enumerate((left + right, left - right, left * right, left / right)):
            native_bits(value, out[i, j, 0])
            native_bits(value * 2.0**1000, out[i, j, 1])
            native_bits(value * 2.0**-1000, out[i, j, 2])


def outcome(function, rows):
    out = np.empty((len(rows), 4, 3, 2))
    function(rows, out)
    return np.where(np.isnan(out), np.nan, out).view(np.int64)


@pytest.mark.skipif(platform.machine().lower() not in ("x86_64", "amd64"), reason="needs an x87")
def test_four_million_emulated_operations_have_the_bits_of_the_hardware():
    emulated, native = kernel(emulate), kernel(compute)
    for seed in range(10):
        rows = operands(seed, 100_000)
        np.testing.assert_array_equal(outcome(emulated, rows), outcome(native, rows))


def test_kernels_and_the_interpreter_agree():
    rows = operands(10, 5000)
    np.testing.assert_array_equal(outcome(compute, rows), outcome(kernel(compute), rows))


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_each_result_is_the_nearest_with_64_bits(operation):
    def exact(value):
        return int(value.unit) * value.significand * Fraction(2) ** value.exponent

    rows = operands(11, 2000)
    for a, b, c, d in rows[np.isfinite(rows).all(axis=1)]:
        left, right = extended(a) + b, extended(c) + d
        if exact(right):
            found, true = operation(left, right), operation(exact(left), exact(right))
            spacing = Fraction(2) ** (
                found.exponent - (abs(true) < abs(exact(found)) and found.significand == 2**63)
            )
            assert exact(found) == round(true / spacing) * spacing
            assert found.significand.bit_length() == (64 if true else 0)


@pytest.mark.parametrize("size", [5e-324, 1e-300, 1, 1.7e308, math.inf])
def test_parts_hold_every_bit_beyond_the_range_of_doubles(size):
    for value in (extended(size) / 3, extended(size) * 1e6 / 7):
        write_parts(value, parts := np.empty(PARTS))
        assert read_parts(parts) == value
