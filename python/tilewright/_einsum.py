"""NumPy's einsum, as a chain of kernels of one or two operands."""

import functools
import string
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import ArgumentError, Function
from ._kernel import Kernel
from ._subscripts import Shape, expanded, extents_of
from ._values import Value, reduce

Array = NDArray[Any]


class Step(NamedTuple):
    """Takes the operands at these positions out of the list, and appends its result."""

    positions: tuple[int, ...]
    function: Function


class Plan(NamedTuple):
    shapes: list[Shape]  # Of the operands, in memory's order and without extents of 1.
    steps: list[Step]
    result_shape: Shape


@functools.lru_cache(256)
def _compiled(terms: tuple[str, ...], output: str, element: str) -> Function:
    def shape(term: str) -> list[str]:
        return [f"n_{letter}" for letter in term]

    def at(tensor: Value, term: str) -> Value:
        return tensor[tuple(term)]

    kernel = Kernel("einsum")
    factors = [
        at(kernel.input(f"x{number}", element, shape(term)), term)
        for number, term in enumerate(terms)
    ]
    value = functools.reduce(lambda left, right: left * right, factors)
    summed = [letter for letter in dict.fromkeys("".join(terms)) if letter not in output]
    result = at(kernel.output("out", element, shape(output)), output)
    kernel.define(result, reduce("sum", summed, value) if summed else value)
    return kernel.program(reassociate=True).load()


def _function(terms: list[str], output: str, element: str) -> Function:
    """Contractions that differ only in their letters share a kernel."""
    letters = dict.fromkeys(output + "".join(terms))
    renamed = str.maketrans(dict(zip(letters, string.ascii_letters, strict=False)))
    return _compiled(
        tuple(own.translate(renamed) for own in terms), output.translate(renamed), element
    )


def _pairs(terms: list[str], output: str, extents: dict[str, int]) -> list[tuple[int, ...]]:
    if len(terms) <= 2:
        return [tuple(range(len(terms)))]
    shaped = [np.broadcast_to(0, [extents[letter] for letter in term]) for term in terms]
    path, _ = np.einsum_path(f"{','.join(terms)}->{output}", *shaped, optimize="greedy")
    return [tuple(sorted(positions)) for positions in path[1:]]


@functools.lru_cache(1024)
def _plan(
    subscripts: str, shapes: tuple[Shape, ...], orders: tuple[Shape, ...], element: str
) -> Plan:
    terms, whole_output = expanded(subscripts, shapes)
    extents = extents_of(terms, shapes)
    terms = [
        "".join(term[axis] for axis in order if shape[axis] != 1)
        for term, shape, order in zip(terms, shapes, orders, strict=True)
    ]
    output = "".join(letter for letter in whole_output if extents[letter] != 1)
    plan = Plan(
        [tuple(extents[letter] for letter in term) for term in terms],
        [],
        tuple(extents[letter] for letter in whole_output),
    )
    for positions in _pairs(terms, output, extents):
        taken = [terms[position] for position in positions]
        terms = [term for position, term in enumerate(terms) if position not in positions]
        needed = output + "".join(terms)
        kept = "".join(letter for letter in dict.fromkeys("".join(taken)) if letter in needed)
        terms.append(kept if terms else output)
        plan.steps.append(Step(positions, _function(taken, terms[-1], element)))
    return plan


def _memory_order(array: Array) -> Shape:
    axes = range(array.ndim)
    if array.flags.c_contiguous:
        return tuple(axes)
    return tuple(sorted(axes, key=lambda axis: -abs(array.strides[axis])))


def einsum(subscripts: str, /, *operands: ArrayLike, out: Array | None = None) -> Any:
    """Like `numpy.einsum(optimize=True)`, for integers and floats. The result is C-contiguous."""
    arrays = [np.asarray(operand) for operand in operands]
    for number, array in enumerate(arrays):
        if array.dtype.kind not in "fiu" or array.itemsize > 8:
            raise ArgumentError(
                f"operand {number} is {array.dtype}; einsum takes integers and floats"
            )
    dtype = np.result_type(*arrays, np.bool_)
    # Unsigned integers wrap to the same bits as signed ones.
    computed = dtype if dtype.kind == "f" else np.dtype(f"i{dtype.itemsize}")
    orders = tuple(map(_memory_order, arrays))
    shapes = tuple(array.shape for array in arrays)
    plan = _plan(subscripts, shapes, orders, f"{computed.kind}{8 * computed.itemsize}")
    if out is not None and (out.shape, out.dtype) != (plan.result_shape, dtype):
        raise ArgumentError(f"'out' must be {dtype} in the shape {plan.result_shape}")
    arrays = [
        np.require(array.transpose(order), dtype, ["C", "A"]).reshape(shape).view(computed)
        for array, order, shape in zip(arrays, orders, plan.shapes, strict=True)
    ]
    for step in plan.steps:
        taken = [arrays.pop(position) for position in reversed(step.positions)][::-1]
        if out is not None and not arrays and _can_hold_result(out, taken):
            step.function(*taken, out.squeeze().view(computed))
            return out
        arrays.append(step.function(*taken))
    result = arrays[0].reshape(plan.result_shape).view(dtype)
    if out is None:
        return result if result.ndim else result[()]
    out[...] = result
    return out


def _can_hold_result(out: Array, operands: list[Array]) -> bool:
    return out.flags.carray and not any(np.may_share_memory(out, own) for own in operands)
