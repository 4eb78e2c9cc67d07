import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def prefix():
    return Path(os.environ["TILEWRIGHT_PREFIX"])


@pytest.fixture(scope="session")
def run():
    def output_of(*command, **options):
        ended = subprocess.run(
            [str(word) for word in command], capture_output=True, text=True, timeout=1200, **options
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return ended.stdout

    return output_of


@pytest.fixture
def clone(root, run, tmp_path):
    """A git repository with the sources as they are now."""
    folder = tmp_path / "clone"
    for directory in ("cmake", "include", "python", "runtime", "src"):
        shutil.copytree(root / directory, folder / directory)
    for file in ("CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(root / file, folder)
    run("git", "init", "--initial-branch=main", folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=folder)
    return folder
