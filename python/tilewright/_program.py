"""Kernels with their schedules."""

import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from . import _core
from ._values import Operand, Value, call


class Program:
    """The kernels of one text. The planner schedules those to which no step is applied.

    Each transform is a method, which returns None, a handle, or a tuple of handles.
    """

    def __init__(self, program: _core.Program, kernel: str = "") -> None:
        self._program = program
        self._kernel = kernel

    @property
    def kernels(self) -> list[str]:
        return self._program.kernels()

    def __getitem__(self, kernel: str) -> "Program":
        """The same program, in which steps and `load` mean this one of several kernels."""
        if kernel not in self.kernels:
            raise KeyError(f"there is no kernel {kernel!r}; there are {', '.join(self.kernels)}")
        return Program(self._program, kernel)

    def __getattr__(self, transform: str) -> Callable[..., Any]:
        if transform not in _core.TRANSFORMS:
            raise AttributeError(f"a Program has no attribute or transform {transform!r}")

        def step(*arguments: Operand, **named: Operand) -> Any:
            handles = self.apply(call(transform, *arguments, **named).text)
            return handles[0] if len(handles) == 1 else handles or None

        return step

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_core.TRANSFORMS]

    def apply(self, step: str) -> tuple[Value, ...]:
        """Adds one line of a schedule. A refused step changes nothing."""
        return tuple(map(Value, self._program.apply(step, self._kernel)))

    def plan(self) -> None:
        """Replaces the schedule by the planner's."""
        self._program.plan(self._kernel)

    def value(self, name: Value | str, /, **sizes: int) -> int:
        """A number that a step has given, such as a size from `multisizes`, at these sizes."""
        return self._program.value(str(name), self._kernel, sizes)

    def c(self) -> str:
        return self._program.c()

    def header(self) -> str:
        return self._program.header()

    def ir(self) -> str:
        return self._program.ir()

    def schedule(self) -> str:
        return self._program.schedule()

    def tw(self, weights_file: str = "weights") -> str:
        """The program in the tensor language. Where it has weights, it names this file for them."""
        return self._program.tw(weights_file)

    def weights(self) -> bytes:
        return self._program.weights()

    def load(
        self, *, compiler: Sequence[str] = _core.COMPILER, cache: str | os.PathLike[str] = ""
    ) -> _core.Function:
        """Compiles the kernel, unless the cache on disk has it."""
        return self._program.load(self._kernel, compiler, os.fspath(cache))


def _text_of(source: str | os.PathLike[str]) -> str:
    return source if isinstance(source, str) else Path(source).read_text("utf-8", "replace")


def _warned(program: _core.Program, messages: list[str]) -> Program:
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return Program(program)


def parse(
    source: str | os.PathLike[str],
    *,
    schedule: str | os.PathLike[str] = "",
    target: str = "native",
    reassociate: bool = False,
    approximate: bool = False,
) -> Program:
    """Reads the tensor language from a string, or from the file that a Path names."""
    file = "<text>" if isinstance(source, str) else os.fspath(source)
    text, steps = _text_of(source), _text_of(schedule)
    return _warned(*_core.parse("tw", text, file, target, reassociate, approximate, steps, ""))


def parse_mlir(
    source: str | os.PathLike[str],
    *,
    kernel: str = "",
    schedule: str | os.PathLike[str] = "",
    target: str = "native",
    reassociate: bool = False,
    approximate: bool = False,
) -> Program:
    """The same for MLIR. It runs the program `tilewright-mlir`."""
    given = (
        ("mlir", source, "<text>")
        if isinstance(source, str)
        else ("mlir file", "", os.fspath(source))
    )
    return _warned(
        *_core.parse(*given, target, reassociate, approximate, _text_of(schedule), kernel)
    )
