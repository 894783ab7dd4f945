"""Results go to an .rds file and back unchanged, and files of every release keep opening."""

import datetime
import decimal
import gzip
import os
import pickle
from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from rcluster._inputs.table import Table
from rcluster._r_objects.conversion import as_r, integers
from rcluster._r_objects.rds import parse_rds, unparse_rds
from rcluster._r_objects.values import RValue, strings
from rcluster._results.base import Result, result_classes
from tests.stored import FOLDER, NEW_ROWS, RESULTS, ROWS

INDEXES = {
    "from 0": pd.RangeIndex(12),
    "from 1": pd.RangeIndex(1, 13),
    "stepped": pd.RangeIndex(40, 4, -3, name="id"),
    "huge integers": pd.Index(np.arange(12, dtype=np.uint64) + 2**63),
    "small integers": pd.Index(np.arange(12, dtype=np.int8)[::-1]),
    "nullable": pd.Index([*range(11), None], dtype="Int64"),
    "floats": pd.Index([*np.arange(11) / 7, np.nan]),
    "truths": pd.Index([True, False] * 6),
    "repeated text": pd.Index(["é", "NA", "", 'a"b', "$x$", "日本"] * 2),
    "text with a gap": pd.Index([*"abcdefghijk", None], dtype="string"),
    "numbers as text": pd.Index([f"{n}" for n in range(12, 0, -1)]),
    "mixed": pd.Index([1, "1", 2.5, None, (1, "a"), decimal.Decimal("0.1")] * 2),
    "dates": pd.Index([datetime.date(2020, month, 1) for month in range(1, 13)]),
    "zoned": pd.date_range("2020-10-25", periods=12, freq="30min", tz="Europe/Paris", unit="ns"),
    "durations": pd.to_timedelta([*range(11), None], unit="ns"),
    "periods": pd.period_range("2020-01", periods=12, freq="M"),
    "intervals": pd.interval_range(0, 12, closed="left"),
    "categories": pd.CategoricalIndex([*"cab"] * 4, [*"cbad"], ordered=True),
    "levels": pd.MultiIndex.from_product([[3, 1, 2], [*"wxyz"]], names=["n", None]),
}


def assert_same(found, expected, path="result"):
    """Compare every field, with its type."""
    if isinstance(expected, Result):
        assert type(found) is type(expected), path
        found, expected = (
            r.__getstate__() | ({"_silinfo": r.silinfo} if isinstance(r, rc.Partition) else {})
            for r in (found, expected)
        )
    elif isinstance(expected, Table):
        found, expected = ((t.variables, t.rows, t.schema) for t in (found, expected))
    elif is_dataclass(expected):
        found, expected = (
            {f.name: getattr(v, f.name) for f in fields(v)} for v in (found, expected)
        )
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for key in expected:
            assert_same(found[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, tuple):
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_same(*pair, f"{path}[{place}]")
    elif isinstance(expected, pd.Index):
        pd.testing.assert_index_equal(found, expected, exact="equiv", obj=path)
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(found, expected, check_exact=True, obj=path)
    elif isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(found, expected, check_exact=True, obj=path)
    else:
        np.testing.assert_array_equal(
            found, expected, path, strict=isinstance(expected, np.ndarray)
        )


def there_and_back(result, folder, **options):
    rc.saveRDS(result, folder / "result.rds", **options)
    return rc.readRDS(folder / "result.rds")


def made(name, rows=ROWS):
    rc.set_seed(1)
    return RESULTS[name](rows)


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("form", ["frame", "array", "numbered", "repeated"])
def test_every_result_comes_back_unchanged(name, form, tmp_path):
    forms = {
        "frame": ROWS,
        "array": ROWS.to_numpy(),
        "numbered": ROWS.reset_index(drop=True).round().astype(int),
        "repeated": ROWS.set_axis(INDEXES["repeated text"]),
    }
    result = made(name, forms[form])
    back = there_and_back(result, tmp_path)
    assert_same(back, result)
    assert str(back) == str(result)


def test_every_class_has_a_case():
    final = {kind for kind in result_classes().values() if not kind.__subclasses__()}
    assert final <= {type(made(name)) for name in RESULTS}


@pytest.mark.parametrize("kind", INDEXES)
@pytest.mark.parametrize("name", ["pam", "clara", "kmeans", "hcut", "sorted silhouette"])
def test_every_kind_of_index_comes_back(kind, name, tmp_path):
    result = made(name, ROWS.set_axis(INDEXES[kind]).set_axis(INDEXES[kind][:3], axis="columns"))
    assert_same(there_and_back(result, tmp_path), result)


def test_the_levels_of_a_categorical_column_still_serve_predict(tmp_path):
    iris = rc.data("iris")
    fit = rc.pam(iris, 3)
    new = iris.iloc[::-7].astype({"Species": str})
    assert there_and_back(fit, tmp_path).predict(new).equals(fit.cluster.iloc[::-7])


@pytest.mark.parametrize("name", RESULTS)
def test_the_files_of_format_1_open_whole(name):
    expected, found = made(name), rc.readRDS(FOLDER / "format-1" / f"{name}.rds")
    assert (type(found), str(found)) == (type(expected), str(expected))
    if name in (
        "pam",
        "clara",
        "kmeans",
        "large_kmeans",
        "eclust kmeans",
        "hkmeans",
        "dbscan",
        "Mclust",
    ):
        assert found.predict(NEW_ROWS).equals(expected.predict(NEW_ROWS))
        assert found.cluster.equals(expected.cluster)


@pytest.mark.parametrize(
    "name", ["pam", "clara", "kmeans", "large_kmeans", "eclust kmeans", "eclust pam", "prcomp"]
)
def test_without_rows_a_fit_still_predicts_and_prints(name, tmp_path):
    fit = made(name)
    lean = there_and_back(there_and_back(fit, tmp_path, rows=False), tmp_path)
    assert lean.predict(NEW_ROWS.iloc[:, ::-1]).equals(fit.predict(NEW_ROWS))
    assert str(pickle.loads(pickle.dumps(lean))) == str(lean) != str(lean.summary())
    if name != "prcomp":
        assert lean.size.equals(fit.size)
        with pytest.raises(ValueError, match="rows=False"):
            ROWS.assign(cluster=lean.cluster)
        with pytest.raises(ValueError, match="rows=False"):
            lean.plot(ROWS)


@pytest.mark.parametrize("function", [rc.clara, rc.kmeans, rc.large_kmeans])
def test_without_rows_a_large_fit_takes_kilobytes(function, tmp_path):
    x = pd.DataFrame(np.arange(200_000.0).reshape(-1, 2) % 7).rename(index="row {}".format)
    there_and_back(function(x, 3), tmp_path, rows=False)
    assert (tmp_path / "result.rds").stat().st_size < 3000


@pytest.mark.parametrize("name", ["hclust", "dist", "pam of distances"])
def test_what_cannot_predict_cannot_lose_its_rows(name, tmp_path):
    with pytest.raises(ValueError, match="rows=False"):
        there_and_back(made(name), tmp_path, rows=False)


def test_lazy_labels_are_saved(tmp_path):
    import dask.dataframe as dd

    fit = rc.large_kmeans(dd.from_pandas(ROWS.sort_index(), 2), 2, seed=0)
    assert there_and_back(fit, tmp_path).cluster.equals(fit.cluster.compute())


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    before = there_and_back(made("dist"), tmp_path)
    with pytest.raises(TypeError, match="type complex"):
        there_and_back(rc.dist(pd.Series([1, 2], [1j, 2j])), tmp_path)
    with pytest.raises(TypeError, match="not a DataFrame"):
        there_and_back(ROWS, tmp_path)
    with pytest.raises(FileNotFoundError, match="no folder"):
        there_and_back(before, tmp_path / "absent")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match="descriptor"):
        there_and_back(made("pam"), tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["result.rds"]
    assert_same(rc.readRDS(tmp_path / "result.rds"), before)


def test_a_truncated_or_foreign_file_is_refused(tmp_path):
    whole, path = (FOLDER / "format-1" / "pam.rds").read_bytes(), tmp_path / "fit.rds"
    plain = gzip.decompress(whole)
    cut = [form[: len(form) * tenths // 10] for form in (whole, plain) for tenths in range(10)]
    for content in (*cut, plain[:-1], b"x,y\n1,2\n", pickle.dumps(made("pam"))):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a whole file from saveRDS"):
            rc.readRDS(path)


def edited(name, folder, **changes):
    """Read a stored file after R has replaced components, or parts of the attribute."""

    def changed(value):
        parts = [changes.get(n, part) for n, part in zip(value.names, value.data, strict=True)]
        return RValue("list", parts, value.attributes)

    value = parse_rds((FOLDER / "format-1" / f"{name}.rds").read_bytes())
    value = changed(value).having({"rcluster": changed(value.attribute("rcluster"))})
    (folder / "edited.rds").write_bytes(unparse_rds(value))
    return rc.readRDS(folder / "edited.rds")


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("pam", {"format": integers(2)}, "format 2, from a newer rcluster"),
        ("pam", {"notes": strings(['{"rows": ["os.system", "ls"]}'])}, "damaged Pam"),
        ("kmeans", {"cluster": integers([9] * 12)}, "'cluster' holds impossible values"),
        ("kmeans", {"size": integers([12])}, "size of its 'size'"),
        ("hclust", {"merge": as_r(np.full((11, 2), 10**6))}, "not those of a tree"),
    ],
)
def test_a_newer_or_inconsistent_file_is_refused(name, changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        edited(name, tmp_path, **changes)


def test_what_r_changes_in_a_saved_fit_is_read(tmp_path):
    renamed = pd.Series([1, 2] * 6, [*"abcdefghijkl"])
    assert edited("kmeans", tmp_path, cluster=as_r(renamed)).cluster.equals(renamed)
