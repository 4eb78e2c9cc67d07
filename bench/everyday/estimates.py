"""What the planner expects of each nest."""

import functools
import json
import subprocess
from pathlib import Path
from typing import Any

from bench.everyday.nests import Nest


@functools.cache
def _regions(program: Path, file: Path, n: int, m: int) -> Any:
    command = [str(program), "explain", str(file), "--set", f"n={n},m={m}", "--report", "-"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["regions"]


def estimate(program: Path, nest: Nest, n: int, m: int, threads: int, density: int) -> float | None:
    """The seconds of the candidate that runs. None unless one region holds the whole nest."""
    for region in _regions(program, nest.file, n, m):
        if region["line"] > nest.lines[0] or region["last_line"] < nest.lines[1]:
            continue
        for candidate in region.get("candidates", []):
            for case in candidate["estimates"]:
                fits = case["threads"] == threads and case.get("density", density) == density
                if fits and case["runs"]:
                    return float(case["seconds"])
    return None
