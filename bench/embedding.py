"""What the library costs a program that embeds it, and einsum against NumPy's."""

import os
import statistics
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

# Idle threads must stop spinning before the next contender starts.
os.environ["OPENBLAS_THREAD_TIMEOUT"] = "23"

import numpy as np

import tilewright as tw

from .libraries.suites import CONTRACTIONS
from .libraries.timing import ratio, seconds_by_round

CONVOLUTION = """
kernel conv_relu(x: f32[N, H, W, C], w: f32[3, 3, C, K], bias: f32[K]) -> (y: f32[N, H, W, K]) {
  let p = pad(x, low = [0, 1, 1, 0], high = [0, 1, 1, 0], value = 0)
  let acc: f32[N, H, W, K]
  acc[n, h, v, k] = sum(r, s, c) p[n, h + r, v + s, c] * w[r, s, c, k]
  y[n, h, v, k] = max(acc[n, h, v, k] + bias[k], 0)
}"""


def scheduled() -> tw.Program:
    program = tw.parse(CONVOLUTION)
    blocks = program.tile("y", h=tw.call("multisize", 8), k=64)
    program.fuse("acc", into=blocks)
    program.fuse("p", into=blocks)
    program.parallel(blocks)
    return program


def median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(21):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def print_costs(cache: Path) -> None:
    print("| The padded convolution | ms |\n|---|--:|")
    for label, work in {
        "From its text to C, with four steps": lambda: scheduled().c(),
        "From its text to C, with the planner": lambda: tw.parse(CONVOLUTION).c(),
        "From its text to a function, out of the cache": lambda: tw.parse(CONVOLUTION).load(
            cache=cache
        ),
    }.items():
        print(f"| {label} | {median_ms(work):.1f} |")

    print("\n| A whole call of a 2x2 product | us |\n|---|--:|")
    product = tw.parse(
        "kernel k(a: f32[M, K], b: f32[K, N]) -> (c: f32[M, N])"
        "{ c[i, j] = sum(k) a[i, k] * b[k, j] }"
    ).load(cache=cache)
    a, b, c = np.ones((3, 2, 2), np.float32)
    for label, arrays in {"Into a given result": (a, b, c), "With a new result": (a, b)}.items():
        seconds = timeit.repeat(partial(product, *arrays), number=10_000, repeat=21)
        print(f"| {label} | {100 * statistics.median(seconds):.1f} |")


def print_contractions() -> None:
    def repeated(work: Callable[[], object]) -> Callable[[int], object]:
        return lambda count: timeit.timeit(work, number=count)

    print("\n| Contraction | ms | NumPy's time over it |\n|---|--:|--:|")
    ratios = []
    for name, sizes in CONTRACTIONS.items():
        result, *terms = name.split("_")
        extents = dict(zip("abcdef", sizes, strict=False))
        random = np.random.default_rng(0)
        operands = [random.random([extents[own] for own in term], np.float32) for term in terms]
        subscripts = f"{','.join(terms)}->{result}"
        own = partial(tw.einsum, subscripts, *operands)
        peer = partial(np.einsum, subscripts, *operands, optimize=True)
        np.testing.assert_allclose(own(), peer(), rtol=1e-3)
        seconds = seconds_by_round({"own": repeated(own), "peer": repeated(peer)}, 11)
        ratios.append(ratio(seconds["peer"], seconds["own"]))
        print(
            f"| `{subscripts}` | {1e3 * min(seconds['own']):.3g} | {ratios[-1]:.2f} |", flush=True
        )
    print(f"| Geometric mean | | {statistics.geometric_mean(ratios):.2f} |")


with tempfile.TemporaryDirectory() as directory:
    print_costs(Path(directory))
print_contractions()
