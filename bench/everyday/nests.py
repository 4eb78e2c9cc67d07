"""The nests of the suite, and the sizes and data that each is timed on.

A nest is a C function `void name(int n, int m, const A *a, const B *b, C *c)`. A comment on the
line before it may say "Cubic.", where its work grows as n * m * m, and "Tests b.", where it skips
work for the zeros in b.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.libraries.native import Array

HERE = Path(__file__).parent
HEAD = re.compile(
    r"(?:/\*(.*)\*/\n)?void (\w+)\(int n, int m, const (\w+) \*a, const (\w+) \*b, (\w+) \*c\)"
)

SQUARE = {
    "tiny": (16, 16),
    "small": (50, 70),
    "cached": (200, 300),
    "power": (512, 512),
    "large": (1080, 1920),
    "tall": (10000, 16),
    "flat": (16, 10000),
}
CUBIC = {
    "tiny": (16, 16),
    "small": (30, 40),
    "cached": (90, 100),
    "power": (128, 128),
    "large": (300, 400),
    "tall": (2000, 16),
    "flat": (16, 500),
}

# The percentage of b that is not zero.
RARE, COMMON = 1, 100


@dataclass(frozen=True)
class Nest:
    file: Path
    name: str
    types: tuple[str, ...]
    notes: str
    lines: tuple[int, int]  # Those of its first and last loop.

    @property
    def sizes(self) -> dict[str, tuple[int, int]]:
        return CUBIC if "Cubic" in self.notes else SQUARE

    @property
    def is_narrow(self) -> bool:
        """Whether it reads or writes 8- or 16-bit integers, and no floats."""
        data = (self.types[0], self.types[-1])
        return any(re.search("8|16", own) for own in data) and all("int" in own for own in data)

    @property
    def densities(self) -> tuple[int, ...]:
        return (RARE, COMMON) if "Tests b" in self.notes else (COMMON,)

    def arrays(self, n: int, m: int, density: int) -> list[Array]:
        """They have room for four channels and a border."""
        count = 4 * (max(n, m if "Cubic" in self.notes else 0) + 8) * (m + 8)
        random = np.random.default_rng(n + m)
        arrays = [_filled(random, count, name) for name in self.types]
        arrays[1][random.integers(0, 100, count, np.uint8) >= density] = 0
        return arrays


def _filled(random: np.random.Generator, count: int, type_name: str) -> Array:
    if type_name.endswith("_t"):
        return random.integers(1, 128, count, np.uint8).astype(type_name.removesuffix("_t"))
    values = random.random(count, np.float32) + np.float32(0.01)
    return values.astype(np.float32 if type_name == "float" else np.float64)


def read_nests(file: Path) -> list[Nest]:
    text = file.read_text()
    nests = []
    for head in HEAD.finditer(text):
        end = text.index("\n}\n", head.end())
        loops = (text.index("for (", head.end()), text.rindex("for (", 0, end))
        first, last = (text.count("\n", 0, at) + 1 for at in loops)
        nests.append(Nest(file, head[2], head.groups()[2:], head[1] or "", (first, last)))
    return nests
