"""Expressions of kernels and schedules, kept as text in the tensor language."""

import numbers
import re
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias

from ._core import Error

Operand: TypeAlias = "Value | int | float | str | Sequence[Operand]"


def word(name: str) -> str:
    """A name. That of a statement may have a suffix, as in `c.init`."""
    if not re.fullmatch(r"[^\W\d]\w*(\.\w+)?", name):
        raise Error(f"{name!r} is no name")
    return name


def text_of(operand: Operand) -> str:
    """A string counts as a name, and a sequence as a list."""
    if isinstance(operand, Value):
        return operand.text
    if isinstance(operand, str):
        return word(operand)
    if isinstance(operand, bool):
        return str(operand).lower()
    if isinstance(operand, numbers.Integral):
        return str(int(operand))
    if isinstance(operand, numbers.Real):
        return repr(float(operand))
    if isinstance(operand, Sequence):
        return f"[{listed(operand)}]"
    raise Error(f"a {type(operand).__name__} cannot stand in a kernel or a schedule")


def listed(operands: Sequence[Operand]) -> str:
    return ", ".join(map(text_of, operands))


def _operator(symbol: str, is_swapped: bool = False) -> Callable[["Value", Operand], "Value"]:
    def join(own: "Value", other: Operand) -> "Value":
        left, right = (other, own) if is_swapped else (own, other)
        return Value(f"({text_of(left)} {symbol} {text_of(right)})")

    return join


class Value:
    """A name, an element of a tensor, or an expression. `&`, `|` and `~` combine conditions."""

    # NumPy's scalars then leave an operator to this class.
    __array_ufunc__ = None

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text

    def __getitem__(self, subscripts: Operand) -> "Value":
        several = subscripts if isinstance(subscripts, tuple) else (subscripts,)
        return Value(f"{self.text}[{listed(several)}]")

    def __iter__(self) -> NoReturn:
        raise TypeError(f"{self.text} is one value, and no sequence")

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{self.text} is known only at run time; use call('select', ...), & or |")

    def __neg__(self) -> "Value":
        return Value("-" + self.text)

    def __invert__(self) -> "Value":
        return Value("!" + self.text)

    __add__, __radd__ = _operator("+"), _operator("+", True)
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __mul__, __rmul__ = _operator("*"), _operator("*", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __mod__, __rmod__ = _operator("%"), _operator("%", True)
    __lt__, __le__, __gt__, __ge__ = (
        _operator("<"),
        _operator("<="),
        _operator(">"),
        _operator(">="),
    )
    __and__, __or__ = _operator("&&"), _operator("||")
    __eq__ = _operator("==")  # type: ignore[assignment]
    __ne__ = _operator("!=")  # type: ignore[assignment]


def names(text: str) -> tuple[Value, ...]:
    """Sizes or iterators, as in `i, j = names("i j")`."""
    return tuple(Value(word(name)) for name in text.replace(",", " ").split())


def call(function: str, /, *arguments: Operand, **named: Operand) -> Value:
    """A function such as `max`, an op such as `pad`, or a rule for tiles such as `multisize`."""
    keywords = [f"{word(keyword)} = {text_of(value)}" for keyword, value in named.items()]
    return Value(f"{word(function)}({', '.join([*map(text_of, arguments), *keywords])})")


def reduce(reduction: str, iterators: Sequence[Operand], value: Operand) -> Value:
    """`sum`, `product`, `maximum` or `minimum`. An iterator may state its range, as in `r < 2`."""
    return Value(f"({call(reduction, *iterators)} {text_of(value)})")
