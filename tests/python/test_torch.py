"""Kernels and einsum on PyTorch's tensors."""

import subprocess
import sys

import numpy as np
import pytest

import tilewright as tw

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def torch():
    module = pytest.importorskip("torch")
    module.manual_seed(1)
    return module


def doubling(element):
    tensor = f"{element}[M, N] strided"
    return tw.parse(f"kernel k(x: {tensor}) -> (y: {tensor}) {{ y[i, j] = 2 * x[i, j] }}").load()


@pytest.mark.parametrize(
    ("element", "name"),
    [("f32", "float32"), ("f16", "float16"), ("bf16", "bfloat16"), ("i64", "int64")],
)
@pytest.mark.parametrize("shape", [(7, 13), (0, 3), (1, 1)])
def test_tensors_give_tensors(torch, element, name, shape):
    x = (9 * torch.rand(shape)).to(getattr(torch, name))
    torch.testing.assert_close(doubling(element)(x), 2 * x, rtol=0, atol=0)


def test_views_are_not_copied(torch):
    double, a = doubling("f32"), torch.rand(5, 8)
    for view in (a.T, a[1:, 2::3], a[0].expand(3, 8)):
        assert torch.equal(double(view), 2 * view)
    odd = a[:, 1::2]
    assert double(a[:, ::2], odd) is odd
    assert torch.equal(a[:, 1::2], 2 * a[:, ::2])
    with pytest.raises(tw.ArgumentError, match="'y' overlaps"):
        double(a, a.numpy())


def test_one_tensor_among_the_arguments_decides(torch):
    total, count = tw.parse("""
    kernel k(x: f32[N], mask: u8[N]) -> (total: f32[], count: i32[]) {
      total[] = sum(i) x[i] * f32(mask[i])
      count[] = sum(i) i32(mask[i])
    }""").load()(np.float32([1, 2, 4]), torch.tensor([True, False, True]))
    torch.testing.assert_close((total, count), (torch.tensor(5.0), torch.tensor(2).int()))


def test_lazy_views_give_their_values(torch):
    z = torch.randn(3, 4, dtype=torch.complex64)
    negated = z.conj().imag
    assert negated.is_neg()
    assert torch.equal(doubling("f32")(negated), -2 * z.imag)
    torch.testing.assert_close(tw.einsum("ij,ij", z.conj(), z), (z.conj() * z).sum())
    with pytest.raises(tw.ArgumentError, match="'y' is a result, but is a negated"):
        doubling("f32")(torch.ones(3, 4), negated)


def test_no_gradient_is_lost_in_silence(torch):
    double, weight = doubling("f32"), torch.nn.Parameter(torch.ones(2, 3))
    with pytest.raises(tw.ArgumentError, match="'x' requires grad"):
        double(weight)
    with torch.no_grad():
        assert torch.equal(double(weight), 2 * weight)
    with torch.inference_mode():
        assert torch.equal(double(weight, torch.empty(2, 3)), 2 * weight)
    saved = torch.ones(2, 3)
    loss = (weight * saved).sum()
    double(torch.ones(2, 3), saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_tensor_without_plain_memory_is_named(torch):
    x = torch.ones(2, 3)
    for tensor, message in [
        (x.to("meta"), "is on the device meta"),
        (x.to_sparse(), "cannot be shared through DLPack"),
        (x.to(torch.float8_e4m3fn), "has 8-bit elements"),
    ]:
        with pytest.raises(tw.ArgumentError, match=f"'x' {message}"):
            doubling("f32")(tensor)
        with pytest.raises(tw.ArgumentError, match=f"'operand 0' {message}"):
            tw.einsum("ij->", tensor)


@pytest.mark.parametrize("name", ["float32", "bfloat16", "float16", "complex64"])
def test_einsum(torch, name):
    a, b = (torch.randint(4, shape).to(getattr(torch, name)) for shape in [(5, 7), (3, 7)])
    expected = a @ b.T
    for order in "CF":
        torch.testing.assert_close(tw.einsum("ij,jk", a, b.T, order=order), expected)
    out = torch.empty(3, 5, dtype=torch.complex128).T
    assert tw.einsum("ij,kj", a, b, out=out) is out
    torch.testing.assert_close(out, expected.to(out.dtype))
    torch.testing.assert_close(tw.einsum("ij->ji", a), a.T)
    torch.testing.assert_close(tw.einsum("ij->", a[:0]), a[:0].sum())


def test_einsum_takes_torchs_types(torch):
    a = torch.ones(301, dtype=torch.bfloat16)
    torch.testing.assert_close(tw.einsum("i,i", a, a, dtype=torch.float32), torch.tensor(301.0))
    assert tw.einsum("i,i", a, a.half()).dtype == torch.float32
    assert tw.einsum("i,i", a > 0, a > 0).dtype == torch.bool


THREADS = """
import tilewright as tw, numpy as np
product = tw.parse('''kernel k(a: f32[M, K], b: f32[K, N]) -> (c: f32[M, N]) {
  c[i, j] = sum(k) a[i, k] * b[k, j] }''')
%s
import torch
torch.set_num_threads(2)
a = torch.randint(3, (500, 500)).float()
for threads in (0, 3, 1):
    assert torch.equal((a @ a).relu(), product.load()(a, a, threads=threads))
print(torch.get_num_threads())
"""


@pytest.mark.parametrize("first", ["", "product.load()(*np.ones((2, 500, 500), 'f4'), threads=3)"])
def test_either_may_start_openmp(torch, first):
    done = subprocess.run(
        [sys.executable, "-c", THREADS % first], capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "2\n", done.stderr
