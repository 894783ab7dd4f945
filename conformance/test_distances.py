import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from conformance.cases import (
    DATA_SETS,
    KINDS,
    assert_as_in_r,
    case_id,
    dressed,
    make_rows,
    option_grid,
)
from rcluster._api.dist import METHODS
from rcluster._r_objects.conversion import as_r
from rcluster.validate._differences import differences

FORMS = ("array", "frame", "named")


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        kind=(*KINDS, "infinite"),
        method=tuple(METHODS),
        form=FORMS,
        diag=(False, True),
        upper=(False, True),
    ),
    ids=case_id,
)
def test_dist(r, case):
    rng = np.random.default_rng(case["seed"])
    shape = rng.choice([1, 2, 5, 12, 33, 70]), rng.integers(1, 12)
    if case["kind"] == "infinite":
        x = rng.choice(
            [0, 1, -2.5, np.nan, np.inf, -np.inf], shape, p=[0.3, 0.3, 0.25, *[0.05] * 3]
        )
    else:
        x = make_rows(rng, case["kind"], *shape) * 10 ** int(rng.choice([0, 0, 0, 6]))
    power = float(rng.choice([0.5, 1, 2, 3, 2.7]))
    x = dressed(x, case["form"])
    assert_as_in_r(r, rc.dist, x, case["method"], case["diag"], case["upper"], power)


@pytest.mark.parametrize("method", METHODS)
def test_dist_on_several_threads_and_past_the_print_limit(r, method):
    x = make_rows(np.random.default_rng(0), "rounded", 1100, 7)
    assert_as_in_r(r, rc.dist, x, method, p=3)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("n", [2, 7, 32, 100])
def test_as_dist_reads_below_the_diagonal(r, n, form, order):
    m = np.asarray(np.random.default_rng(n).random((n, n)).round(3), order=order)
    assert_as_in_r(r, rc.as_dist, dressed(m, form), upper=n == 7)


def test_as_matrix(r):
    d = rc.dist(rc.data("agriculture"))
    np.testing.assert_array_equal(d.as_matrix(), r.evaluate("as.matrix(d)", d=d).array())


@pytest.mark.parametrize(
    "case",
    option_grid(
        150, kind=KINDS, form=FORMS, center=(True, False, "given"), scale=(True, False, "given")
    ),
    ids=case_id,
)
def test_scale(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p = rng.choice([1, 2, 9, 300, 12_000]), rng.integers(2, 7)
    x = make_rows(rng, case["kind"], n, p) + rng.choice([0, 1000])
    if rng.random() < 0.2:
        x = np.column_stack([x[:, 1:], np.full(n, 0.1)])
    center, scale = (
        rng.random(p) if case[name] == "given" else case[name] for name in ("center", "scale")
    )
    assert_as_in_r(r, rc.scale, dressed(x, case["form"]), center, scale)


@pytest.mark.parametrize("name", DATA_SETS)
def test_data_sets_are_those_of_r(r, name):
    ours = rc.data(name)
    theirs = r.evaluate("get(name)", name=name)
    assert list(ours.columns) == theirs.names
    for column in ours:
        mine = as_r(ours[column].reset_index(drop=True))
        assert mine.kind == theirs[column].kind
        assert list(differences(mine, theirs[column], column)) == []
    names = r.evaluate("rownames(as.matrix(get(name)))", name=name).data
    assert names == (None if isinstance(ours.index, pd.RangeIndex) else list(ours.index))
