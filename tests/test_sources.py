"""Files and Dask give the in-memory answer, or an error that names the file and the row."""

import decimal
import hashlib
import os
import pickle
import threading
import time
import uuid
import warnings

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr
from distributed import Client, LocalCluster

import rcluster as rc
from rcluster._sources import files, keeping, parquet
from tests.sources import FILES, KINDS, store_fixture  # noqa: F401

N = 6000
RNG = np.random.default_rng(0)
NARROW = (RNG.normal(size=(N, 4)) + RNG.integers(4, size=(N, 1))).round(1)
WIDE = (RNG.normal(size=(N, 50)) + RNG.integers(4, size=(N, 1))).round(1).astype(np.float32)
GAPPY = np.where((RNG.random((N, 4)) < 0.1) & (np.arange(4) > 0), np.nan, NARROW)
UNEVEN = (1, 0, 2500, 37, 0, N - 2538)
LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
pytestmark = pytest.mark.filterwarnings("ignore:large_kmeans did not converge")


def assert_same(fit, expected, *components):
    np.testing.assert_array_equal(np.asarray(fit.cluster), expected.cluster)
    for name in components:
        np.testing.assert_array_equal(getattr(fit, name), getattr(expected, name), name)


def assert_same_kmeans(fit, expected):
    assert_same(fit, expected, "centers", "withinss", "size", "totss", "iter")


def assert_same_clara(fit, expected):
    assert_same(fit, expected, "i_med", "medoids", "sample", "objective", "clusinfo", "diss")
    assert fit.silinfo.widths.equals(expected.silinfo.widths)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("x", "k", "options"),
    [
        (NARROW, 9, {"tol": 0, "iter_max": 25, "weights": np.arange(N) % 3}),
        (WIDE, 140, {"iter_max": 6, "scale": "standard", "metric": "cosine"}),
        (NARROW, 5, {"algorithm": "minibatch", "batch_size": 300, "iter_max": 12}),
        (NARROW, 4, {"init": np.full((4, 4), 50), "algorithm": "Elkan", "iter_max": 6}),
    ],
    ids=["weights", "cosine", "minibatch", "empty clusters"],
)
def test_large_kmeans_gives_the_in_memory_bits(store, kind, x, k, options):
    source, expected = store(kind, x), rc.large_kmeans(x, k, seed=0, **options)
    fit = rc.large_kmeans(source, k, seed=0, **options)
    assert_same_kmeans(fit, expected)
    np.testing.assert_array_equal(np.asarray(fit.predict(source)), expected.cluster)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("x", "options"),
    [
        (NARROW, {"samples": 8}),
        ((NARROW * 3).astype(np.int16), {"stand": True, "metric": "manhattan", "rngR": True}),
        (np.c_[NARROW, np.ones(N)], {"stand": True, "correct_d": True, "pamLike": True}),
        (np.c_[NARROW, np.ones(N)], {"metric": "jaccard"}),
        (GAPPY, {"correct_d": True, "samples": 8}),
        (GAPPY, {"correct_d": False, "stand": True, "metric": "manhattan", "rngR": True}),
        (np.c_[GAPPY, np.full(N, np.nan)], {"correct_d": True, "stand": True}),
        (np.sign(GAPPY[:, :2] - 1).clip(0), {"correct_d": True}),
        (GAPPY, {"correct_d": True, "metric": "jaccard"}),
    ],
    ids=[
        *("plain", "integers", "constant column", "jaccard"),
        *("gaps", "gaps and scaling", "an empty column", "gaps and ties", "gaps and jaccard"),
    ],
)
def test_clara_gives_the_in_memory_bits(store, kind, x, options):
    source, fits, messages = store(kind, x), [], []
    for given in (source, x):
        rc.set_seed(1)
        with warnings.catch_warnings(record=True, action="always") as caught:
            fits.append(rc.clara(given, 5, **options))
        messages.append([str(each.message).rpartition("is empty")[2] for each in caught])
    assert messages[0] == messages[1]
    assert_same_clara(*fits)
    assert fits[0].data is None
    np.testing.assert_array_equal(np.asarray(fits[1].predict(source)), fits[1].predict(x))


def test_columns_are_chosen_and_matched_by_name(tmp_path):
    frame = rc.data("USArrests").assign(note="text")
    frame.to_parquet(tmp_path / "us.parquet")
    expected = rc.large_kmeans(frame[["Rape", "Murder"]], 3, seed=0)
    for source in (tmp_path / "us.parquet", frame, dd.from_pandas(frame, npartitions=3)):
        fit = rc.large_kmeans(source, 3, columns=["Rape", "Murder"], seed=0)
        assert fit.centers.equals(expected.centers)
        np.testing.assert_array_equal(np.asarray(fit.predict(source)), expected.cluster)
        assert list(rc.clara(source, 2, columns=["Rape", "Murder"]).medoids) == ["Rape", "Murder"]
        with pytest.raises(ValueError, match="'note'"):
            rc.large_kmeans(source, 3)


def test_the_labels_of_dask_are_lazy_and_aligned():
    frame = dd.from_pandas(rc.data("USArrests"), npartitions=4)
    frame = frame[frame["Murder"] > 5]
    for function, options in ((rc.large_kmeans, {"seed": 0}), (rc.clara, {})):
        fit, expected = (function(x, 3, **options) for x in (frame, frame.compute()))
        assert isinstance(fit.cluster, dd.Series)
        assert "lazy" in str(fit)
        pd.testing.assert_series_equal(fit.cluster.compute(), expected.cluster)


@pytest.mark.parametrize(("function", "value"), [(rc.large_kmeans, np.nan), (rc.clara, np.inf)])
@pytest.mark.parametrize("kind", KINDS)
def test_an_unusable_value_is_named_with_its_file_and_row(store, kind, function, value):
    x = NARROW.copy()
    x[[4321, 5000], 2] = value
    place = "'x'" if "dask" in kind else "rows/2.parquet.*3,322" if "folder" in kind else "rows"
    with pytest.raises(ValueError, match=f"row 4322 .*{place}"):
        function(store(kind, x), 3)


@pytest.mark.parametrize(
    ("kind", "victim", "message"),
    [
        ("npy", "rows.npy", r"rows.npy is truncated: it ends in row 2,999 of 6,000"),
        ("zarr", "rows/c/3/0", r"rows 2,701 to 3,600 of .*rows cannot be read"),
        ("parquet folder", "rows/2.parquet", r"2.parquet cannot be read"),
    ],
)
def test_a_truncated_file_is_named(store, tmp_path, kind, victim, message):
    source = store(kind, NARROW)
    os.truncate(tmp_path / victim, (tmp_path / victim).stat().st_size // 2)
    with pytest.raises(ValueError, match=message):
        rc.large_kmeans(source, 3)


def test_a_changed_schema_is_named(store):
    folder = store("parquet folder", NARROW)
    pd.read_parquet(folder / "2.parquet").astype({"v1": str}).to_parquet(folder / "2.parquet")
    with pytest.raises(ValueError, match=r"changes at row 1,001, in .*2.parquet: column 'v1'"):
        rc.large_kmeans(folder, 3)
    with pytest.raises(FileNotFoundError):
        rc.large_kmeans(folder / "absent.npy", 3)
    with pytest.raises(ValueError, match=r"use 'k-means\|\|'"):
        rc.large_kmeans(folder / "0.parquet", 3, init="k-means++")


def test_a_writable_map_is_not_written(store, tmp_path):
    path = tmp_path / store("npy", NARROW)
    before, mapped = hashlib.sha256(path.read_bytes()).digest(), np.load(path, mmap_mode="r+")
    rc.large_kmeans(mapped, 3, scale="minmax"), rc.clara(mapped, 3, stand=True)
    mapped.flush()
    assert hashlib.sha256(path.read_bytes()).digest() == before


def test_blocks_that_cannot_have_changed_are_not_read(store, monkeypatch):
    x = np.r_[np.linspace(0, 1, 1800), 1e3 + np.linspace(0, 1, N - 1800) ** 3][:, None]
    source, read, reads = store("zarr", x), files.StoreReader.read, []

    def counting(self, rows):
        reads.extend([rows.start] * (rows.stop > rows.start))
        return read(self, rows)

    monkeypatch.setattr(files.StoreReader, "read", counting)
    fit = rc.large_kmeans(source, 4, init=x[[0, -3, -2, -1]], tol=0)
    assert reads.count(0) <= 5 < fit.iter


def test_a_cluster_of_processes_survives_the_loss_of_a_worker():
    expected = rc.large_kmeans(WIDE, 70, seed=0, iter_max=12, tol=0)
    expected_clara = rc.clara(NARROW, 4)
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        killed = []

        def kill_a_worker(iteration, _centres):
            if iteration == 4:
                killed.append(max(client.has_what().items(), key=lambda item: len(item[1]))[0])
                psutil.Process(client.run(os.getpid)[killed[0]]).kill()

        x = da.from_array(WIDE, chunks=(UNEVEN, -1))
        fit = rc.large_kmeans(x, 70, seed=0, iter_max=12, tol=0, callback=kill_a_worker)
        assert killed[0] not in client.has_what()
        assert isinstance(fit.cluster, da.Array)
        assert_same_kmeans(fit, expected)
        assert_same_clara(rc.clara(da.from_array(NARROW, chunks=(UNEVEN, -1)), 4), expected_clara)


def test_a_fit_on_a_dask_frame_has_its_summary_and_fitted_rows():
    frame = pd.DataFrame(NARROW, np.arange(N) * 2, [*"abcd"])
    lazy, held = (rc.large_kmeans(x, 3, seed=0) for x in (dd.from_pandas(frame, 3), frame))
    assert str(lazy.summary()) == str(held.summary())
    pd.testing.assert_frame_equal(lazy.fitted(), held.fitted())


def test_a_null_list_in_parquet_is_a_missing_row(tmp_path):
    lists = pa.array([[1.0, 2.0], [3.0, 4.0], None, [5.0, 6.0]], pa.list_(pa.float64()))
    pq.write_table(pa.table({"v": lists}), tmp_path / "x.parquet")
    with pytest.raises(ValueError, match=r"missing.*row 3"):
        rc.large_kmeans(tmp_path / "x.parquet", 2)


KEYS = pd.DataFrame({"key": range(50), "name": "some text"})
HELD_ON_DASK = {
    "many files": lambda frame, folder: (frame.to_parquet(folder), dd.read_parquet(folder))[1],
    "repeated row names": lambda frame, _: frame.reset_index(drop=True),
    "shuffled": lambda frame, _: frame.shuffle("key"),
    "sorted": lambda frame, _: frame.set_index("key"),
    "merged": lambda frame, _: frame.merge(dd.from_pandas(KEYS, 4), on="key", broadcast=False),
}


@pytest.mark.parametrize("how", HELD_ON_DASK)
@pytest.mark.parametrize("function", [rc.large_kmeans, rc.clara])
def test_labels_line_up_with_a_dask_frame_however_it_was_made(tmp_path, function, how):
    table = pd.DataFrame(WIDE[:, :10] + RNG.random((N, 10)), columns=[*"abcdefghij"])
    frame = HELD_ON_DASK[how](dd.from_pandas(table.assign(key=np.arange(N) % 50), 12), tmp_path)
    fit = function(frame, 4, columns=["a", "b"])
    for kept in (["a", "b", "cluster"], [*frame.columns, "cluster"]):
        labelled = frame.assign(cluster=fit.cluster)[kept].compute()
        assert len(labelled) == N
        np.testing.assert_array_equal(labelled["cluster"], fit.predict(labelled))


@pytest.mark.parametrize("kind", KINDS)
def test_a_medoid_that_ties_with_another_keeps_its_own_label(store, kind):
    x = np.outer(np.arange(N) % 2, [1.0, 2, 3, 4])
    found, expected = rc.clara(store(kind, x), 4), rc.clara(x, 4)
    assert sorted(expected.clusinfo["size"])[:2] == [1, 1]
    assert_same_clara(found, expected)


@pytest.mark.parametrize("function", [rc.large_kmeans, rc.clara])
def test_chunks_that_change_between_passes_are_refused(monkeypatch, function):
    monkeypatch.setattr(keeping, "SHARE_OF_MEMORY", 0)
    rng = np.random.default_rng(0)
    x = da.from_array(NARROW, (2000, -1))
    np.testing.assert_array_equal(rc.clara(x, 3).cluster, rc.clara(NARROW, 3).cluster)
    with pytest.raises(ValueError, match="another order"):
        function(x.map_blocks(lambda rows: rng.permutation(rows)), 3)


def test_parquet_as_pandas_writes_it(tmp_path):
    path, expected = tmp_path / "x.parquet", rc.large_kmeans(NARROW, 3, seed=0)
    tables = [
        (pd.DataFrame({"id": "text", "vector": list(NARROW)}), "vector"),
        (pd.DataFrame(NARROW).map(lambda value: decimal.Decimal(f"{value:.1f}")), None),
        (pd.DataFrame(NARROW[:, ::-1]).rename(index=str), [4, 3, 2, 1]),
    ]
    for table, columns in tables:
        table.rename(columns=str).to_parquet(path, row_group_size=1000)
        found = rc.large_kmeans(path, 3, seed=0, columns=columns)
        np.testing.assert_array_equal(found.centers, expected.centers)
    numbered = pd.DataFrame(NARROW, columns=[3, 1, 2, 0])
    fit = rc.pam(numbered[:50], 3)
    np.testing.assert_array_equal(fit.predict(path), fit.predict(tables[2][0][[3, 1, 2, 0]]))


def test_lists_of_unequal_length_are_named(tmp_path):
    pd.DataFrame({"v": [[1, 2], [3, 4], [5], [6, 7, 8]]}).to_parquet(tmp_path / "x.parquet")
    with pytest.raises(ValueError, match=r"1 values, not 2, in .*x.parquet, where it is row 3"):
        rc.large_kmeans(tmp_path / "x.parquet", 2)


def test_a_folder_is_read_in_the_order_of_pandas(tmp_path):
    dd.from_pandas(pd.DataFrame(NARROW, columns=[*"abcd"]), 12).to_parquet(tmp_path)
    found, expected = (rc.large_kmeans(x, 3, seed=0) for x in (tmp_path, pd.read_parquet(tmp_path)))
    np.testing.assert_array_equal(found.cluster, expected.cluster)


@pytest.mark.parametrize("name", ["x.csv", "x.h5", "x.zarr"])
def test_a_path_of_another_format_gets_advice(name):
    with pytest.raises(ValueError, match="its own library"):
        rc.large_kmeans(name, 2)
    with pytest.raises(TypeError, match="read that first"):
        rc.kmeans(name, 2)


@pytest.mark.parametrize("function", [rc.large_kmeans, rc.clara])
def test_the_labels_of_a_file_go_by_position_whatever_index_it_stores(tmp_path, function):
    shuffled = pd.DataFrame(NARROW, columns=[*"abcd"]).sample(frac=1, random_state=0)
    shuffled.to_parquet(tmp_path / "x.parquet")
    fit = function(tmp_path / "x.parquet", 3)
    labelled = pd.read_parquet(tmp_path / "x.parquet").assign(cluster=fit.cluster)
    np.testing.assert_array_equal(labelled["cluster"], fit.predict(shuffled))


@pytest.mark.parametrize("how", ["sorted", "shuffled"])
def test_clara_names_the_rows_of_a_dask_frame_by_their_index(how):
    table = pd.DataFrame(NARROW + RNG.random((N, 4)), np.arange(N)[::-1] * 3, [*"abcd"])
    frame = dd.from_pandas(table, 5)
    fit = rc.clara(frame.shuffle("a") if how == "shuffled" else frame, 3)
    pd.testing.assert_frame_equal(table.loc[fit.medoids.index], fit.medoids)
    np.testing.assert_array_equal(rc.dist(table.loc[fit.sample]), fit.diss)


def test_weights_are_matched_to_a_dask_frame_by_name():
    table = pd.DataFrame(NARROW, columns=[*"abcd"])
    weights = pd.Series(RNG.random(N)).sample(frac=1, random_state=0)
    found = rc.large_kmeans(dd.from_pandas(table, 4), 3, weights=weights, seed=0)
    assert_same_kmeans(found, rc.large_kmeans(table, 3, weights=weights.sort_index(), seed=0))


@pytest.mark.parametrize("rows", [N, 100], ids=["as long", "shorter"])
@pytest.mark.parametrize("kind", ["small npy", "npy", "memmap", "parquet", "zarr"])
def test_a_file_that_is_saved_again_ends_the_fit(store, tmp_path, monkeypatch, kind, rows):
    source, other = store(kind.removeprefix("small "), NARROW), NARROW[::-1][:rows]
    if kind == "small npy":
        monkeypatch.undo()

    def save_again(*_):
        time.sleep(0.02)  # a file's time is that coarse
        if kind == "zarr":
            zarr.open_array(tmp_path / "rows", mode="r+")[:rows] = other
        else:
            store(kind.removeprefix("small ").replace("memmap", "npy"), other)

    with pytest.raises(ValueError, match="was changed while it was being read"):
        rc.large_kmeans(source, 5, seed=0, callback=save_again)


@pytest.mark.parametrize("kind", ["dask array", "dask frame"])
@pytest.mark.parametrize("function", [rc.large_kmeans, rc.clara])
def test_a_fit_on_dask_is_pickled_without_its_rows(store, kind, function):
    fit = function(store(kind, WIDE), 3)
    content = pickle.dumps(fit)
    assert len(content) < WIDE.nbytes / 5
    loaded = pickle.loads(content)
    np.testing.assert_array_equal(loaded.cluster, fit.cluster.compute())
    np.testing.assert_array_equal(loaded.predict(WIDE), loaded.cluster)


def test_predict_finds_the_fits_column_of_lists(tmp_path):
    path = tmp_path / "x.parquet"
    pd.DataFrame({"id": range(N), "other": list(WIDE), "e": list(NARROW)}).to_parquet(path)
    for fit in (rc.large_kmeans(path, 2, columns=["e"]), rc.clara(path, 2, columns=["e"])):
        np.testing.assert_array_equal(fit.predict(path), fit.cluster)


def test_parts_may_be_empty_or_of_other_numeric_types_or_listed(tmp_path):
    table = pd.DataFrame(NARROW, columns=[*"abcd"])
    table.loc[:999, "a"] = 1
    parts = [pd.DataFrame({"a": []}, dtype=object), table[:1000].astype({"a": int}), table[1000:]]
    paths = [tmp_path / f"{number}.parquet" for number in range(3)]
    for part, path in zip(parts, paths, strict=True):
        part.to_parquet(path)
    for source in (tmp_path, paths, tuple(map(str, paths))):
        assert_same_kmeans(rc.large_kmeans(source, 3, seed=0), rc.large_kmeans(table, 3, seed=0))


@pytest.mark.parametrize(
    "options", [{"n_workers": 1, "memory_limit": 0}, {"n_workers": 0}], ids=str
)
def test_small_rows_are_made_once_when_a_cluster_names_no_capacity(tmp_path, options):
    def made(rows):
        (tmp_path / uuid.uuid4().hex).touch()
        return rows

    x = da.from_array(NARROW, (2000, -1)).map_blocks(made, meta=NARROW[:0])
    with LocalCluster(**LOOPBACK, **options) as cluster, Client(cluster):
        threading.Timer(0.3, cluster.scale, [1]).start()
        assert rc.large_kmeans(x, 3, seed=0).iter > 2
    assert len(list(tmp_path.iterdir())) == 3


def test_bounds_stay_with_chunks_that_are_not_kept(monkeypatch):
    monkeypatch.setattr(keeping, "SHARE_OF_MEMORY", 0)
    x = da.from_array(NARROW, (500, -1)).map_blocks(np.copy)
    expected = rc.large_kmeans(NARROW, 6, init=NARROW[:6], iter_max=15, tol=0)
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster):
        fit = rc.large_kmeans(x, 6, init=NARROW[:6], iter_max=15, tol=0)
    assert_same_kmeans(fit, expected)
    assert fit.history["skipped"].mean() > 0.85 * expected.history["skipped"].mean()


@pytest.mark.parametrize("kind", FILES)
@pytest.mark.parametrize("room", [1e9, 300_000], ids=["all", "some"])
def test_what_fits_in_memory_is_decoded_once(store, monkeypatch, kind, room):
    source, decoded = store(kind, WIDE), []
    monkeypatch.setattr(keeping, "SHARE_OF_MEMORY", 1)
    monkeypatch.setattr(keeping, "available_bytes", lambda: room)
    for reader in (files.NpyReader, files.StoreReader, parquet.ParquetReader):

        def counted(self, rows, read=reader.read):
            found = read(self, rows)
            decoded.append(len(found) * isinstance(rows, slice))
            return found

        monkeypatch.setattr(reader, "read", counted)
    for function, check in ((rc.clara, assert_same_clara), (rc.large_kmeans, assert_same_kmeans)):
        options = {} if function is rc.clara else {"seed": 0}
        decoded.clear()
        check(fit := function(source, 4, **options), function(WIDE, 4, **options))
        assert fit.data is None
        assert kind == "memmap" or (sum(decoded) == N if room > WIDE.nbytes else sum(decoded) > N)


def test_a_row_of_nothing_but_gaps_is_named_in_a_file(store):
    x = GAPPY.copy()
    x[4320] = np.nan
    with pytest.raises(ValueError, match=r"Observation 4321 has \*only\* NAs"):
        rc.clara(store("parquet", x), 3, correct_d=True)


def test_weights_may_name_a_column(tmp_path):
    table = pd.DataFrame(WIDE[:, :3], columns=[*"abc"]).assign(w=np.arange(N) % 4 / 3)
    table = table[["a", "w", "b", "c"]]
    table.to_parquet(path := tmp_path / "x.parquet", row_group_size=900)
    expected = rc.large_kmeans(table[[*"abc"]], 3, weights=table["w"], seed=0)
    lazy = dd.from_pandas(table, 4)
    for source in (table, path, lazy, pa.table(table), pl.from_pandas(table)):
        assert_same_kmeans(fit := rc.large_kmeans(source, 3, weights="w", seed=0), expected)
        np.testing.assert_array_equal(np.asarray(fit.predict(source)), expected.cluster)
        both = rc.large_kmeans(source, 2, weights="w", columns=["w", "a"], seed=0)
        assert list(both.centers) == ["w", "a"]
        with pytest.raises(ValueError, match="'v'"):
            rc.large_kmeans(source, 3, weights="v")
    shuffled = rc.large_kmeans(lazy.shuffle("a"), 3, weights="w", init=expected.centers, tol=0)
    in_order = rc.large_kmeans(table, 3, weights="w", init=expected.centers, tol=0)
    assert shuffled.centers.equals(in_order.centers)
    with pytest.raises(TypeError, match="only of a frame or a Parquet file"):
        rc.large_kmeans(WIDE, 3, weights="w")


LISTS = pa.array(list(WIDE))
IN_LISTS = {
    "arrays": pd.DataFrame({"id": "text", "e": list(WIDE)}),
    "Arrow's type": pa.table({"id": ["text"] * N, "e": LISTS}).to_pandas(
        types_mapper=pd.ArrowDtype
    ),
    "Arrow": pa.table({"id": ["text"] * N, "e": LISTS}),
    "polars' lists": pl.DataFrame({"id": ["text"] * N, "e": LISTS}),
    "polars' arrays": pl.DataFrame({"id": ["text"] * N, "e": WIDE}),
}


@pytest.mark.parametrize("kind", IN_LISTS)
def test_a_column_of_lists_in_memory_is_a_matrix(kind, tmp_path):
    table = IN_LISTS[kind]
    fit = rc.large_kmeans(table, 3, columns="e", seed=0)
    assert_same_kmeans(fit, rc.large_kmeans(WIDE, 3, seed=0))
    medoids = rc.clara(table, 3, columns=["e"], stand=True)
    np.testing.assert_array_equal(medoids.cluster, rc.clara(WIDE, 3, stand=True).cluster)
    IN_LISTS["arrays"].to_parquet(tmp_path / "x.parquet")
    for each in (fit, medoids):
        for new in (table, WIDE, tmp_path / "x.parquet"):
            np.testing.assert_array_equal(each.predict(new), each.cluster)


def test_lists_in_memory_that_are_no_matrix_are_named():
    def fit(*lists):
        return rc.large_kmeans(pd.Series(lists, [*"abc"]), 2)

    assert fit([1, 2], (3, 4), [50, 60]).cluster.index.tolist() == [*"abc"]
    with pytest.raises(ValueError, match="1 values, not 2, in row 'c'"):
        fit([1, 2], [3, 4], [5])
    for gap in (None, [3, None]):
        with pytest.raises(ValueError, match=r"missing.*row 'b'"):
            fit([1, 2], gap, [5, 6])
    with pytest.raises(TypeError, match="must be numbers"):
        fit(["a"], ["b"], ["c"])
    with pytest.raises(ValueError, match="'e' of 'x' holds lists"):
        rc.large_kmeans(IN_LISTS["arrays"].assign(id=1), 2)


@pytest.mark.parametrize("kind", ["parquet", "parquet folder"])
def test_parquet_is_read_by_url(store, kind):
    url = store(kind, NARROW).as_uri()
    for source in (url, [url]):
        assert_same_kmeans(rc.large_kmeans(source, 3, seed=0), rc.large_kmeans(NARROW, 3, seed=0))
    assert_same_clara(rc.clara(url, 3), rc.clara(NARROW, 3))
    with pytest.raises(FileNotFoundError):
        rc.large_kmeans(f"{url}-absent", 3)
    with pytest.raises(ValueError, match="cannot be read"):
        rc.large_kmeans("nonesuch://rows.parquet", 3)
