"""Building C, and calling it in a loop that has no Python in it."""

import ctypes
import itertools
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Argument = int | ctypes.c_float | ctypes.c_double | Array
Repeat = Callable[[int], object]

HERE = Path(__file__).parent
SCRATCH = tempfile.TemporaryDirectory(prefix="tilewright-")
_numbers = itertools.count()


def scratch_file(suffix: str) -> Path:
    return Path(SCRATCH.name) / f"{next(_numbers)}{suffix}"


def build(source: Path, command: Sequence[str], *after: str, mode: int = 0) -> ctypes.CDLL:
    library = scratch_file(".so")
    subprocess.run([*command, "-shared", "-fPIC", source, "-o", library, *after], check=True)
    return ctypes.CDLL(str(library), mode)


def empty(shape: Sequence[int], dtype: Any = np.float32) -> Array:
    """Starts at a cache line, as a framework's tensors do."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    array: Array = raw[start : start + size].view(dtype).reshape(shape)
    return array


def random(*shape: int, dtype: Any = np.float32, low: float = -1, high: float = 1) -> Array:
    array = empty(shape, dtype)
    array[...] = np.random.default_rng(next(_numbers)).uniform(low, high, shape)
    return array


def address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _in_c(argument: Argument) -> tuple[str, str]:
    if isinstance(argument, np.ndarray):
        return "long", str(argument.ctypes.data)
    if isinstance(argument, int):
        return "long", str(argument)
    return "float" if isinstance(argument, ctypes.c_float) else "double", repr(argument.value)


@dataclass
class Call:
    """Integers and addresses travel in 64 bits, which serves an `int` parameter too."""

    function: Any
    arguments: Sequence[Argument]

    def text(self, result: str) -> str:
        types, values = zip(*map(_in_c, self.arguments), strict=True)
        return f"(({result} (*)({', '.join(types)})){address(self.function)})({', '.join(values)})"

    def once(self) -> int:
        result: int = _function(f"return {self.text('long')};")(1)
        return result


def _function(body: str) -> Any:
    source = scratch_file(".c")
    source.write_text(f"long run(long count) {{ {body} }}\n")
    run = build(source, ["cc", "-O1"]).run
    run.argtypes, run.restype = [ctypes.c_long], ctypes.c_long
    return run


def repeated(*calls: Call) -> Repeat:
    body = " ".join(call.text("void") + ";" for call in calls)
    run = _function(f"while (count--) {{ {body} }} return 0;")
    run.keeps_alive = calls
    repeat: Repeat = run
    return repeat
