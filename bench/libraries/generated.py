"""Tilewright's side: kernels from `kernels/`, with the planner's schedules."""

import ctypes
import functools
import re
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .native import HERE, Argument, Call, Repeat, build, empty, repeated, scratch_file

FILTERS = HERE / "kernels/filters.c"


def _source_of(kernel: str) -> str:
    text = "".join(path.read_text() for path in (HERE / "kernels").glob("*.tw"))
    source: str = re.findall(rf"^kernel {kernel}\(.*?^}}\n", text, re.MULTILINE | re.DOTALL)[0]
    return source


@dataclass
class Generator:
    program: Path
    flags: list[str]
    compiler: list[str]
    build_seconds: dict[str, float] = field(default_factory=dict)
    _built: dict[str, tuple[ctypes.CDLL, list[str]]] = field(default_factory=dict)

    @functools.cached_property
    def block(self) -> int:
        """The channels in a block of packed weights."""
        plan = self._compile("product_f32", _source_of("product_f32"), "--emit", "schedule")
        return 64 if "lanes = 16" in plan.read_text() else 16

    def _compile(self, kernel: str, text: str, *flags: str) -> Path:
        source, output = scratch_file(f"_{kernel}.tw"), scratch_file(".c")
        source.write_text(text)
        command = [str(self.program), "compile", str(source), "-o", str(output)]
        subprocess.run([*command, *self.flags, *flags], check=True)
        return output

    @functools.cached_property
    def _filters(self) -> ctypes.CDLL:
        return build(FILTERS, [str(self.program), "cc", *self.flags, *self.compiler])

    def _build(self, kernel: str) -> tuple[ctypes.CDLL, list[str]]:
        if head := re.search(rf"^void {kernel}\((.*?)\)", FILTERS.read_text(), re.M):
            return self._filters, re.findall(r"(\w+)(?:,|$)", head[1])
        text = _source_of(kernel)
        if kernel.startswith("pack"):
            text = text.replace("16", str(self.block))
        output = self._compile(kernel, text)
        start = time.perf_counter()
        library = build(output, self.compiler, "-lm")
        self.build_seconds[kernel] = time.perf_counter() - start
        parameters = re.findall(rf"^int {kernel}\((.*?)\)", output.read_text(), re.M | re.S)[0]
        return library, re.findall(r"(\w+)(?:,|$)", parameters)

    def call(self, kernel: str, arguments: dict[str, Argument]) -> Call:
        if kernel not in self._built:
            self._built[kernel] = self._build(kernel)
        library, parameters = self._built[kernel]
        return Call(library[kernel], [arguments[name] for name in parameters])

    def _with_packed_weights(self, arguments: dict[str, Argument]) -> dict[str, Argument]:
        w = np.asarray(arguments["w"])
        channels = w.shape[-1]
        blocks = empty(w.shape)
        sizes = {"T": w.size // channels, "K": channels}
        self.prepare("pack_weights", {**sizes, "w": w, "blocks": blocks})
        return {**arguments, "w": blocks, "B": channels // self.block}

    def prepare(self, kernel: str, arguments: dict[str, Argument]) -> Repeat:
        if kernel.startswith("packed_"):
            arguments = self._with_packed_weights(arguments)
        call = self.call(kernel, arguments)
        if kernel in self.build_seconds and (status := call.once() & 0xFF):
            raise RuntimeError(f"{kernel} returned {status}")
        return repeated(call)
