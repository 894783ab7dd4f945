"""Data as people hold it gives the clean result, or an error that names the cause."""

import io
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import rcluster as rc

WHOLE = np.random.default_rng(0).integers(0, 30, (40, 3))
GAPPY = np.where(np.arange(120).reshape(40, 3) % 17 == 4, np.nan, WHOLE)
FRAME = pd.DataFrame(GAPPY, columns=["a", "b", "c"])
FUNCTIONS = [lambda x: rc.pam(x, 2), lambda x: rc.clara(x, 2), rc.dist, rc.scale]


def outcome(x):
    fit = rc.pam(x, 3)
    return fit.cluster.tolist(), fit.objective.tolist(), rc.dist(x).values.tobytes()


@pytest.mark.parametrize(
    "held",
    [
        np.asfortranarray(GAPPY),
        np.repeat(GAPPY, 2, axis=1)[:, ::2],
        GAPPY.astype(np.float32),
        GAPPY.astype(np.float16),
        GAPPY.astype(">f8"),
        GAPPY.astype(object),
        np.ma.masked_array(WHOLE, np.isnan(GAPPY)),
        [[None if np.isnan(value) else value for value in row] for row in GAPPY],
        FRAME,
        FRAME.to_records(index=False),
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.convert_dtypes().astype(object),
        FRAME.astype(pd.SparseDtype(float)),
        FRAME.map(lambda value: None if np.isnan(value) else Decimal(int(value))),
        FRAME.set_axis(["a", "a", "a"], axis=1),
        FRAME.set_axis([7] * 40),
        FRAME.set_axis(pd.MultiIndex.from_product([range(8), list("vwxyz")])),
        pl.from_pandas(FRAME),
        pa.Table.from_pandas(FRAME),
    ],
    ids=lambda held: type(held).__name__,
)
def test_every_container_gives_the_same_result(held):
    assert outcome(held) == outcome(GAPPY)
    assert "Medoids" in str(rc.pam(held, 3).summary())


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, bool])
def test_whole_numbers_and_booleans_do_not_wrap_around(dtype):
    assert outcome(WHOLE.astype(dtype)) == outcome(WHOLE.astype(dtype).astype(float))


def test_a_categorical_column_is_its_level_positions():
    levels = pd.Categorical([30, 10, None, 20] * 10, categories=[30, 20, 10])
    coded = FRAME.assign(c=[1, 3, np.nan, 2] * 10).fillna({"a": 0})
    frame = coded.assign(c=levels)
    for held in (frame, pa.Table.from_pandas(frame).to_pandas(types_mapper=pd.ArrowDtype)):
        pd.testing.assert_frame_equal(rc.pam(held, 3).data, rc.pam(coded, 3).data)
    for function in (rc.dist, rc.scale):
        with pytest.raises(ValueError, match="column 'c' of 'x' is categorical"):
            function(frame)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("state,a\nOhio,1\nUtah,2\nIowa,3", r"'state'.*'Ohio'.*index_col="),
        ('a,b\n"1,5",1\n"2,5",2\n"3,5",3', r"'a'.*'1,5'.*decimal=\",\""),
        ("a;b\n1;2\n3;4\n5;6", r"'a;b'.*sep="),
        ("a,b\n1,1\n?,2\n3,3", r"'a'.*'\?'.*na_values="),
        ("g,b\nx,1\ny,2\nx,3", r"'g'.*daisy.*astype\(\"category\"\)"),
    ],
)
def test_a_text_column_is_refused_with_its_likely_cure(function, text, message):
    with pytest.raises(ValueError, match=message):
        function(pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("x", "message"),
    [
        (FRAME.assign(day=pd.Timestamp("2020-01-01")), "'day'.*2020-01-01"),
        (WHOLE * 1j, "complex"),
        (np.empty((0, 3)), "empty"),
        (FRAME[[]], "empty"),
        ([[1, 2], [3]], "differ in length"),
        ([["a", "b"], ["c", "d"]], "text"),
        (np.zeros((3, 3, 3)), "shape"),
        (scipy.sparse.eye(5), "toarray"),
        (None, "NoneType"),
    ],
)
def test_what_is_no_table_of_numbers_is_refused(function, x, message):
    with pytest.raises((TypeError, ValueError), match=message):
        function(x)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.pam(FRAME.replace(WHOLE[5, 1], np.inf), 2), "infinite values, in column"),
        (lambda: rc.pam([[1, None], [2, 2], [None, 3]], 2), r"rows 1, 3 \(counting from 1\)"),
        (lambda: rc.pam([[1, 1], [None, None], [2, 3]], 2), "no values in row 2"),
        (lambda: rc.pam(np.ones((5, 2)), 2, stand=True), "no values"),
        (lambda: rc.pam(WHOLE, True), "'k' must be a number"),
        (lambda: rc.pam(WHOLE, 2, stand="no"), "'stand' must be True or False"),
        (lambda: rc.pam(WHOLE, 2, medoids=[0, 1]), "counts from 1"),
        (lambda: rc.pam(WHOLE, 2, medoids=["p", "q"]), "unknown or not unique: 'p', 'q'"),
        (lambda: rc.pam(WHOLE, 2, variant="f"), "should be one of"),
        (lambda: rc.pam(WHOLE, 2, pamonce=7), "0 to 6"),
        (lambda: rc.pam(WHOLE, 2, diss=True), "non-square"),
        (lambda: rc.pam(rc.as_dist([1, np.inf, 2]), 2), "infinite"),
        (lambda: rc.pam(WHOLE, 2, keepdata=True), "keepdata"),
        (lambda: rc.dist(WHOLE, "m"), "should be one of"),
        (lambda: rc.dist(WHOLE, "minkowski", p=0), "invalid p"),
        (lambda: rc.scale(WHOLE, center=[1, 2]), "length of 'center'"),
        (lambda: rc.silhouette([1, 1, 2]), "Need either"),
        (lambda: rc.silhouette([1, 1, 2], data=WHOLE), "3 labels for 40"),
        (lambda: rc.silhouette([1, 1.5, 2], data=[1, 2, 3]), "integer codes"),
        (lambda: rc.silhouette([1, None, 2], data=[1, 2, 3]), "missing labels, in row 2"),
        (lambda: rc.silhouette([1, 1, 1], data=[1, 2, 3]), "2 to n - 1 clusters"),
        (lambda: rc.silhouette([1, 1, 2], data=[1, 2, None]), "missing or infinite"),
        (lambda: rc.silhouette(rc.pam(WHOLE, 1)), "one cluster"),
        (lambda: rc.silhouette(rc.clara(WHOLE, 2), full=2), "'full' must be"),
        (lambda: rc.set_seed(2**31), "not a valid integer"),
        (lambda: rc.data("Iris"), "choose from"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_medoids_can_start_from_row_names():
    x = rc.data("USArrests")
    fit = rc.pam(x, 2, medoids=["Texas", "Maine"], do_swap=False)
    assert set(fit.medoids.index) == {"Texas", "Maine"}


def test_the_input_is_never_changed():
    x, matrix = GAPPY.copy(), rc.dist(GAPPY).as_matrix().to_numpy(copy=True)
    rc.scale(x), rc.pam(x, 2, stand=True), rc.pam(matrix, 2, diss=True), rc.as_dist(matrix)
    np.testing.assert_array_equal(x, GAPPY)
    assert x.flags.writeable
    assert matrix.flags.writeable


def test_the_distances_of_nbclust_are_matched_to_the_rows_by_name():
    us = rc.scale(rc.data("USArrests"))
    with pytest.warns(rc.DiffersFromR, match="matched by name"):
        found = rc.nbclust(us, rc.pam, diss=rc.dist(us.sort_values("Rape")))
    np.testing.assert_allclose(found.scores, rc.nbclust(us, rc.pam).scores, rtol=1e-12)


def test_numbers_in_polars_need_no_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import polars as pl, rcluster as rc
print(rc.dist(pl.DataFrame({"a": [0, 3, None], "b": [0.0, 4.0, 4.0]})).values[[0, 2]])
"""
    assert subprocess.check_output([sys.executable, "-c", program]) == b"[5. 0.]\n"
