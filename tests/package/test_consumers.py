"""Other projects, built against the installed library or against a clone."""

import os
import re
import shlex
import shutil

import pytest


@pytest.fixture(scope="module")
def build(run, prefix):
    def built(source, directory, *options):
        run(
            "cmake",
            "-G",
            "Ninja",
            "-S",
            source,
            "-B",
            directory,
            f"-DCMAKE_PREFIX_PATH={prefix}",
            *options,
        )
        run("cmake", "--build", directory, "-j", os.cpu_count())
        return directory

    return built


@pytest.fixture(scope="module")
def consumer(root, build, tmp_path_factory):
    source = shutil.copytree(
        root / "tests/package/consumer", tmp_path_factory.mktemp("a") / "my app"
    )
    pages = (root / "docs/embedding.md").read_text() + (
        root / "tests/released/examples.md"
    ).read_text()
    examples = re.findall(r"```cpp\n(.*?)```", pages, re.DOTALL)
    assert len(examples) == 4
    for number, example in enumerate(examples):
        (source / f"example{number}.cpp").write_text(example)
    (source / "my headers").mkdir()
    (source / "my headers/step.h").write_text("#define STEP 10\n")
    (source / "table.mlir").write_text(f"""func.func @table(%at: index) -> i32 {{
      %squares = arith.constant dense<{[at * at for at in range(300)]}> : tensor<300xi32>
      %value = tensor.extract %squares[%at] : tensor<300xi32>
      return %value : i32
    }}""")
    return build(source, source / "build", "-DCMAKE_CXX_FLAGS=-Wall -Werror")


@pytest.mark.parametrize("manual", ["", "released_"])
def test_the_manuals_examples_run(consumer, run, manual):
    assert run(consumer / f"{manual}convolution") == "32 72\n"
    assert run(consumer / f"{manual}from_c") == "600\n"


def test_mlir_brings_its_weights(consumer, run):
    assert run(consumer / "lookup", consumer / "table.weights") == "89401\n"


def test_the_core_needs_no_clang(consumer, run):
    assert not re.search("clang|LLVM", run("ldd", consumer / "convolution"))


def test_another_isl_stays_apart(consumer, prefix, run):
    assert re.match(r"\{ \[(i = )?6\] \} the subscript", run(consumer / "beside_isl"))
    for library in prefix.glob("lib/libtilewright*.so"):
        symbols = run("nm", "--dynamic", "--format=just-symbols", library).split()
        assert not [name for name in symbols if re.match("isl_|_ZNK?3isl", name)]


def test_kernels_follow_their_sources_and_headers(consumer, run):
    assert run(consumer / "kernels") == "26\n"
    assert "tw_mirror" in next(consumer.rglob("mirror.*.cpp")).read_text()
    assert "no work to do" in run("cmake", "--build", consumer)
    (consumer / "../my headers/step.h").write_text("#define STEP 20\n")
    kernel = consumer / "../twice.tw"
    kernel.write_text(kernel.read_text().replace("2 *", "3 *"))
    run("cmake", "--build", consumer)
    assert run(consumer / "kernels") == "69\n"


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles", "Ninja Multi-Config"])
def test_kernels_take_the_flags_of_a_target_in_another_directory(
    root, prefix, run, tmp_path, generator
):
    source = shutil.copytree(root / "tests/package/layered", tmp_path / "my app")
    built = tmp_path / "my build"
    program = built / ("app/Release/app" if "Multi" in generator else "app/app")
    for step, printed in ((10, "26\n"), (20, "46\n")):
        settings = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release", f"-DSTEP={step}"]
        run("cmake", "-G", generator, "-S", source, "-B", built, *settings)
        run("cmake", "--build", built, "--config", "Release")
        assert run(program) == printed
    assert "Building" not in run("cmake", "--build", built, "--config", "Release")


def test_pkg_config_gives_the_flags(consumer, prefix, run, tmp_path):
    environment = os.environ | {
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
    }
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "tilewright-c", env=environment))
    run("c++", "-std=c++20", consumer / "../example1.cpp", *flags, "-o", tmp_path / "a")
    assert run(tmp_path / "a", env=environment) == "600\n"


def test_an_op_from_outside_is_tiled_and_fused(prefix, build, run, tmp_path):
    output = run(build(prefix / "share/doc/tilewright/samples/outside_op", tmp_path) / "outside_op")
    assert re.search(r"on threads.*running extremes of x", output, re.DOTALL)
    assert output.endswith("0 2 3 3 0 4 7 7 0 2 2 5 \n")


@pytest.mark.slow
def test_a_fetched_copy_has_no_race(root, clone, build, run, tmp_path):
    built = build(
        root / "tests/package/threads",
        tmp_path / "build",
        f"-DURL={clone.as_uri()}",
        "-DCMAKE_CXX_COMPILER=clang++-19",
        "-DCMAKE_CXX_FLAGS=-fsanitize=thread",
        "-DTILEWRIGHT_WARNINGS_AS_ERRORS=ON",
    )
    assert run(built / "threads") == "55 60 65 70 "
