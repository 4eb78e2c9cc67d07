"""Einstein's notation, as NumPy reads it."""

import operator
import re
import string
from collections.abc import Sequence
from typing import Any

from ._core import ArgumentError

Shape = tuple[int, ...]

# A sublist's numbers stand for these.
LETTERS = string.ascii_uppercase + string.ascii_lowercase
# These stand for the dimensions of a '...', of which NumPy allows 64.
_UNNAMED = "".join(map(chr, range(0x100, 0x140)))


def separated(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """The subscripts and the operands, from either form of a call."""
    if len(arguments) < 2:
        raise ArgumentError("einsum takes subscripts and operands, or operands with their sublists")
    first = arguments[0]
    if isinstance(first, str | bytes):
        return first if isinstance(first, str) else first.decode("latin-1"), arguments[1:]
    subscripts = ",".join(map(_term_of, arguments[1::2]))
    if len(arguments) % 2:
        return f"{subscripts}->{_term_of(arguments[-1])}", arguments[:-1:2]
    return subscripts, arguments[::2]


def _term_of(sublist: Any) -> str:
    try:
        numbers = [None if own is Ellipsis else operator.index(own) for own in sublist]
    except TypeError:
        raise ArgumentError(f"{sublist!r} is no list of integers and Ellipsis") from None
    for number in numbers:
        if number is not None and not 0 <= number < len(LETTERS):
            raise ArgumentError(f"the subscript {number} is not from 0 to {len(LETTERS) - 1}")
    return "".join("..." if number is None else LETTERS[number] for number in numbers)


def expanded(subscripts: str, shapes: Sequence[Shape]) -> tuple[list[str], str]:
    """One letter for each dimension of each operand, and those of the result."""
    inputs, arrow, output = subscripts.partition("->")
    for term in [*inputs.split(","), output]:
        if not re.fullmatch(r"[a-zA-Z ]*(?:\.\.\.[a-zA-Z ]*)?", term):
            raise ArgumentError(f"{term!r} is not made of letters and at most one '...'")
    terms = inputs.replace(" ", "").split(",")
    output = output.replace(" ", "")
    if len(terms) != len(shapes):
        raise ArgumentError(f"the subscripts name {len(terms)} operands, and {len(shapes)} follow")
    most = 0
    for number, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        unnamed = len(shape) - len(term.replace("...", ""))
        if not 0 <= unnamed <= (len(_UNNAMED) if "..." in term else 0):
            raise ArgumentError(
                f"operand {number} has the shape {shape}, which {term!r} does not fit"
            )
        terms[number] = term.replace("...", _UNNAMED[:unnamed][::-1])
        most = max(most, unnamed)
    if not arrow:
        output = "..." + "".join(
            sorted(own for own in inputs if own.isalpha() and inputs.count(own) == 1)
        )
    if most and "..." not in output:
        raise ArgumentError("the result's subscripts lack the '...' that an operand has")
    output = output.replace("...", _UNNAMED[:most][::-1])
    for letter in output:
        if output.count(letter) > 1 or letter not in "".join(terms):
            raise ArgumentError(f"the result's subscript {letter!r} is repeated, or in no operand")
    return terms, output


def extents_of(terms: Sequence[str], shapes: Sequence[Shape]) -> dict[str, int]:
    """Between operands, an extent of 1 is broadcast."""
    extents: dict[str, int] = {}
    for number, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        for letter, extent in zip(term, shape, strict=True):
            known = extents.get(letter, 1)
            if extent != shape[term.index(letter)] or (
                extent != known and 1 not in (extent, known)
            ):
                what = repr(letter) if letter in LETTERS else "a dimension of '...'"
                raise ArgumentError(
                    f"operand {number} has the shape {shape}, but elsewhere {what} is {known}"
                )
            extents[letter] = known if extent == 1 else extent
    return extents
