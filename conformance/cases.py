"""Seeded inputs, most of them rich in ties, and the check that every test ends with."""

import itertools

import numpy as np
import pandas as pd

import rcluster as rc
from rcluster._rbase.stream import stream
from rcluster.validate._comparison import side_by_side

COMPLETE_KINDS = ("gaussian", "rounded", "ratings", "duplicated", "binary", "tenths")
KINDS = (*COMPLETE_KINDS, "missing")
DATA_SETS = (
    *("USArrests", "iris", "ruspini", "xclara", "faithful", "mtcars"),
    *("agriculture", "votes.repub", "flower"),
)


def make_rows(rng, kind, n, p):
    """Return an n x p array of the given kind."""
    groups = rng.normal(0, 2, (4, p))[rng.integers(4, size=n)] + rng.normal(size=(n, p))
    match kind:
        case "gaussian":
            return groups
        case "rounded":
            return groups.round(1)
        case "ratings":
            return rng.integers(1, 6, (n, p))
        case "duplicated":
            return groups.round(2)[rng.integers(1 + n // 3, size=n)]
        case "binary":
            return rng.integers(0, 2, (n, p)).astype(float)
        case "tenths":
            return rng.integers(0, 8, (n, p)) / 10
        case "missing":
            gaps = rng.random((n, p)) < rng.uniform(0.03, 0.2)
            gaps[:, 0] &= rng.random() < 0.2  # now and then, a pair shares no variable
            return np.where(gaps, np.nan, groups.round(1))
    raise ValueError(kind)


def dressed(x, form):
    """Return `x` as an array, as a frame, or as a frame with row names."""
    if form == "array":
        return x
    frame = pd.DataFrame(x, columns=[f"v{j}" for j in range(x.shape[1])])
    return frame.set_axis([f"r{i * i}" for i in range(len(x))]) if form == "named" else frame


def option_grid(count, **choices):
    """Draw `count` combinations, and make sure that they cover every pair of options."""
    rng = np.random.default_rng(len(choices))

    def covers(picks):
        return all(
            len(set(zip(picks[a], picks[b], strict=True))) == len(choices[a]) * len(choices[b])
            for a, b in itertools.combinations(choices, 2)
        )

    draws = (
        {name: rng.integers(len(values), size=count) for name, values in choices.items()}
        for _ in range(100)
    )
    picks = next(filter(covers, draws))
    return [
        {"seed": seed} | {name: values[picks[name][seed]] for name, values in choices.items()}
        for seed in range(count)
    ]


def case_id(case):
    return "-".join(str(value) for value in case.values())


def seed_stream(seed):
    """Seed R's stream, under the old sample kind for every third seed."""
    stream.seed(seed, rounding=seed % 3 == 0)


def assert_as_in_r(r, function, *args, seed=0, **kwargs):
    """Hold a call to the promise: R's result with `r_faults`, and without unless we warn."""
    seed_stream(seed)
    with rc.options(r_faults=True):
        faithful = side_by_side(r, function, *args, **kwargs)
    assert not faithful.differences, faithful.differences
    assert not faithful.announced, faithful.announced

    seed_stream(seed)
    default = side_by_side(r, function, *args, **kwargs)
    assert bool(default.differences) == bool(default.announced), default
    return default
