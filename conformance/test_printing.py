"""R's number formats and layouts, on values and names that fits rarely produce."""

import numpy as np
import pytest

from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.summaries import six_number_lines
from rcluster._printing.vectors import integer_digest, number_vector, string_vector
from rcluster._rbase.quantiles import six_numbers

NAMES = ["a", "naïve", "東京", "e\u0301", "two\nlines", 'say "x"', "back\\slash", "😀", "$a$", " "]


def awkward_numbers(rng, n):
    scale = 10.0 ** rng.choice([rng.integers(-6, 8), rng.integers(-110, 110)], p=[0.85, 0.15])
    values = [
        rng.normal(size=n) * scale,
        rng.normal(size=n).round(rng.integers(0, 5)) * scale,
        10.0 ** rng.integers(-5, 9, n) * rng.choice([1, 1 - 1e-9, 1 - 1e-7, -1], n),
        rng.normal(size=n) * 10.0 ** rng.integers(-9, 6, n),
    ][rng.integers(4)]
    return np.where(rng.random(n) < 0.05, rng.choice([np.nan, np.inf, -np.inf, 0], n), values)


def printed(r, expression, **bindings):
    return r.evaluate(f"capture.output({expression})", **bindings).data


@pytest.mark.parametrize("seed", range(150))
def test_numbers(r, seed):
    rng = np.random.default_rng(seed)
    n, p = int(rng.choice([1, 3, 9, 30])), int(rng.integers(1, 9))
    x, names = awkward_numbers(rng, n), rng.choice(NAMES, n).tolist()
    assert number_vector(x) == printed(r, "x", x=x)
    assert number_vector(x, names) == printed(r, "setNames(x, names)", x=x, names=names)
    assert string_vector(names, quote=True) == printed(r, "x", x=names)
    assert six_number_lines(six_numbers(x), np.isnan(x).sum()) == printed(r, "summary(x)", x=x)
    finite = x[np.isfinite(x)].round(6)
    assert [format_number(v, 15) for v in finite] == r.evaluate(
        "vapply(x, deparse, '')", x=finite
    ).data

    columns, headers = [awkward_numbers(rng, n) for _ in range(p)], rng.choice(NAMES, p).tolist()
    m = np.column_stack(columns)
    assert number_matrix(columns, None, None) == printed(r, "x", x=m)
    assert number_matrix(columns, names, headers) == printed(
        r, "`dimnames<-`(x, list(a, b))", x=m, a=names, b=headers
    )


@pytest.mark.parametrize("n", [100_000, 100_001])
def test_the_print_limit(r, n):
    x = np.arange(n)
    assert number_vector(x) == printed(r, "x", x=x)
    assert number_matrix([x, x / 8], None, None) == printed(r, "unname(cbind(x, x / 8))", x=x)


def test_long_names_in_a_digest(r):
    x, names = np.arange(3), ["a" * 126, "b" * 127, 'c"']
    assert integer_digest(x, names) == printed(r, "str(setNames(x, n), vec.len = 7)", x=x, n=names)
