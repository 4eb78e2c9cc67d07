"""Arrays that come through DLPack alone. test_torch.py and test_jax.py have the real libraries."""

import ctypes
import gc
import weakref

import numpy as np
import pytest

import tilewright as tw

# Where a DLTensor keeps these, and their values for a GPU and for bfloat16.
DEVICE, CODE = 8, 20
CUDA, BFLOAT = 2, 4


class Exporter:
    """Hides all of a NumPy array but DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


class OldExporter(Exporter):
    """Knows no versions, and changes bytes of the DLTensor to say what NumPy cannot."""

    def __init__(self, array, changes=()):
        self.array = array
        self.changes = dict(changes)

    def __dlpack__(self):
        capsule = self.array.__dlpack__()
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )(capsule, b"dltensor")
        for offset, value in self.changes.items():
            ctypes.c_uint8.from_address(pointer + offset).value = value
        return capsule


def bits_of(values):
    return (np.float32(values).view(np.uint32) >> 16).astype(np.uint16)


def bfloat16(values):
    return OldExporter(bits_of(values), {CODE: BFLOAT})


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.fixture(scope="module")
def double():
    text = "kernel k(x: f32[M, N] strided) -> (y: f32[M, N] strided) { y[i, j] = 2 * x[i, j] }"
    return tw.parse(text).load()


@pytest.fixture(scope="module")
def masked():
    return tw.parse("""
    kernel k(x: bf16[N], h: f16[N], mask: u8[N]) -> (y: bf16[N]) {
      y[i] = select(mask[i] != 0, x[i], h[i])
    }""").load()


@pytest.mark.parametrize("exporter", [Exporter, OldExporter])
def test_views_are_read_and_written_in_place(double, exporter):
    a = np.arange(24, dtype=np.float32).reshape(4, 6)
    out = exporter(a[:, 1::2])
    assert double(exporter(a[:, ::2]), out) is out
    np.testing.assert_array_equal(a[:, 1::2], 2 * a[:, ::2])
    np.testing.assert_array_equal(double(exporter(a.T)), 2 * a.T)
    assert double(exporter(ones(0, 3))).shape == (0, 3)


def test_short_floats_and_bools(masked):
    x, h, mask = [1.5, 2.0, -3.0], np.float16([7, 8, 9]), np.array([True, False, True])
    for arguments in [(bits_of(x), h, mask), (bfloat16(x), Exporter(h), Exporter(mask))]:
        y = masked(*arguments)
        assert (y.dtype, y.tolist()) == (np.uint16, bits_of([1.5, 8, -3]).tolist())
    with pytest.raises(tw.ArgumentError, match=r"'h' is bf16\[3\], but the kernel takes f16"):
        masked(bfloat16(x), bfloat16(x), mask)


def test_a_read_only_array_is_only_read(double):
    fixed = Exporter(np.broadcast_to(ones(3), (2, 3)))
    np.testing.assert_array_equal(double(fixed), 2 * ones(2, 3))
    with pytest.raises(tw.ArgumentError, match="'y' is a result, but is read-only"):
        double(ones(2, 3), fixed)
    with pytest.raises(tw.ArgumentError, match="'out' is read-only"):
        tw.einsum("ij", fixed, out=fixed)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (OldExporter(ones(2, 3), {DEVICE: CUDA}), "'x' is not in the CPU's memory"),
        (Exporter(np.ones((2, 3), np.complex64)), "'x' has 64-bit complex elements"),
        (Exporter(np.ones((2, 3), ">f4")), "'x' cannot be shared through DLPack: .*byte order"),
        (Exporter(np.ones((2, 3))), r"'x' is f64\[2, 3\]"),
    ],
)
def test_a_wrong_array_is_named(double, x, message):
    with pytest.raises(tw.ArgumentError, match=message):
        double(x)


def test_arrays_are_let_go(double):
    x = ones(2, 3)
    alive = weakref.ref(x)
    double(Exporter(x))
    with pytest.raises(tw.ArgumentError):
        double(Exporter(x), ones(1, 1))
    view = tw.einsum("ij->ji", Exporter(x))
    del x
    gc.collect()
    assert alive() is not None
    del view
    assert alive() is None


def test_einsum_rounds_bfloat16_once():
    # A sum in bfloat16 would stop at 256.
    a = bfloat16(np.ones(1000))
    assert tw.einsum("i,i", a, a) == bits_of([1000])
    assert tw.einsum("i,i", a, a, out=Exporter(np.zeros(()))).array == 1000
    out = bfloat16([0])
    tw.einsum("ij,j", ones(1, 1000), ones(1000), out=out, casting="same_kind")
    assert out.array == bits_of([1000])
    with pytest.raises(tw.ArgumentError, match="operand 0 is bfloat16, .* into float16"):
        tw.einsum("i,i", a, a, dtype=np.float16)
