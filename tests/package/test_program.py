"""The installed program, and the Debian package."""

import re


def test_the_program_needs_no_checkout(root, prefix, run):
    source = "#include <stddef.h>\n" + (root / "samples/product.c").read_text()
    assert "the same bits" in run(
        prefix / "bin/tilewright", "verify", "-", "--cc", "gcc", input=source
    )
    for file in [prefix / "bin/tilewright", *prefix.glob("lib/**/*.*")]:
        assert f"{root}/".encode() not in file.read_bytes(), file


def test_the_shell_completes_commands_and_options(prefix, run):
    def completions(*words):
        script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
                    _tilewright "$2"; echo "${COMPREPLY[*]}" """
        file = prefix / "share/bash-completion/completions/tilewright"
        return run("bash", "-c", script, "", file, prefix / "bin/tilewright", *words).split()

    assert completions("c") == ["compile", "cc"]
    assert completions("tune", "--b") == ["--budget"]
    assert completions("compile", "--emit", "h") == ["header"]


def test_the_man_page_is_true(prefix, run):
    page = (prefix / "share/man/man1/tilewright.1").read_text().replace("\\-", "-")
    program = prefix / "bin/tilewright"
    commands = re.findall(r"^  ([a-z]+) ", run(program, "--help"), re.MULTILINE)
    assert set(re.findall(r"\.TP\n\.B ([a-z]+)\n", page)) == set(commands)
    helps = "".join(run(program, command, "--help") for command in commands)
    assert set(re.findall(r"--[a-z]+", page)) <= set(re.findall(r"--[a-z]+", helps))


def test_the_debian_package_is_whole(root, run, tmp_path):
    run("cpack", "--config", root / "build/CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("tilewright_*.deb")
    depends = re.findall(r"(?:^|, )([^ ,\n]+)", run("dpkg-deb", "--field", package, "Depends"))
    for wanted in ("libclang-cpp", "libclang-common", "libllvm", "libgmp", "libfmt", "libhwloc"):
        assert any(name.startswith(wanted) for name in depends), depends
    assert re.search(r"/clang/\d+/include/omp\.h$", run("dpkg-query", "-L", *depends), re.MULTILINE)
    run("dpkg-deb", "--extract", package, tmp_path / "unpacked")
    usr = tmp_path / "unpacked/usr"
    assert "schedule" in run(
        usr / "bin/tilewright", "compile", root / "samples/product.c", "--emit", "schedule"
    )
    for file in (
        "include/tilewright/program.h",
        "share/man/man1/tilewright.1",
        "share/doc/tilewright/CHANGELOG.md",
    ):
        assert (usr / file).exists()
