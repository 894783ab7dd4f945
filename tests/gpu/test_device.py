"""device="cuda" gives the processor's bits: on a card, or under Triton's interpreter."""

import itertools
import os
import subprocess
import sys
from types import SimpleNamespace

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse
from torch.overrides import TorchFunctionMode

import rcluster as rc
from rcluster._gpu import passes, shards, tiling
from rcluster._gpu.cards import Card, find_card
from tests.test_extremes import spanning
from tests.test_large_kmeans import KINDS, distinct_start, make

# The interpreter computes in numpy, which warns of what happens in lanes past the last row.
pytestmark = pytest.mark.filterwarnings(
    "ignore:large_kmeans did not converge", "ignore::RuntimeWarning"
)
X = make("duplicated", 700, 9)


def assert_same_fit(x, k, source=None, **options):
    options = {"iter_max": 4, "tol": 0, "seed": 0} | options
    expected = rc.large_kmeans(x, k, **options)
    fit = rc.large_kmeans(x if source is None else source, k, device="cuda", **options)
    for name in ("cluster", "centers", "withinss", "size", "totss", "iter"):
        np.testing.assert_array_equal(getattr(fit, name), getattr(expected, name), name)


@pytest.fixture
def small_blocks(monkeypatch):
    """Rows come in several pieces, and each program takes several turns."""
    monkeypatch.setattr(shards, "_VALUES_IN_PIECE", 16 * 250)
    monkeypatch.setattr(tiling, "MOST_PROGRAMS", 2)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", [(301, 1, 2), (400, 17, 70), (131, 130, 3)], ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_odd_shapes_ties_and_offsets(kind, shape, dtype):
    n, p, k = shape
    x = make(kind, n, p).astype(dtype)
    assert_same_fit(x, k, init=distinct_start(x, k), iter_max=2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"init": "random", "nstart": 2},
        {"init": "k-means++"},
        {"init": X[[0] * 6]},
        {"metric": "cosine"},
        {"scale": "standard", "metric": "cosine"},
        {"weights": np.arange(700) % 3 / 7},
        {"algorithm": "minibatch"},
    ],
    ids=lambda options: "-".join(options),
)
def test_options(options, small_blocks):
    assert_same_fit(X, 6, **options)


@pytest.mark.parametrize("size", [1e-140, 1, 1e140])
def test_one_cluster_and_extreme_units(size):
    assert_same_fit(X * size, 1)
    assert_same_fit(X * size, 3, init=X[:3] * size)


@pytest.mark.parametrize("seed", range(5))
def test_rows_columns_and_weights_of_any_size(seed):
    x, weights, start = spanning(seed)
    weights[-3:] = 0
    assert_same_fit(x, len(start), init=start, weights=weights, iter_max=2)
    assert_same_fit(x, 2, weights=weights, scale="standard", iter_max=1)


def test_rows_that_do_not_fit_are_streamed(monkeypatch, small_blocks):
    uploads, upload = [], Card.stream_in
    monkeypatch.setattr(Card, "stream_in", lambda *args: uploads.append(1) or upload(*args))
    assert_same_fit(X, 5)
    assert len(uploads) == 3
    monkeypatch.setattr(Card, "free_bytes", lambda _: 0)
    assert_same_fit(X, 5)
    assert len(uploads) > 30
    assert_same_fit(X, 5, metric="cosine", weights=np.arange(700) % 3 / 7, scale="standard")


def test_files_frames_and_dask(tmp_path):
    frame = pd.DataFrame(X).rename(columns=str)
    frame.to_parquet(tmp_path / "x.parquet", row_group_size=300)
    np.save(tmp_path / "x.npy", X)
    chunked = da.from_array(X, chunks=((300, 0, 400), -1))
    with da.core.config.set(scheduler="synchronous"):  # the interpreter is not thread-safe
        for source in (frame, tmp_path / "x.parquet", tmp_path / "x.npy", chunked):
            assert_same_fit(X, 4, source)


class Foreign:
    """An array that can be read only through DLPack, as one of CuPy."""

    def __init__(self, tensor):
        self._tensor = tensor

    def __dlpack__(self, **options):
        return self._tensor.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._tensor.__dlpack_device__()


@pytest.mark.parametrize("wrap", [Foreign, lambda tensor: tensor.T.contiguous().T])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16, torch.uint8])
def test_an_array_on_the_card_is_used_where_it_lies(dtype, wrap, monkeypatch):
    monkeypatch.delattr(Card, "stream_in")
    read, points = [], shards.DeviceShard.points
    monkeypatch.setattr(
        shards.DeviceShard, "points", lambda s, b, t: read.append(b.rows) or points(s, b, t)
    )
    tensor = torch.tensor(np.abs(X[:200]) * 10, device=find_card("cuda", None).device).to(dtype)
    given, before = wrap(tensor), tensor.clone()
    held = (tensor.double() if dtype == torch.uint8 else tensor.float()).cpu().numpy()
    assert_same_fit(held, 4, given, init="random")
    assert {rows.data_ptr() for rows in read} == {getattr(given, "_tensor", given).data_ptr()}
    assert tensor.equal(before)


@pytest.mark.parametrize("shape", [(200, 3, 5), (160, 130, 66)], ids=str)
@pytest.mark.parametrize("kind", ["ratings", "duplicated", "outlier"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_predict_and_nearest(metric, kind, shape):
    (n, p, k), options = shape, {"metric": metric, "iter_max": 1, "seed": 0}
    fit = rc.large_kmeans(make(kind, 2 * n, p), k, **options)
    new = pd.DataFrame(make(kind, n, p, 1))
    new.iloc[7] = 0
    pd.testing.assert_series_equal(fit.predict(new, device="cuda"), fit.predict(new))
    for found, expected in zip(
        fit.nearest(new, 3, device="cuda:0"), fit.nearest(new, 3), strict=True
    ):
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    for value in (np.nan, np.inf):
        new.iloc[99, 1] = value
        with pytest.raises(ValueError, match="row 100"):
            fit.predict(new, device="cuda")


def test_more_ties_than_are_settled_at_once():
    x = np.r_[np.eye(30), np.zeros((5, 30)), np.eye(30)[20:] + np.eye(30)[19:-1]]
    assert_same_fit(x, 30, init=np.eye(30)[::-1], iter_max=2)


def test_a_tie_across_tiles_and_lanes_is_settled_between_the_tied_centres(monkeypatch):
    start = np.random.default_rng(0).integers(-9, 10, (200, 8)) * 4.0
    start[130] = start[7] + np.eye(8)[0] * 2
    x = np.r_[start, np.tile((start[7] + start[130]) / 2, (20, 1))]
    _, settled, candidates = tallies(x, start, monkeypatch, iter_max=1)
    assert settled >= 20
    assert candidates <= 2 * settled


def test_empty_documents_and_weights(small_blocks):
    x = X * (np.arange(700) % 9 > 0)[:, None]
    assert_same_fit(x, 5, metric="cosine", weights=np.arange(700) % 3 / 7, scale="minmax")
    assert_same_fit(x, 5, metric="cosine", init="random")


def tallies(x, start, monkeypatch, **options):
    """Return the rows measured, those settled, and their candidates, in all the sweeps."""
    seen, fetch = [], passes.fetch
    monkeypatch.setattr(passes, "fetch", lambda totals: seen.append(fetch(totals)) or seen[-1])
    assert_same_fit(x, len(start), init=start, **options)
    return np.max([found for _, found in seen], axis=0)[:3]


@pytest.mark.parametrize(("outlier", "k"), [(0, 500), (30, 64), (1e3, 64), (1e5, 300), (1e30, 64)])
@pytest.mark.parametrize("widest", [1, 1000])
def test_few_rows_need_full_precision_and_few_centres_each(monkeypatch, k, outlier, widest):
    x = np.random.default_rng(0).normal(size=(1500, 64))
    x[:, 5] *= widest
    x[0] += outlier
    measured, settled, candidates = tallies(x, x[:k], monkeypatch, iter_max=1)
    assert measured > 2000
    assert settled < measured / 10
    assert candidates <= 3 * settled + 2 * k  # the outlier itself may meet them all, in both sweeps


def test_rows_are_skipped_as_on_the_processor():
    x = make("gaussian", 600, 3)
    found, expected = (
        rc.large_kmeans(x, 4, init=x[:4], tol=0, algorithm="Hamerly", device=device).history
        for device in ("cuda", "cpu")
    )
    assert expected["skipped"].max() > 0.8
    np.testing.assert_allclose(found["skipped"], expected["skipped"], atol=0.03)
    plain = rc.large_kmeans(x, 4, init=x[:4], iter_max=9, algorithm="Lloyd", device="cuda")
    assert not plain.history["skipped"].any()


class Operations(TorchFunctionMode):
    """Lists the operations of torch that rcluster asks for, as opposed to Triton."""

    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_function__(self, function, _types, args=(), kwargs=None):
        if sys._getframe(1).f_globals["__name__"].startswith("rcluster."):
            self.names.append(function.__name__)
        return function(*args, **kwargs or {})


@pytest.mark.parametrize(
    "options", [{}, {"metric": "cosine", "scale": "minmax"}, {"weights": np.arange(700) % 3}]
)
def test_an_iteration_waits_for_the_card_twice(small_blocks, options):
    marks, mark = [], lambda *_: marks.append(len(seen.names))
    with Operations() as seen:
        rc.large_kmeans(
            X, 6, init="random", seed=0, iter_max=4, tol=0, device="cuda", callback=mark, **options
        )
    free = ("__get__", "__getitem__", "stride", "numpy")  # views and attributes
    for start, stop in itertools.pairwise(marks[1:]):
        asked = [name for name in seen.names[start:stop] if name not in free]
        assert asked == ["tensor", "zero_", "sum", "empty", "copy_"]  # the first and last wait
    assert len(marks) == 4


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_an_unusable_row_is_named(value, small_blocks):
    x = pd.DataFrame(X, [f"r{i}" for i in range(700)])
    x.loc["r600"] = value
    with pytest.raises(ValueError, match="r600"):
        rc.large_kmeans(x, 3, device="cuda")


def test_the_card_is_chosen_or_refused_by_name(monkeypatch):
    facts = [("Tesla T4", 7, 5, 65_536), ("NVIDIA L4", 8, 9, 101_376)]
    fields = ("name", "major", "minor", "shared_memory_per_block_optin")
    cards = [SimpleNamespace(**dict(zip(fields, each, strict=True))) for each in facts]
    answers = {"is_available": lambda: True, "device_count": lambda: 2, "current_device": lambda: 0}
    for name, answer in (answers | {"get_device_properties": cards.__getitem__}).items():
        monkeypatch.setattr(torch.cuda, name, answer)
    monkeypatch.setenv("TRITON_INTERPRET", "0")
    second = torch.device("cuda:1")
    assert find_card("cuda:1", None) == find_card("cuda", second) == (second, 101_376)
    with pytest.raises(RuntimeError, match=r"Tesla T4 has compute capability 7\.5"):
        rc.large_kmeans(X, 2, device="cuda")
    with pytest.raises(ValueError, match="last card is 'cuda:1'"):
        rc.large_kmeans(X, 2, device="cuda:2")
    with pytest.raises(ValueError, match="'device' should be"):
        rc.large_kmeans(X, 2, device="gpu")
    with pytest.raises(TypeError, match="sparse"):
        rc.large_kmeans(sparse.csr_array(X), 2, device="cuda")
    with pytest.raises(ValueError, match="only the centres of k-means"):
        rc.pam(X[:9], 2).predict(X, device="cuda")


def test_without_a_card_there_is_an_error():
    program = "import rcluster as rc; rc.large_kmeans([1, 2, 3], 2, device='cuda')"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "TRITON_INTERPRET": "0"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=hidden, capture_output=True, text=True
    )
    assert "needs an NVIDIA GPU" in done.stderr
