"""device="cuda" gives the processor's bits: on a card, or under Triton's interpreter."""

import os
import subprocess
import sys

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import torch

import rcluster as rc
from rcluster._gpu import nearest, shards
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
    monkeypatch.setattr(shards, "_VALUES_IN_BLOCK", 16 * 250)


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
    uploads, upload = [], shards._upload
    monkeypatch.setattr(shards, "_upload", lambda *args: uploads.append(1) or upload(*args))
    assert_same_fit(X, 5)
    assert len(uploads) == 3
    monkeypatch.setattr(shards, "_free_bytes", lambda: 0)
    assert_same_fit(X, 5)
    assert len(uploads) > 30


def test_files_frames_and_dask(tmp_path):
    frame = pd.DataFrame(X).rename(columns=str)
    frame.to_parquet(tmp_path / "x.parquet", row_group_size=300)
    np.save(tmp_path / "x.npy", X)
    chunked = da.from_array(X, chunks=((300, 0, 400), -1))
    with da.core.config.set(scheduler="synchronous"):  # the interpreter is not thread-safe
        for source in (frame, tmp_path / "x.parquet", tmp_path / "x.npy", chunked):
            assert_same_fit(X, 4, source)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.int32])
def test_a_tensor_is_used_where_it_lies(dtype, monkeypatch):
    monkeypatch.delattr(shards, "_upload")
    tensor = torch.tensor(X * 10, device=shards.current_device()).to(dtype)
    before = tensor.clone()
    assert_same_fit(
        (tensor.double() if dtype == torch.int32 else tensor.float()).cpu().numpy(), 4, tensor
    )
    assert tensor.equal(before)


def test_few_rows_need_full_precision(monkeypatch):
    settled, settle = [], nearest.settle
    monkeypatch.setattr(nearest, "settle", lambda v, c: settled.append(len(v)) or settle(v, c))
    x = make("gaussian", 1000, 64)
    rc.large_kmeans(x, 64, init=x[:64], iter_max=1, device="cuda")
    assert 0 < max(settled) < 100


@pytest.mark.parametrize(
    ("value", "options"), [(np.nan, {}), (np.inf, {}), (0, {"metric": "cosine"})]
)
def test_an_unusable_row_is_named(value, options, small_blocks):
    x = pd.DataFrame(X, [f"r{i}" for i in range(700)])
    x.loc["r600"] = value
    with pytest.raises(ValueError, match="r600"):
        rc.large_kmeans(x, 3, device="cuda", **options)


def test_without_a_card_there_is_an_error():
    program = "import rcluster as rc; rc.large_kmeans([1, 2, 3], 2, device='cuda')"
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": "", "TRITON_INTERPRET": "0"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=hidden, capture_output=True, text=True
    )
    assert "needs an NVIDIA GPU" in done.stderr
