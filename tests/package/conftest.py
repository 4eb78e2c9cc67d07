import os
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
