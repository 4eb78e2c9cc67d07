"""oneDNN, through `peers/onednn.c`."""

import ctypes
from pathlib import Path

import numpy as np

from .native import HERE, Argument, Array, Call, build


class OneDnn:
    name = "oneDNN"

    def __init__(self, prefix: Path) -> None:
        """Raises OSError where the library is absent."""
        path = prefix / "lib/libdnnl.so"
        ctypes.CDLL(str(path))
        self._steps = build(HERE / "peers/onednn.c", ["cc", f"-I{prefix}/include"], str(path))
        self._steps.implementation.argtypes = [ctypes.c_void_p]
        self._steps.implementation.restype = ctypes.c_char_p
        self.implementations: set[str] = set()

    def step(self, primitive: str, *arguments: Argument) -> Call:
        step = Call(self._steps[primitive], arguments).once()
        self.implementations.add(self._steps.implementation(step).decode())
        # The arguments follow only to stay alive.
        return Call(self._steps.run, [step, *arguments])

    def copy(self, view: Array, to: Array) -> Call:
        strides = [np.array(own.strides) // own.itemsize for own in (view, to)]
        return self.step("transposition", to.ndim, np.array(to.shape), *strides, view, to)
