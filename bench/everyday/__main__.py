"""Prints the plain build's time over Tilewright's for each nest, size and number of threads."""

import argparse
import ctypes
import json
import math
import re
import statistics
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from bench.everyday.estimates import Planner, estimate
from bench.everyday.nests import COMMON, HERE, Nest, read_nests
from bench.libraries.native import Array, build

THREADS = (1, 2)
FLOOR = 0.95
SAMPLE_SECONDS = 0.002
Timer = Callable[[int], float]


@dataclass(frozen=True)
class Cell:
    group: str
    nest: str
    size: str
    threads: int
    plain: float
    moved: float  # The plain code again, at other addresses.
    tiled: float
    estimate: float | None

    @property
    def ratio(self) -> float:
        return self.plain / self.tiled


class Builds:
    """One file: plain, plain at other addresses, by each rival, and through Tilewright."""

    def __init__(self, file: Path, options: argparse.Namespace) -> None:
        command = [*options.cc.split(), "-fopenmp"]
        self._repeat = build(HERE / "repeat.c", command).repeat
        self._repeat.restype = ctypes.c_double
        self.libraries = [
            build(file, command, "-lm"),
            build(file, [*command, "-fpatchable-function-entry=24,24"], "-lm"),
            *(build(file, [*rival.split(), "-fopenmp"], "-lm") for rival in options.rival),
            build(file, [options.program, "cc", *command], "-lm"),
        ]

    def timers(self, name: str, threads: int, n: int, m: int, arrays: list[Array]) -> list[Timer]:
        pointers = [ctypes.c_void_p(array.ctypes.data) for array in arrays]

        def timer(library: ctypes.CDLL) -> Timer:
            return lambda calls: float(
                self._repeat(library[name], threads, ctypes.c_long(calls), n, m, *pointers)
            )

        return [timer(library) for library in self.libraries]


def require_same(name: str, timers: list[Timer], result: Array) -> None:
    """Multiplies and adds may fuse otherwise. The tests compare the bits."""
    before = result.copy()
    timers[0](1)
    expected = result.copy()
    result[:] = before
    timers[-1](1)
    if not np.array_equal(result, expected) and np.mean(~np.isclose(result, expected, 1e-3)) > 1e-4:
        raise SystemExit(f"{name} gives another result")


def race(timers: list[Timer], rounds: int) -> list[float]:
    """The best of interleaved rounds. A cell that looks slow gets more, as noise only adds time."""
    calls = [math.ceil(SAMPLE_SECONDS / min(timer(2), timer(2))) for timer in timers]
    best = [math.inf] * len(timers)
    for done in range(4 * rounds):
        if done >= rounds and min([best[0], *best[2:-1]]) / best[-1] >= FLOOR:
            break
        for turn in range(len(timers)):
            which = (done + turn) % len(timers)
            best[which] = min(best[which], timers[which](calls[which]))
    return best


def cells_of(nest: Nest, builds: Builds, options: argparse.Namespace) -> Iterator[Cell]:
    planner = Planner(options.program, "clang" if "clang" in options.cc else "gcc")
    for density in nest.densities:
        row = []
        name = nest.name + ("" if density == COMMON else ", rare")
        for size, (n, m) in nest.sizes.items():
            arrays = nest.arrays(n, m, density)
            for threads in THREADS:
                timers = builds.timers(nest.name, threads, n, m, arrays)
                if threads == THREADS[-1]:
                    require_same(nest.name, timers, arrays[-1])
                expected = estimate(planner, nest, (n, m), threads, density)
                plain, moved, *rivals, tiled = race(timers, options.rounds)
                plain, moved = min([plain, *rivals]), min([moved, *rivals])
                group = nest.file.parent.name
                row.append(Cell(group, name, size, threads, plain, moved, tiled, expected))
        pairs = (
            f"{one.ratio:7.2f}{two.ratio:6.2f}"
            for one, two in zip(row[::2], row[1::2], strict=True)
        )
        print(f"{name:26}{''.join(pairs)}", flush=True)
        yield from row


def summarize(title: str, cells: list[Cell]) -> None:
    names = {cell.nest.split(",")[0] for cell in cells}
    print(f"\n{title}: {len(names)} nests, {len(cells)} cells")
    for threads in THREADS:
        mean = statistics.geometric_mean(cell.ratio for cell in cells if cell.threads == threads)
        print(f"  geometric mean on {threads}: {mean:.2f}")
    for label, ratios in (
        ("Tilewright", [cell.ratio for cell in cells]),
        ("the plain code at other addresses", [cell.plain / cell.moved for cell in cells]),
    ):
        below = sum(ratio < FLOOR for ratio in ratios)
        print(f"  {label}: {below} below {FLOOR}, the lowest {min(ratios):.2f}")
    errors = [abs(math.log(cell.estimate / cell.tiled)) for cell in cells if cell.estimate]
    close = sum(error <= math.log(1.5) for error in errors)
    print(f"  estimates within a factor of 1.5: {close} of {len(errors)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of the nests or files to time")
    parser.add_argument("--cc", default="gcc -O3 -march=native")
    parser.add_argument(
        "--rival", action="append", default=[], help="a compiler whose plain build counts if faster"
    )
    parser.add_argument("--narrow", action="store_true", help="only nests of 8- and 16-bit data")
    parser.add_argument("--program", type=Path, default=Path("build/bin/tilewright"))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", type=Path, help="where to write every cell")
    options = parser.parse_args()

    cells: list[Cell] = []
    for file in sorted(HERE.glob("*/*.c")):
        nests = [n for n in read_nests(file) if re.search(options.pattern, f"{file}:{n.name}")]
        nests = [nest for nest in nests if nest.is_narrow or not options.narrow]
        if not nests:
            continue
        if not cells:
            print(f"{'On 1 and 2 threads':26}" + "".join(f"{size:>13}" for size in nests[0].sizes))
        builds = Builds(file, options)
        for nest in nests:
            cells += cells_of(nest, builds, options)
    if not cells:
        parser.error(f"no nest matches {options.pattern!r}")
    for group in sorted({cell.group for cell in cells}):
        summarize(group, [cell for cell in cells if cell.group == group])
    summarize("all", cells)
    if options.json:
        options.json.write_text(json.dumps([asdict(cell) for cell in cells]))


main()
