"""What the planner expects of each nest."""

import functools
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.everyday.nests import Nest


@dataclass(frozen=True)
class Planner:
    program: Path
    compiler: str  # As for --compiler.


@functools.cache
def _regions(planner: Planner, file: Path, n: int, m: int) -> Any:
    command = [str(planner.program), "explain", str(file), "--compiler", planner.compiler]
    command += ["--set", f"n={n},m={m}", "--report", "-"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["regions"]


def estimate(
    planner: Planner, nest: Nest, size: tuple[int, int], threads: int, density: int
) -> float | None:
    """The seconds of the candidate that runs. None unless one region holds the whole nest."""
    for region in _regions(planner, nest.file, *size):
        if region["line"] > nest.lines[0] or region["last_line"] < nest.lines[1]:
            continue
        for candidate in region.get("candidates", []):
            for case in candidate["estimates"]:
                fits = case["threads"] == threads and case.get("density", density) == density
                if fits and case["runs"]:
                    return float(case["seconds"])
    return None
