"""The order of dimensions in memory. A layout lists axes or letters, the outermost first."""

from collections.abc import Sequence

from ._core import ArgumentError
from ._libraries import Array
from ._subscripts import Shape


def memory_order(array: Array) -> Shape:
    axes = range(array.ndim)
    if array.flags.c_contiguous:
        return tuple(axes)
    return tuple(sorted(axes, key=lambda axis: -abs(array.strides[axis])))


def rearranged(array: Array, term: str, wanted: str) -> Array:
    """A view with each letter once, in the wanted order. A repeated letter is a diagonal."""
    for letter in wanted:
        while term.count(letter) > 1:
            first, is_writable = term.index(letter), array.flags.writeable
            array = array.diagonal(0, first, term.index(letter, first + 1))
            array.flags.writeable = is_writable
            term = term.replace(letter, "", 2) + letter
    return array.transpose([term.index(letter) for letter in wanted])


def resolved_order(order: str | None, operands: Sequence[Array]) -> str:
    """'C', 'F' or 'K', from any of NumPy's orders."""
    letter = "K" if order is None else str(order).upper()
    if letter not in ("C", "F", "A", "K"):
        raise ArgumentError(f"'order' is {order!r}, and must be one of C, F, A, K")
    if letter == "A":
        return "F" if all(own.flags.f_contiguous for own in operands) else "C"
    return letter


def following(layouts: Sequence[str], output: str) -> str:
    """A letter of the output moves inside another where all layouts with both have it there."""
    result = ""
    for letter in reversed(output):
        place = 0
        for position, other in enumerate(result):
            votes = [
                own.index(letter) > own.index(other)
                for own in layouts
                if letter in own and other in own
            ]
            if not all(votes):
                break
            if votes:
                place = position + 1
        result = result[:place] + letter + result[place:]
    return result
