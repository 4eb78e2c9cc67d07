"""Each way to install, away from the checkout. Each front end that it carries does its job."""

import os
import shutil
import sys

import pytest

pytestmark = pytest.mark.slow

TW = "kernel twice(x: f32[N]) -> (y: f32[N]) { y[i] = 2 * x[i] }"
MLIR = """func.func @twice(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.addf %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}"""
PROGRAM = """#include <stdio.h>
static float a[99][99], c[99][99];
static void square(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}
int main(void) {
  for (int i = 0; i < 99; i++) a[i][98 - i] = 3;
  square(99);
  printf("%g\\n", c[7][7]);
}"""
SCRIPT = f"""
import numpy as np, tilewright as tw
x = np.arange(3, dtype=np.float32)
print(tw.parse({TW!r}).load()(x), tw.parse_mlir({MLIR!r}).load()(x), tw.einsum("i,i", x, x))
print(tw.__file__)
"""


@pytest.fixture(scope="module")
def unpacked(root, run, tmp_path_factory):
    """The Debian package's /usr."""
    folder = tmp_path_factory.mktemp("debian")
    run("cpack", "--config", root / "build/CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("tilewright_*.deb")
    run("dpkg-deb", "--extract", package, folder / "root")
    return folder / "root/usr"


@pytest.fixture
def away(unpacked, tmp_path):
    """Options of `run` for a process that knows just the Debian package."""
    path = f"{unpacked}/bin:/usr/bin:/bin"
    pip = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
    return {"cwd": tmp_path, "env": pip | {"PATH": path, "HOME": str(tmp_path)}}


@pytest.mark.parametrize(("name", "compiler"), [("main.c", "gcc"), ("main.cpp", "g++")])
def test_the_debian_package_speeds_up_a_program(run, away, tmp_path, name, compiler):
    (tmp_path / name).write_text(PROGRAM)
    run("tilewright", "cc", compiler, "-O2", "-fopenmp", name, "-o", "main", **away)
    assert "tw_" in run("nm", "main", **away)
    assert run("./main", **away) == "9\n"


@pytest.mark.parametrize(("name", "text"), [("twice.tw", TW), ("twice.mlir", MLIR)])
def test_the_debian_package_turns_tensor_ops_into_c(run, away, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    (tmp_path / "main.c").write_text("""#include "twice.c"
    int main(void) { float x[1] = {21}, y[1]; return twice(1, x, y) != 0 || y[0] != 42; }""")
    run("tilewright", "compile", name, "-o", "twice.c", **away)
    run("gcc", "-O2", "-fopenmp", "main.c", **away)
    assert run("./a.out", **away) == ""


def test_a_wheel_from_a_git_url_runs_kernels_and_mlir(root, clone, run, away, tmp_path):
    pip = [root / "build/python/bin/pip", "--quiet"]
    run(
        *pip,
        *("wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, f"git+{clone.as_uri()}"),
    )
    (wheel,) = tmp_path.glob("tilewright-*.whl")
    shutil.rmtree(clone)
    run(*pip, "install", "--no-deps", "--target", tmp_path / "site", wheel, **away)
    away["env"]["PYTHONPATH"] = str(tmp_path / "site")
    results, place = run(sys.executable, "-c", SCRIPT, **away).splitlines()
    assert results == "[0. 2. 4.] [0. 2. 4.] 5.0"
    assert place.startswith(str(tmp_path / "site"))
