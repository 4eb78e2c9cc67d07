"""Building, scheduling and calling kernels."""

import ctypes
import multiprocessing
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import tilewright as tw

ROOT = Path(__file__).resolve().parents[2]
AXPY = (
    "kernel axpy(a: f32, x: f32[M, N]) -> (inout y: f32[M, N]) { y[i, j] = a * x[i, j] + y[i, j] }"
)


@pytest.fixture(scope="module")
def axpy():
    return tw.parse(AXPY).load()


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize("page", ["docs/python.md", "tests/released/examples.md"])
def test_the_manuals_examples_run(page):
    # The one that is marked `py` needs PyTorch and JAX, and runs in test_jax.py.
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    exec("".join(examples), {})


def test_stubs_are_shipped():
    assert {"_core.pyi", "py.typed"} <= {file.name for file in Path(tw.__file__).parent.iterdir()}


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (7, 13), (131, 409)])
def test_results_are_written_in_place(axpy, shape):
    x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    y = ones(*shape)
    assert axpy(2, y=y, x=x, threads=3) is y
    np.testing.assert_array_equal(y, 2 * x + 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((2, ones(2, 3), ones(2, 4)), r"'y' is f32\[2, 4\].*here is f32\[2, 3\]"),
        ((2, np.ones((2, 3)), ones(2, 3)), r"'x' is f64\[2, 3\], but the kernel takes f32\[M, N\]"),
        ((2, ones(6), ones(2, 3)), r"'x' is f32\[6\]"),
        ((2, ones(3, 2).T, ones(2, 3)), "'x' has the stride 2 in dimension 1"),
        ((2, ones(2, 3)[::-1], ones(2, 3)), "'x' has the stride -3"),
        ((2, ones(2, 3).astype(">f4"), ones(2, 3)), "'x' has elements of the format '>f'"),
        (
            (2, np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3), ones(2, 3)),
            "'x' .* not aligned",
        ),
        ((2, [[1.0]], ones(1, 1)), "'x' must be an array of numbers, and is a list"),
        ((2, np.zeros((1, 1), "M8[s]"), ones(1, 1)), "is a numpy.ndarray of datetime64"),
        ((2, ones(2, 3), np.broadcast_to(ones(3), (2, 3))), "'y' is a result, but is read-only"),
        (("2", ones(2, 3), ones(2, 3)), "'a' must be a number"),
        ((2, ones(2, 3)), "'y' is missing"),
        ((2, *[ones(2, 3)] * 2), "'y' overlaps"),
    ],
)
def test_a_wrong_argument_is_named(axpy, arguments, message):
    with pytest.raises(tw.ArgumentError, match=message):
        axpy(*arguments)


def test_built_kernels_take_views_and_give_several_results():
    m, n, r, i, j = tw.names("M N R i j")
    kernel = tw.Kernel("k")
    x = kernel.input("x", "f16", [m, n], strided=True)
    kernel.define(
        kernel.output("low", "f32", [m])[i], tw.reduce("minimum", [j], np.float32(2) * x[i, j])
    )
    is_odd = (i % 2 == 1) & ~(i > 3)
    kernel.define(kernel.output("marks", "i64", [r])[i], tw.call("select", is_odd, 1 - i, -i))
    data = np.arange(35, dtype=np.float16).reshape(5, 7)[1::2, ::3].T
    low, marks = kernel.program().load()(data, R=6)
    np.testing.assert_array_equal(low, 2 * data.min(axis=1))
    assert marks.tolist() == [0, 0, -2, -2, -4, -5]


def test_a_schedule_may_be_a_file(tmp_path):
    schedule = tmp_path / "copy.tws"
    schedule.write_text("schedule copy { tile(y, i = 37) }")
    program = tw.parse("kernel copy(x: f32[N]) -> (y: f32[N]) { y[i] = x[i] }", schedule=schedule)
    assert "tile(y, i = 37)" in program.schedule()


def test_faults_are_located(tmp_path):
    file = tmp_path / "my kernel é.tw"
    file.write_bytes(b"\xef\xbb\xbf# caf\xe9\r\n" + AXPY.replace("a * x", "b * x").encode())
    with pytest.raises(tw.Error, match=r"my kernel é\.tw:2:71: error: .*'b'"):
        tw.parse(file)
    program = tw.parse(AXPY)
    with pytest.raises(tw.Error, match="'q'"):
        program.tile("y", q=4)
    with pytest.raises(tw.Error, match="is no name"):
        program.tile("y) fuse(", i=4)
    with pytest.raises(TypeError, match="known only at run time"):
        max(*tw.names("i j"))
    assert not hasattr(program, "tyle")


def test_a_call_lets_other_threads_run():
    spin = tw.parse(
        "kernel k(x: f32[N]) -> (y: f32[M]) { y[i] = sum(j) x[j] * f32(i) } schedule k { }"
    ).load()
    y = np.full(20_000, np.nan, np.float32)
    worker = threading.Thread(target=spin, args=(ones(20_000), y))
    worker.start()
    saw_it_half_done = False
    while worker.is_alive():
        saw_it_half_done |= y[1] > 0 and not y[-1] > 0
    assert saw_it_half_done


def call_axpy(cache):
    return tw.parse(AXPY).load(cache=cache)(2, ones(1, 1), ones(1, 1)).item()


def test_processes_share_a_cache(tmp_path):
    with multiprocessing.get_context("spawn").Pool(4) as pool:
        assert pool.map(call_axpy, [tmp_path] * 8) == [3] * 8
    assert len(list(tmp_path.iterdir())) == 1


def test_views_may_interleave_but_not_overlap():
    text = "kernel k(x: f32[M, N] strided) -> (y: f32[M, N] strided) { y[i, j] = 2 * x[i, j] }"
    double = tw.parse(text).load()
    a = ones(4, 8)
    double(a[:, :4], a[:, 4:])
    double(a[:, ::2], a[:, 1::2])
    with pytest.raises(tw.ArgumentError, match="'y' overlaps"):
        double(a[:, :4], a[:, 3:7])
    np.testing.assert_array_equal(a, [[1, 2, 1, 2, 2, 4, 2, 4]] * 4)


def test_a_divisor_must_be_at_least_one():
    head = tw.parse("kernel k(x: f32[N], d: index) -> (y: f32[N / d]) { y[i] = 1 }").load()
    assert head(ones(6), 2).shape == (3,)
    with pytest.raises(tw.ArgumentError, match="with d = 0, the divisor d is less than 1"):
        head(ones(6), 0)


# The child loads one kernel that its parent has run and one that it has not.
FORKING = """
import multiprocessing, numpy as np, tilewright as tw
a = np.ones((300, 300), np.float32)
def work(pattern):
    return float(tw.einsum(pattern, a, a)[0, 0])
assert work("ij,jk->ik") == 300
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(work, ["ij,jk->ik", "ij,kj->ik"]), work("ij,jk->ik"))
"""


def test_kernels_run_after_a_fork():
    done = subprocess.run(
        [sys.executable, "-c", FORKING],
        env=os.environ | {"OMP_NUM_THREADS": "3"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.stdout == "[300.0, 300.0] 300.0\n", done.stderr


def test_a_kernel_rounds_as_its_caller_does_and_traps_on_no_idle_lane():
    libm = ctypes.CDLL("libm.so.6")
    invalid_and_division, downward = 5, 0x400
    function = tw.parse(
        "kernel k(x: f32[M, N]) -> (y: f32[M, N]) { y[i, j] = (1 + log(x[i, j])) / (3 * x[i, j]) }"
    ).load()
    x, y = ones(601, 403), ones(601, 403)
    nearest = function(x, threads=3)[0, 0]
    libm.fesetround(downward)
    libm.feenableexcept(invalid_and_division)
    function(x, y, threads=3)
    assert libm.fedisableexcept(invalid_and_division) == invalid_and_division
    libm.fesetround(0)
    assert (y == np.nextafter(nearest, np.float32(0))).all()
