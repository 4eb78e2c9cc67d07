"""Kernels and einsum on JAX's arrays."""

import re
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def jax():
    module = pytest.importorskip("jax")
    module.config.update("jax_num_cpu_devices", 2)
    return module


def doubling(element, result=None):
    result = result or element
    return tw.parse(
        f"kernel k(x: {element}[N]) -> (y: {result}[N]) {{ y[i] = {result}(2 * x[i]) }}"
    ).load()


def assert_same(jax, found, expected):
    assert isinstance(found, jax.Array)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    assert (found == expected).all()


@pytest.mark.parametrize(
    ("element", "name"),
    [("f32", "float32"), ("f16", "float16"), ("bf16", "bfloat16"), ("i32", "int32")],
)
@pytest.mark.parametrize("size", [0, 1, 131])
def test_arrays_give_arrays(jax, element, name, size):
    x = jax.numpy.arange(size).astype(name)
    assert_same(jax, doubling(element)(x), 2 * x)


@pytest.mark.parametrize(("element", "name"), [("f32", "float32"), ("bf16", "bfloat16")])
def test_jax_keeps_the_memory_that_the_kernel_wrote(jax, element, name, monkeypatch):
    made, empty = [], np.empty
    double, x = doubling(element), jax.numpy.ones(1000, name)
    monkeypatch.setattr(np, "empty", lambda *given: made.append(empty(*given)) or made[-1])
    for _ in range(8):
        y = double(x)
        assert 0 <= y.unsafe_buffer_pointer() - made[-1].ctypes.data < 64


def test_a_call_waits_for_its_arguments(jax):
    double, a = doubling("f32"), jax.numpy.ones((1000, 1000))
    slow = jax.jit(lambda a: (a @ a @ a)[0])
    for _ in range(3):
        assert (double(slow(a)) == 2e6).all()


def test_a_result_stays_on_its_arguments_device(jax):
    x = jax.device_put(np.ones(4, np.float32), jax.devices("cpu")[1])
    assert doubling("f32")(x).device == x.device
    mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows")
    spread = jax.device_put(x, jax.NamedSharding(mesh, jax.sharding.PartitionSpec("rows")))
    with pytest.raises(tw.ArgumentError, match="'x' cannot be shared"):
        doubling("f32")(spread)


def test_arrays_are_never_written(jax):
    x, y = jax.numpy.ones(3), jax.numpy.zeros(3)
    add = tw.parse("kernel k(x: f32[N]) -> (inout y: f32[N]) { y[i] = y[i] + x[i] }").load()
    for write in (doubling("f32"), add, lambda x, y: tw.einsum("i", x, out=y)):
        with pytest.raises(tw.ArgumentError, match="JAX arrays are immutable"):
            write(x, y)
    assert not y.any()
    assert add(x, np.ones(3, np.float32)).tolist() == [2, 2, 2]


def test_no_result_is_cut_to_32_bits(jax):
    widen, x = doubling("f32", "f64"), jax.numpy.ones(3)
    with pytest.raises(tw.ArgumentError, match="'y' is float64, .* jax_enable_x64"):
        widen(x)
    with jax.enable_x64():
        assert_same(jax, widen(x), jax.numpy.full(3, 2, "float64"))


def test_traced_code_needs_a_callback(jax):
    double, x = doubling("f32"), jax.numpy.ones(3)
    with pytest.raises(tw.ArgumentError, match="'x' is traced"):
        jax.jit(lambda x: double(x))(x)
    assert_same(jax, jax.jit(lambda x: jax.pure_callback(double, x, x))(x), 2 * x)


@pytest.mark.parametrize("name", ["float32", "bfloat16", "complex64", "bool"])
def test_einsum(jax, name):
    random = np.random.default_rng(1)
    a, b = (jax.numpy.array(random.integers(0, 3, shape), name) for shape in [(5, 7), (3, 7)])
    assert_same(jax, tw.einsum("ij,kj", a, b, order="F"), a @ b.T)
    assert_same(jax, tw.einsum("ij->ji", a), a.T)


def test_einsum_promotes_to_the_types_that_jax_has(jax):
    a = jax.numpy.ones(3)
    assert_same(jax, tw.einsum("i,", a, 2), 2 * a)
    short = tw.einsum("i,i", a, a, dtype=jax.numpy.bfloat16, casting="same_kind")
    assert_same(jax, short, jax.numpy.bfloat16(3))


def test_the_manuals_example_runs(jax):
    pytest.importorskip("torch")
    manual = Path(__file__).resolve().parents[2] / "docs/python.md"
    (example,) = re.findall(r"```py\n(.*?)```", manual.read_text(), re.DOTALL)
    exec(example, {})
