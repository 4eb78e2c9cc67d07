"""Einstein's notation, as NumPy reads it."""

import re
import string
from collections.abc import Sequence

from ._core import ArgumentError

Shape = tuple[int, ...]


def expanded(subscripts: str, shapes: Sequence[Shape]) -> tuple[list[str], str]:
    """One letter for each dimension of each operand, and those of the result."""
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    for term in [*terms, output]:
        if not re.fullmatch(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*", term):
            raise ArgumentError(f"{term!r} is not made of letters and at most one '...'")
    if len(terms) != len(shapes):
        raise ArgumentError(f"the subscripts name {len(terms)} operands, and {len(shapes)} follow")
    spare = "".join(letter for letter in string.ascii_letters if letter not in subscripts)
    most = 0
    for number, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        unnamed = len(shape) - len(term.replace("...", ""))
        if not 0 <= unnamed <= (len(spare) if "..." in term else 0):
            raise ArgumentError(
                f"operand {number} has the shape {shape}, which {term!r} does not fit"
            )
        terms[number] = term.replace("...", spare[len(spare) - unnamed :])
        most = max(most, unnamed)
    if not arrow:
        output = "..." + "".join(
            sorted(own for own in inputs if own.isalpha() and inputs.count(own) == 1)
        )
    if most and "..." not in output:
        raise ArgumentError("the result's subscripts lack the '...' that an operand has")
    output = output.replace("...", spare[len(spare) - most :])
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
                raise ArgumentError(
                    f"operand {number} has the shape {shape}, but elsewhere {letter!r} is {known}"
                )
            extents[letter] = known if extent == 1 else extent
    return extents
