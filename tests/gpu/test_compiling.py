"""The kernels compile for an H100, with the instructions that they rely on. No card is needed."""

import pytest
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from rcluster._gpu import kernels


def assembly(kernel, types, constants, **options):
    signature = dict(
        zip(kernel.arg_names, types.split() + ["constexpr"] * len(constants), strict=True)
    )
    source = ASTSource(kernel, signature, constants)
    return triton.compile(source, GPUTarget("cuda", 90, 32), options).asm["ptx"]


@pytest.mark.parametrize("p", [3, 128, 700])
def test_screening_uses_tensor_cores(p):
    length = kernels.code_length(p)
    constants = {"LENGTH": length, "STEP": min(length, 128), "ROWS": 128, "WIDTH": 64}
    types = "*fp16 *fp16 *fp32 *i32 *fp32 *fp32 i32 i32"
    assert "wgmma" in assembly(kernels._screen, types, constants, num_warps=8)


@pytest.mark.parametrize(
    ("kernel", "types", "constants"),
    [
        (kernels._settle, "*fp64 *fp64 *i32 i32 i32 i32", {"ROWS": 16, "WIDTH": 64}),
        (
            kernels._sum_squares,
            "*fp64 *fp64 i32 i32",
            {"ROWS": 128, "LINE": 8, "INVERSE_ROOT": False},
        ),
    ],
)
def test_exact_sums_are_not_fused(kernel, types, constants):
    assert "fma.rn.f64" in assembly(kernel, types, constants, enable_fp_fusion=True)
    assert "fma.rn.f64" not in assembly(kernel, types, constants, enable_fp_fusion=False)


def test_the_inverse_root_is_rounded_correctly():
    constants = {"ROWS": 128, "LINE": 8, "INVERSE_ROOT": True}
    code = assembly(kernels._sum_squares, "*fp64 *fp64 i32 i32", constants, enable_fp_fusion=False)
    assert "sqrt.rn.f64" in code
    assert "div.rn.f64" in code or "rcp.rn.f64" in code
