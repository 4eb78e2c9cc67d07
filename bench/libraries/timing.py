"""Interleaved timing."""

import math
import statistics
import time
from collections.abc import Callable

from .native import Repeat

BLOCK_SECONDS = 0.01
# The threads of the one before spin for less than this.
PAUSE_SECONDS = 0.012


def repeated(work: Callable[[], object]) -> Repeat:
    def repeat(count: int) -> None:
        for _ in range(count):
            work()

    return repeat


def _seconds(repeat: Repeat, count: int) -> float:
    start = time.perf_counter()
    repeat(count)
    return (time.perf_counter() - start) / count


def seconds_by_round(contenders: dict[str, Repeat], rounds: int) -> dict[str, list[float]]:
    """In each round, each contender wakes its threads and then runs for one timed block."""
    counts = {}
    for name, repeat in contenders.items():
        repeat(1)
        counts[name] = math.ceil(BLOCK_SECONDS / min(_seconds(repeat, 1) for _ in range(2)))
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, repeat in contenders.items():
            time.sleep(PAUSE_SECONDS)
            repeat(math.ceil(counts[name] / 4))
            times[name].append(_seconds(repeat, counts[name]))
    return times


def ratio(first: list[float], second: list[float]) -> float:
    """Times of one round saw nearly the same load on the host."""
    return statistics.median(a / b for a, b in zip(first, second, strict=True))
