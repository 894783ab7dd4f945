"""Uniform and normal deviates from R's stream."""

import math

from rcluster._rbase.stream import uniform
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel, step

# The rational approximations of Wichura (1988), algorithm AS 241, highest power first.
_CENTRE_TOP = (
    2509.0809287301227,
    33430.57558358813,
    67265.7709270087,
    45921.95393154987,
    13731.69376550946,
    1971.5909503065513,
    133.14166789178438,
    3.3871328727963665,
)
_CENTRE_BOTTOM = (
    5226.495278852854,
    28729.085735721943,
    39307.89580009271,
    21213.794301586597,
    5394.196021424751,
    687.1870074920579,
    42.31333070160091,
    1.0,
)
_NEAR_TOP = (
    0.0007745450142783414,
    0.022723844989269184,
    0.2417807251774506,
    1.2704582524523684,
    3.6478483247632045,
    5.769497221460691,
    4.630337846156546,
    1.4234371107496835,
)
_NEAR_BOTTOM = (
    1.0507500716444169e-09,
    0.0005475938084995345,
    0.015198666563616457,
    0.14810397642748008,
    0.6897673349851,
    1.6763848301838038,
    2.053191626637759,
    1.0,
)
_FAR_TOP = (
    2.0103343992922881e-07,
    2.7115555687434876e-05,
    0.0012426609473880784,
    0.026532189526576124,
    0.29656057182850487,
    1.7848265399172913,
    5.463784911164114,
    6.657904643501103,
)
_FAR_BOTTOM = (
    2.0442631033899397e-15,
    1.421511758316446e-07,
    1.8463183175100548e-05,
    0.0007868691311456133,
    0.014875361290850615,
    0.1369298809227358,
    0.599832206555888,
    1.0,
)


@kernel
def fill_uniform(state: Ints, out: Floats) -> None:
    """Fill `out` with standard uniform deviates, one word each."""
    for i in range(out.size):
        out[i] = uniform(state)


@kernel
def fill_normal(state: Ints, out: Floats) -> None:
    """Fill `out` with standard normal deviates by inversion, two words each."""
    for i in range(out.size):
        leading = int(2.0**27 * uniform(state))
        out[i] = _normal_quantile((leading + uniform(state)) / 2.0**27)


@step
def _normal_quantile(probability: float) -> float:
    offset = probability - 0.5
    if abs(offset) <= 0.425:
        r = 0.180625 - offset * offset
        return offset * _horner(_CENTRE_TOP, r) / _horner(_CENTRE_BOTTOM, r)
    r = math.sqrt(-math.log(probability if offset < 0 else 1.0 - probability))
    if r <= 5.0:
        size = _horner(_NEAR_TOP, r - 1.6) / _horner(_NEAR_BOTTOM, r - 1.6)
    else:
        size = _horner(_FAR_TOP, r - 5.0) / _horner(_FAR_BOTTOM, r - 5.0)
    return -size if offset < 0 else size


@step
def _horner(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total
