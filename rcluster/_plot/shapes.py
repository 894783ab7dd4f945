"""R's 26 plotting symbols, as paths for a nominal radius of 1."""

import math

import numpy as np
from matplotlib.path import Path

SOLID, OUTLINED, TWO_TONE = range(15, 19), range(19, 21), range(21, 26)
_FOR_FEW_CLUSTERS = (16, 17, 15, 3, 7, 8)


def default_shapes(k: int) -> list[int]:
    """Return factoextra's symbols for `k` clusters, reusing them once the visible ones run out."""
    is_few = k <= len(_FOR_FEW_CLUSTERS)
    return list(_FOR_FEW_CLUSTERS[:k]) if is_few else [i % 25 + 1 for i in range(k)]


def _polygon(*corners: tuple[float, float]) -> Path:
    return Path([*corners, corners[0]], closed=True)


def _scaled(path: Path, x: float, y: float | None = None) -> Path:
    return Path(np.asarray(path.vertices) * (x, x if y is None else y), path.codes)


def _strokes(*ends: tuple[float, float]) -> Path:
    """Return lines through the centre, each from one of `ends` to its opposite."""
    points = [point for x, y in ends for point in ((x, y), (-x, -y))]
    return Path(points, [Path.MOVETO, Path.LINETO] * len(ends))


def _symbols() -> dict[int, Path]:
    both, root_two = Path.make_compound_path, math.sqrt(2)
    circle, square = Path.unit_circle(), _polygon((-1, -1), (1, -1), (1, 1), (-1, 1))
    diamond = _polygon((-1, 0), (0, -1), (1, 0), (0, 1))
    triangle = _polygon((0, 1.555), (-1.347, -0.778), (1.347, -0.778))
    balanced = _polygon((0, 1.555), (-1.347, -1.166), (1.347, -1.166))
    plus, cross = _strokes((1, 0), (0, 1)), _strokes((1, 1), (1, -1))
    wide_plus, wide_diamond = _scaled(plus, root_two), _scaled(diamond, root_two)
    down = _scaled(triangle, 1, -1)
    paths = [
        *(square, circle, triangle, wide_plus, cross, wide_diamond, down),
        *(both(square, cross), both(wide_plus, cross), both(wide_diamond, wide_plus)),
        *(both(circle, plus), both(balanced, _scaled(balanced, 1, -1)), both(square, plus)),
        *(both(circle, cross), both(square, _polygon((0, 1), (-1, -1), (1, -1)))),
        *(square, circle, triangle, diamond, circle, _scaled(circle, 2 / 3), circle),
        # These two have the area of the circle.
        *(_scaled(square, math.sqrt(math.pi) / 2), _scaled(diamond, math.sqrt(math.pi / 2))),
        *(triangle, down),
    ]
    return dict(enumerate(paths))


SYMBOLS = _symbols()
