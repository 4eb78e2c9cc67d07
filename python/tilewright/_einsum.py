"""NumPy's einsum, as a chain of kernels."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._contraction import dense
from ._core import ArgumentError, numpy_view
from ._dtypes import BFLOAT16, check_casting, check_types, dtype_from, name_of, promoted
from ._layout import memory_order, rearranged, resolved_order
from ._libraries import NUMPY, Array, DType, Library, capsule_of, library_of
from ._paths import strategy_of
from ._plan import Plan, Problem, check_out, plan_of, problem_of
from ._subscripts import Shape, separated


def einsum(
    *arguments: Any,
    out: Any = None,
    dtype: Any = None,
    order: str | None = "K",
    casting: str = "safe",
    optimize: Any = True,
) -> Any:
    """Like `numpy.einsum`, but `optimize` is on by default. Takes PyTorch and JAX arrays too."""
    subscripts, given = separated(arguments)
    operands = [_array_from(own, f"operand {number}") for number, own in enumerate(given)]
    shapes = tuple([own.shape for own in operands])
    dtypes = tuple([own.dtype for own in operands])
    problem = problem_of(subscripts, shapes)
    order = resolved_order(order, operands)
    strategy = strategy_of(optimize)
    check_casting(casting)
    chosen = None if dtype is None else dtype_from(dtype)
    layouts = tuple(map(memory_order, operands))

    if out is not None:
        target = _target_from(out, problem)
        computed = promoted((*dtypes, target.dtype) if chosen is None else (chosen,))
        check_types(dtypes, computed, target.dtype, casting)
        layout = memory_order(target)
        plan = plan_of(subscripts, shapes, layouts, dtypes, computed, layout, strategy)
        is_apart = not any(np.may_share_memory(target, own) for own in operands)
        _run(plan, operands, layouts, target.transpose(layout), is_apart)
        return out

    library = library_of(given)
    if library is NUMPY and (view := _view(problem, operands, chosen, order)) is not None:
        return view if view.ndim else view[()]
    computed = promoted(dtypes if chosen is None else (chosen,))
    check_types(dtypes, computed, computed, casting)
    if chosen is None:
        computed = library.nearest(computed)
    wanted = _new_layout(order if library.has_strides else "C", operands, len(problem.output))
    plan = plan_of(subscripts, shapes, layouts, dtypes, computed, wanted, strategy)
    target = library.empty(plan.shape, computed, "out")
    _run(plan, operands, layouts, target, is_apart=True)
    return _finished(target, plan.layout, library)


def _array_from(given: Any, name: str, is_written: bool = False) -> Array:
    """Like NumPy's einsum, this sees only the data of a subclass, and so no mask."""
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack__"):
        return np.asarray(given)
    array, is_bfloat16 = numpy_view(capsule_of(given, name, is_written), name)
    return array.view(BFLOAT16) if is_bfloat16 else array


def _target_from(out: Any, problem: Problem) -> Array:
    if not isinstance(out, np.ndarray) and not hasattr(out, "__dlpack__"):
        raise ArgumentError(f"'out' must be an array, and is a {type(out).__name__}")
    target = _array_from(out, "out", is_written=True)
    check_out(problem, target.shape)
    if not target.flags.writeable:
        raise ArgumentError("'out' is read-only")
    return target


def _view(problem: Problem, operands: list[Array], dtype: DType | None, order: str) -> Array | None:
    """The result as a view of the only operand, if nothing is summed and nothing else is asked."""
    if len(operands) > 1 or len(problem.extents) > len(problem.output):
        return None
    view = rearranged(operands[0], problem.terms[0], problem.output)
    has_type = view.dtype != BFLOAT16 and (dtype is None or dtype == view.dtype)
    has_order = order == "K" or (
        view.flags.c_contiguous if order == "C" else view.flags.f_contiguous
    )
    return view if has_type and has_order else None


def _new_layout(order: str, operands: list[Array], rank: int) -> Shape | None:
    """None follows the operands. Row-major ones give a row-major result, which kernels take."""
    if order == "K" and not all(own.flags.c_contiguous for own in operands):
        return None
    return tuple(range(rank))[:: -1 if order == "F" else 1]


def _run(
    plan: Plan,
    operands: list[Array],
    layouts: Sequence[Shape],
    target: Array,
    is_apart: bool,
) -> None:
    """`target` has its axes in the plan's layout. `is_apart` says that it overlaps no operand."""
    if not plan.steps:
        target[...] = np.zeros((), target.dtype)
        return
    arrays = {
        number: own.transpose(layouts[number]).squeeze() for number, own in enumerate(operands)
    }
    *earlier, last = plan.steps
    for step in earlier:
        step.run(arrays)
    flags = target.flags
    if (
        is_apart
        and flags.c_contiguous
        and flags.aligned
        and plan.axes is None
        and target.dtype == last.result.dtype
        and target.size == math.prod(plan.shape)
    ):
        last.run(arrays, target)
        return
    last.run(arrays)
    result = dense(arrays[last.result.number], target.dtype)
    target[...] = (result if plan.axes is None else result.transpose(plan.axes)).reshape(plan.shape)


def _finished(target: Array, layout: Shape, library: Library) -> Any:
    result = target.view(np.uint16) if target.dtype == BFLOAT16 else target
    if layout != tuple(range(len(layout))):
        result = result.transpose([layout.index(axis) for axis in range(len(layout))])
    if library is NUMPY:
        return result if result.ndim else result[()]
    return library.adopt(result, name_of(target.dtype))
