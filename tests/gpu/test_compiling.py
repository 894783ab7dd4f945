"""Every launch compiles for the cards that people own, and fits them. No card is needed."""

import numpy as np
import pytest
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton.runtime.jit import JITFunction, create_function_from_signature

from rcluster._algorithms.large_kmeans.exact_sums import fixed_point
from rcluster._algorithms.shards.local import TensorReader
from rcluster._algorithms.shards.transforms import new_transform
from rcluster._gpu import nearest, passes, row_kernels, sum_kernels
from rcluster._gpu.cards import Card
from rcluster._gpu.shards import DeviceShard
from rcluster._gpu.totals import new_totals

SHARED_BYTES = {80: 166_912, 86: 101_376, 89: 101_376, 90: 232_448}  # that a program may have


@pytest.fixture
def compiled(monkeypatch):
    """Return a function that makes the launches of a fit, compiling each where Triton would."""

    def launches(capability, p, k=100, dtype=torch.float32, widest=1, others=False):
        target, kernels = GPUTarget("cuda", capability, 32), {}
        backend = make_backend(target)

        def run(kernel, *args, grid, warmup, **named):
            bind = create_function_from_signature(kernel.signature, kernel.params, backend)
            options, *source = kernel._pack_args(backend, named, *bind(*args, **named))
            if others or kernel.__name__ in ("screen", "settle"):
                found = triton.compile(ASTSource(kernel, *source), target, vars(options))
                kernels.setdefault(kernel.__name__, []).append(found)

        monkeypatch.setattr(JITFunction, "run", run)
        card = Card(torch.device("cpu"), SHARED_BYTES[capability])
        shard = DeviceShard(TensorReader(torch.ones(256, p, dtype=dtype)), card=card)
        transform, form = new_transform(p, cosine=True), fixed_point(np.ones(p + 1), -60, 256)
        centres = np.random.default_rng(0).normal(size=(k, p)) * np.r_[widest, np.ones(p - 1)]
        points = shard.points(next(shard.blocks()), transform)
        searcher = nearest.Searcher(card, centres, -np.ones(p), np.ones(p), 256)
        aimed, totals = searcher.aimed_at(centres, np.zeros(k)), new_totals(card, form, k)
        leads = torch.zeros(256, dtype=torch.int32), torch.zeros(256, dtype=torch.float64)
        searcher.relabel(points, searcher.coded(points), aimed, leads, totals)
        if others:
            nearest.squares_to(points, aimed.rows, searcher.ranked(points, aimed, 1)[0])
            passes.moments.column_totals(shard, transform, form, True)
            floats, exact = leads[1], row_kernels.EXACT
            row_kernels.fill_extremes[1, 1](points, floats, leads[0], 256, **exact)
            sum_kernels.add_by_label[(1,)](floats, floats, leads[0], totals, 256, **exact)
        return kernels

    return launches


@pytest.mark.parametrize("p", [3, 128, 700])
@pytest.mark.parametrize("capability", SHARED_BYTES)
def test_the_screen_fits_the_card_and_uses_its_tensor_cores(compiled, capability, p):
    kernels = compiled(capability, p, widest=1000 if p == 128 else 1)
    for kernel in (*kernels["screen"], *kernels["settle"]):
        assert kernel.metadata.shared <= SHARED_BYTES[capability]
    code = kernels["screen"][0].asm["ptx"]
    assert ("wgmma" if capability == 90 else "mma.sync") in code
    assert "cp.async" in code  # as on a card, tiles are fetched ahead


@pytest.mark.parametrize(
    ("capability", "p", "k", "dtype"),
    [(86, 1, 1, torch.bfloat16), (89, 64, 128, torch.uint8), (90, 192, 999, torch.float64)],
)
def test_all_the_kernels_fit_and_round_as_the_processor_does(compiled, capability, p, k, dtype):
    kernels = compiled(capability, p, k, dtype, others=True)
    assert len(kernels) == 11
    for kernel in (each for found in kernels.values() for each in found):
        assert kernel.metadata.shared <= SHARED_BYTES[capability]
        assert "fma.rn.f64" not in kernel.asm["ptx"]
        assert "add.f64" not in kernel.asm["ptx"]  # without .rn, the assembler may fuse it
    code = kernels["fill_factors"][0].asm["ptx"]
    assert "sqrt.rn.f64" in code
    assert "div.rn.f64" in code or "rcp.rn.f64" in code
