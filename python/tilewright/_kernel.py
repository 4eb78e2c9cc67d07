"""Kernels from Python expressions."""

import textwrap
from collections.abc import Sequence
from typing import TypeAlias

from ._program import Program, parse
from ._values import Operand, Value, listed, text_of, word

Shape: TypeAlias = Sequence[Operand]
Strides: TypeAlias = "bool | Sequence[Operand]"


def _declaration(name: str, element: str, shape: Shape, strided: Strides = False) -> str:
    text = f"{word(name)}: {word(element)}[{listed(shape)}]"
    if isinstance(strided, bool):
        return text + " strided" * strided
    return f"{text} strided[{listed(strided)}]"


class Kernel:
    """Collects a kernel's parameters and statements, in the order of the calls.

    Element types are those of the language, such as "f32". `strided` is True for a run-time stride
    in each dimension, or lists the strides.
    """

    def __init__(self, name: str) -> None:
        self._name = word(name)
        self._arguments: list[str] = []
        self._results: list[str] = []
        self._statements: list[str] = []

    def scalar(self, name: str, element: str) -> Value:
        self._arguments.append(f"{word(name)}: {word(element)}")
        return Value(name)

    def index(self, name: str) -> Value:
        return self.scalar(name, "index")

    def input(self, name: str, element: str, shape: Shape, strided: Strides = False) -> Value:
        self._arguments.append(_declaration(name, element, shape, strided))
        return Value(name)

    def output(self, name: str, element: str, shape: Shape, strided: Strides = False) -> Value:
        self._results.append(_declaration(name, element, shape, strided))
        return Value(name)

    def inout(self, name: str, element: str, shape: Shape, strided: Strides = False) -> Value:
        self._results.append("inout " + _declaration(name, element, shape, strided))
        return Value(name)

    def temporary(self, name: str, element: str, shape: Shape) -> Value:
        self._statements.append("let " + _declaration(name, element, shape))
        return Value(name)

    def let(self, name: str, op: Value) -> Value:
        """Names the result of an op on whole tensors."""
        self._statements.append(f"let {word(name)} = {text_of(op)}")
        return Value(name)

    def define(self, target: Value, value: Operand) -> None:
        self.define_all([target], [value])

    def define_all(self, targets: Sequence[Value], values: Sequence[Operand]) -> None:
        self._statements.append(f"{listed(targets)} = {listed(values)}")

    def add(self, target: Value, value: Operand) -> None:
        """`target += value`."""
        self._statements.append(f"{text_of(target)} += {text_of(value)}")

    def text(self) -> str:
        """The text to which diagnostics point."""
        head = (
            f"kernel {self._name}({', '.join(self._arguments)}) -> ({', '.join(self._results)}) {{"
        )
        lines = [head, *(f"  {statement};" for statement in self._statements), "}"]
        # The language limits the length of a line.
        wrapper = textwrap.TextWrapper(200, break_long_words=False, break_on_hyphens=False)
        return "".join(wrapper.fill(line) + "\n" for line in lines)

    def program(
        self, *, target: str = "native", reassociate: bool = False, approximate: bool = False
    ) -> Program:
        return parse(self.text(), target=target, reassociate=reassociate, approximate=approximate)
