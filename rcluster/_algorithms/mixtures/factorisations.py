"""Factorisations of the small matrices of an M-step, which LAPACK would take longer to enter."""

import math

from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import inlined, step

EPSILON = 2.0**-52
_PIVOT_NOISE = 64 * EPSILON  # as a share of its diagonal entry; a pivot below this is rounding
_NEGLIGIBLE = 1e-40  # of one squared length beside another
_MOST_SWEEPS = 40


@inlined
def dot(left: Floats, right: Floats) -> float:
    """Return the inner product of two short vectors."""
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@step
def geometric_mean(values: Floats) -> float:
    """Return 0 unless all values are positive. Logarithms keep the product from overflowing."""
    total = 0.0
    for value in values:
        if not value > 0:
            return 0.0
        total += math.log(value)
    return math.exp(total / len(values))


@step
def cholesky(matrix: Floats, upper: Floats) -> bool:
    """Factor a scatter matrix, and tell whether its rank is full. A lost pivot's row is 0."""
    is_full = True
    for u in range(len(matrix)):
        for v in range(len(matrix)):
            rest = matrix[u, v] if v >= u else 0.0
            for j in range(u if v >= u else 0):
                rest -= upper[j, u] * upper[j, v]
            upper[u, v] = rest
        has_pivot = upper[u, u] > _PIVOT_NOISE * matrix[u, u]
        scale = 1 / math.sqrt(upper[u, u]) if has_pivot else 0.0
        for v in range(u, len(matrix)):
            upper[u, v] *= scale
        is_full = is_full and has_pivot
    return is_full


@step
def singular_vectors(matrix: Floats, axes: Floats, images: Floats, squares: Floats) -> None:
    """Turn the orthonormal rows of `axes` into right singular vectors, by Hestenes' rotations.

    `images` gets ``matrix @ axis`` for each, and `squares` their squared lengths, falling. Axes
    that were right for a similar matrix need few rotations.
    """
    d = len(matrix)
    for j in range(d):
        for u in range(d):
            images[j, u] = dot(matrix[u], axes[j])
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for a in range(d):
            squares[a] = dot(images[a], images[a])
        for a in range(d):
            for b in range(a + 1, d):
                first, second, cross = squares[a], squares[b], dot(images[a], images[b])
                if not min(first, second) > _NEGLIGIBLE * max(first, second):
                    continue
                overlap = abs(cross) / (math.sqrt(first) * math.sqrt(second))
                if overlap > EPSILON:
                    largest, half = max(largest, overlap), (second - first) / (2 * cross)
                    tangent = math.copysign(1 / (abs(half) + math.sqrt(1 + half * half)), half)
                    cosine = 1 / math.sqrt(1 + tangent * tangent)
                    _rotate(images, a, b, cosine, cosine * tangent)
                    _rotate(axes, a, b, cosine, cosine * tangent)
                    squares[a], squares[b] = dot(images[a], images[a]), dot(images[b], images[b])
        if largest < 1e-9:  # convergence is quadratic, so the next sweep would find only rounding
            break
    for a in range(d):
        for b in range(a + 1, d):
            if squares[b] > squares[a]:
                squares[a], squares[b] = squares[b], squares[a]
                _rotate(images, a, b, 0.0, 1.0)
                _rotate(axes, a, b, 0.0, 1.0)


@step
def polar(matrix: Floats, axes: Floats, images: Floats, squares: Floats, out: Floats) -> None:
    """Set `out` to the orthogonal matrix nearest to `matrix`; for 0, to the identity."""
    d = len(matrix)
    singular_vectors(matrix, axes, images, squares)
    for j in range(d):
        if squares[j] > 1e-24 * squares[0]:
            _normalise(images, j)
            continue
        for candidate in range(d):  # any direction that the others leave free
            for u in range(d):
                images[j, u] = axes[(j + candidate) % d, u]
            if _normalise(images, j) > 0.5 / d:
                break
    for u in range(d):
        for v in range(d):
            total = 0.0
            for j in range(d):
                total += images[j, u] * axes[j, v]
            out[u, v] = total


@step
def _normalise(rows: Floats, j: int) -> float:
    """Make a row orthonormal to those before it, and return the squared length that was left."""
    for earlier in range(j):
        shared = dot(rows[j], rows[earlier])
        for u in range(len(rows)):
            rows[j, u] -= shared * rows[earlier, u]
    square = dot(rows[j], rows[j])
    scale = 1 / math.sqrt(square) if square > 0 else 0.0
    for u in range(len(rows)):
        rows[j, u] *= scale
    return square


@inlined
def _rotate(rows: Floats, a: int, b: int, cosine: float, sine: float) -> None:
    for u in range(rows.shape[1]):
        first, second = rows[a, u], rows[b, u]
        rows[a, u], rows[b, u] = cosine * first - sine * second, sine * first + cosine * second
