"""The command: loads the peers that are installed, and prints a table for each suite."""

import argparse
import ctypes
import importlib
import os
import re
import shlex
import statistics
from pathlib import Path

import numpy as np

from .blas import FILES, Blas
from .generated import Generator
from .native import HERE, Repeat, build
from .onednn import OneDnn
from .suites import SUITES, Peers, Problem
from .timing import ratio, seconds_by_round

PEER_NAMES = (*FILES, "oneDNN", "Halide", "OpenCV")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench libraries", description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help=", ".join(SUITES))
    parser.add_argument("--prefix", type=Path, default=Path("/usr"), help="holds the libraries")
    parser.add_argument("--peers", default=",".join(PEER_NAMES), help="those to load")
    parser.add_argument("--only", default="", help="a pattern that picks problems")
    parser.add_argument("--cc", default="gcc -O3 -march=native", help="builds the generated C")
    parser.add_argument(
        "--flags", action="append", help="for 'tilewright compile'; each use adds a column"
    )
    parser.add_argument("--program", type=Path, default=HERE / "../../build/bin/tilewright")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"there is no suite {', '.join(unknown)}")
    return arguments


def load_peers(names: list[str], prefix: Path, threads: int) -> Peers:
    for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "HL"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    # Idle threads must stop spinning before the next contender starts.
    os.environ.update(MKL_THREADING_LAYER="GNU", OPENBLAS_THREAD_TIMEOUT="23", KMP_BLOCKTIME="4")
    ctypes.CDLL("libgomp.so.1")
    peers = Peers(threads)
    for name in names:
        try:
            if name == "oneDNN":
                peers.onednn.append(OneDnn(prefix))
            elif name == "Halide":
                peers.halide.append(importlib.import_module(".pipelines", __package__))
            elif name == "OpenCV":
                peers.opencv.append(importlib.import_module(".opencv", __package__))
            else:
                peers.blas.append(Blas.load(name, prefix))
                print(f"{name}: {peers.blas[-1].kernels()}")
        except (OSError, ImportError) as error:
            print(f"{name} is skipped: {error}")
    return peers


def require_agreement(contenders: dict[str, Repeat], problem: Problem) -> None:
    result, expected = problem.result, None
    is_float = result.dtype.kind == "f"
    for name, repeat in contenders.items():
        result.fill(np.nan if is_float else 0)
        repeat(1)
        expected = result.astype(np.float64) if expected is None else expected
        tolerance = problem.rounding
        if is_float:
            tolerance = 1000 * np.finfo(result.dtype).eps * np.abs(expected).max()
        if not np.abs(result - expected).max() <= tolerance:
            raise SystemExit(f"{name} disagrees with {next(iter(contenders))}")


def run_suite(
    suite: str, generators: list[Generator], peers: Peers, arguments: argparse.Namespace
) -> None:
    """Each column of ratios gives the fastest peer's time over that of one generator."""
    peak = build(HERE / "peers/peak.c", generators[0].compiler).peak
    peak.restype = ctypes.c_long
    columns = [" ".join(own.flags) or "Tilewright" for own in generators]
    print(f"\n| {suite} | ms | GFLOPS | Of peak | Fastest peer | {' | '.join(columns)} |")
    print("|---|--:|--:|--:|---|" + "--:|" * len(columns))
    rows = []
    for label, make in SUITES[suite]():
        if not re.search(arguments.only, label):
            continue
        problem = make(peers)
        contenders = {
            name: own.prepare(problem.kernel, problem.arguments)
            for name, own in zip(columns, generators, strict=True)
        } | problem.peers
        require_agreement(contenders, problem)
        contenders["peak"] = lambda count: [peak() for _ in range(count)]
        seconds = seconds_by_round(contenders, arguments.rounds)
        own = min(seconds[columns[0]])
        share = problem.flops / own / (peak() * 4 / problem.result.itemsize / min(seconds["peak"]))
        rates = [f"{problem.flops / own / 1e9:.0f}", f"{share:.0%}"] if problem.flops else ["", ""]
        cells = [label, f"{own * 1e3:.3g}", *rates]
        if problem.peers:
            fastest = min(problem.peers, key=lambda name: ratio(seconds[name], seconds[columns[0]]))
            rows.append([ratio(seconds[fastest], seconds[name]) for name in columns])
            cells += [fastest, *(f"{figure:.2f}" for figure in rows[-1])]
        print(f"| {' | '.join(cells)} |", flush=True)
    for name, summary in (("Geometric mean", statistics.geometric_mean), ("Lowest", min)):
        if rows:
            figures = [f"{summary(column):.2f}" for column in zip(*rows, strict=True)]
            print(f"| {name} | | | | | {' | '.join(figures)} |")


def main() -> None:
    arguments = parse_arguments()
    peers = load_peers(arguments.peers.split(","), arguments.prefix, arguments.threads)
    compiler = [*shlex.split(arguments.cc), "-fopenmp"]
    generators = [
        Generator(arguments.program, shlex.split(flags), compiler)
        for flags in arguments.flags or [""]
    ]
    for suite in arguments.suites:
        run_suite(suite, generators, peers, arguments)
    builds = [(time, name) for own in generators for name, time in own.build_seconds.items()]
    if builds:
        print("\nThe slowest build of generated C: {:.1f} s, for {}".format(*max(builds)))
    for own in peers.onednn:
        if own.implementations:
            print(f"oneDNN ran {', '.join(sorted(own.implementations))}")


main()
