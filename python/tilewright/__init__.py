"""Builds, schedules, compiles and calls Tilewright's tensor kernels."""

from ._core import ArgumentError, Error, Function
from ._einsum import einsum
from ._kernel import Kernel
from ._program import Program, parse, parse_mlir
from ._values import Value, call, names, reduce

__all__ = [
    "ArgumentError",
    "Error",
    "Function",
    "Kernel",
    "Program",
    "Value",
    "call",
    "einsum",
    "names",
    "parse",
    "parse_mlir",
    "reduce",
]
