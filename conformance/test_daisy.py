import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from conformance.cases import KINDS, assert_as_in_r, case_id, dressed, make_rows, option_grid
from rcluster.validate._comparison import side_by_side


def mixed_frame(rng, n, missing):
    """Return a frame of columns of random types, and a `type` argument for some of them."""
    makers = {
        "real": (lambda: rng.lognormal(size=n).round(1) + 0.1, ["logratio", "ordratio"]),
        "count": (lambda: pd.array(rng.integers(1, 6, n)), ["ordratio", "logratio", "factor"]),
        "flag": (lambda: rng.choice(2, n, p=[0.05, 0.95]) * 1.0, ["symm", "asymm"]),
        "truth": (lambda: pd.array(rng.random(n) < 0.7), ["symm", "asymm"]),
        "group": (lambda: pd.Categorical(rng.choice(list("abd"), n), list("dcba")), ["ordered"]),
        "answer": (lambda: pd.Categorical(rng.choice(["no", "yes"], n), ["no", "yes"]), ["asymm"]),
        "grade": (lambda: pd.Categorical(rng.choice([1, 2, 5], n), range(6), True), ["ordratio"]),
    }
    columns, types = {}, {}
    for position, kind in enumerate(rng.choice(list(makers), rng.integers(1, 7))):
        name, (make, keys) = f"{kind}{position}", makers[kind]
        columns[name] = pd.Series(make()).mask(rng.random(n) < missing)
        if rng.random() < 0.4:
            types.setdefault(str(rng.choice(keys)), []).append(name)
    return pd.DataFrame(columns).assign(size=rng.normal(size=n).round(2)), types


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        missing=(0, 0.15),
        metric=("default", "gower", "manhattan"),
        weighted=(False, True),
        named=(False, True),
        warnType=(True, True, False),
    ),
    ids=case_id,
)
def test_mixed(r, case):
    rng = np.random.default_rng(case["seed"])
    x, types = mixed_frame(rng, int(rng.choice([6, 14, 40])), case["missing"])
    options = {"type": types, "warnType": case["warnType"]}
    if case["metric"] != "default":
        options["metric"] = case["metric"]
    if case["weighted"]:
        options["weights"] = rng.choice([0, 0.1, 0.3, 1, 2.5], x.shape[1])
    assert_as_in_r(r, rc.daisy, x.rename(index="r{}".format) if case["named"] else x, **options)


@pytest.mark.parametrize(
    "case",
    option_grid(
        120,
        kind=KINDS,
        metric=("euclidean", "manhattan", "gower"),
        stand=(False, True),
        form=("array", "named"),
        constant=(False, True),
    ),
    ids=case_id,
)
def test_numeric(r, case):
    rng = np.random.default_rng(case["seed"])
    x = make_rows(rng, case["kind"], int(rng.choice([3, 12, 45])), 4)
    x[:, 2] = 3 if case["constant"] else x[:, 2]
    assert_as_in_r(r, rc.daisy, dressed(x, case["form"]), case["metric"], case["stand"])


@pytest.mark.parametrize("types", [{}, {"asymm": [1, 3], "symm": 2, "ordratio": 7, "logratio": 8}])
def test_flower_and_pam_on_it(r, types):
    d = assert_as_in_r(r, rc.daisy, rc.data("flower"), type=types).result
    assert_as_in_r(r, rc.pam, d, 3, keep_diss=True)


def test_a_size_that_uses_threads(r):
    x, _ = mixed_frame(np.random.default_rng(3), 1200, 0.05)
    assert_as_in_r(r, rc.daisy, x)


@pytest.mark.parametrize(
    ("x", "types", "first"),
    [
        (pd.DataFrame({"a": [1, 1, 1], "b": [0, 1, 2]}), {"asymm": "a"}, 0.25),
        (pd.DataFrame({"a": [1, 5, 9], "b": [2, 3, 4]}), {"ordratio": ["a", "b"]}, 0.5),
        (pd.DataFrame({"a": [1, 2, 9]}), {"factor": "a"}, 1),
    ],
)
def test_faults_that_contradict_the_definition(r, x, types, first):
    comparison = assert_as_in_r(r, rc.daisy, x, type=types)
    assert comparison.announced
    assert comparison.result.values[0] == first


def test_r_skips_the_transforms_without_column_names(r):
    comparison = side_by_side(r, rc.daisy, np.array([[1.0], [10], [100]]), type={"logratio": 1})
    assert comparison.result.values.tolist() == [1, 2, 1]
    assert comparison.differences
    assert comparison.announced


@pytest.mark.parametrize(
    "case",
    option_grid(
        150,
        kind=KINDS,
        method=("pearson", "spearman", "kendall", "manhattan"),
        stand=(False, True),
        form=("array", "named"),
    ),
    ids=case_id,
)
def test_get_dist(r, case):
    rng = np.random.default_rng(case["seed"])
    x = make_rows(rng, case["kind"], int(rng.choice([4, 35, 70])), int(rng.integers(2, 12)))
    arguments = dressed(x, case["form"]), case["method"], case["stand"]
    if case["kind"] == "missing" and case["method"] == "kendall":
        # Here R's warning of a zero standard deviation comes and goes between identical calls.
        found = side_by_side(r, rc.get_dist, *arguments).differences
        assert [text for text in found if not text.startswith("warnings: [] here")] == []
    else:
        assert_as_in_r(r, rc.get_dist, *arguments)
