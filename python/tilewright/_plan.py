"""What einsum works out once for each set of subscripts, shapes, layouts and types."""

import functools
from typing import NamedTuple

from ._core import ArgumentError
from ._layout import following
from ._libraries import DType
from ._paths import Strategy, path_of
from ._steps import Step, steps_of
from ._subscripts import Shape, expanded, extents_of


class Problem(NamedTuple):
    terms: list[str]
    output: str
    extents: dict[str, int]
    result_shape: Shape


class Plan(NamedTuple):
    layout: Shape  # The result's axes in memory's order.
    shape: Shape  # Its extents in that order.
    steps: list[Step]  # There are none where the result is empty or a sum of nothing.
    axes: Shape | None  # Bring the last step's result into the layout, if it has another.


@functools.lru_cache(1024)
def problem_of(subscripts: str, shapes: tuple[Shape, ...]) -> Problem:
    terms, output = expanded(subscripts, shapes)
    extents = extents_of(terms, shapes)
    return Problem(terms, output, extents, tuple(extents[letter] for letter in output))


def check_out(problem: Problem, shape: Shape) -> None:
    """As in NumPy, an extent of 1 is broadcast."""
    wanted = problem.result_shape
    if len(shape) != len(wanted) or any(
        own not in (1, given) for own, given in zip(wanted, shape, strict=True)
    ):
        raise ArgumentError(f"'out' has the shape {shape}, and the result has {wanted}")


@functools.lru_cache(1024)
def plan_of(
    subscripts: str,
    shapes: tuple[Shape, ...],
    layouts: tuple[Shape, ...],
    dtypes: tuple[DType, ...],
    dtype: DType,
    layout: Shape | None,
    strategy: Strategy,
) -> Plan:
    """Steps see operands and the result in memory's order, and without extents of 1.

    With no `layout`, the result follows the operands.
    """
    terms, output, extents, result_shape = problem_of(subscripts, shapes)
    terms = [
        "".join(term[axis] for axis in axes if shape[axis] != 1)
        for term, shape, axes in zip(terms, shapes, layouts, strict=True)
    ]
    if layout is None:
        layout = tuple(map(output.index, following(terms, output)))
    shape = tuple(result_shape[axis] for axis in layout)
    wanted = "".join(output[axis] for axis in layout if extents[output[axis]] != 1)
    path = path_of(strategy, terms, wanted, extents)
    if 0 in extents.values():
        return Plan(layout, shape, [], None)
    steps = steps_of(path, terms, wanted, extents, dtypes, dtype)
    found = steps[-1].result.term
    return Plan(layout, shape, steps, None if found == wanted else tuple(map(found.index, wanted)))
