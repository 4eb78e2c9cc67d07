"""The kernel for one sum of products."""

import functools
import operator
from collections.abc import Sequence

import numpy as np

from ._core import Function
from ._dtypes import BFLOAT16, FLOAT32
from ._kernel import Kernel
from ._libraries import Array, DType
from ._subscripts import LETTERS
from ._values import Value, call, reduce

_MOST_DIMENSIONS = 12
_MOST_ITERATORS = 16
_MOST_FACTORS = 32
# Each complex factor doubles the length of the expression.
_MOST_COMPLEX_FACTORS = 4


def fits(terms: Sequence[str], output: str, dtype: DType) -> bool:
    """Whether one kernel can do this within the language's limits."""
    is_complex = dtype.kind == "c"
    return (
        len(terms) <= (_MOST_COMPLEX_FACTORS if is_complex else _MOST_FACTORS)
        and max(map(len, [*terms, output])) + is_complex <= _MOST_DIMENSIONS
        and len(set("".join(terms))) + is_complex <= _MOST_ITERATORS
    )


def _element(dtype: DType) -> str:
    if dtype == BFLOAT16:
        return "bf16"
    if dtype.kind in "bc":
        return "bool" if dtype.kind == "b" else f"c{8 * dtype.itemsize}"
    # Unsigned integers wrap to the same bits as signed ones.
    return f"{'f' if dtype.kind == 'f' else 'i'}{8 * dtype.itemsize}"


def as_argument(array: Array) -> Array:
    """A dense array as the kernels here take it. A complex number is a last dimension of 2."""
    kind = array.dtype.kind
    if kind == "u":
        return array.view(f"i{array.itemsize}")
    if kind == "c":
        return array[..., None].view(f"f{array.itemsize // 2}")
    return array.view(np.uint16) if kind == "V" else array


def _shape(term: str) -> list[str]:
    return [f"n_{letter}" for letter in term]


def _summed(terms: Sequence[str], output: str) -> list[str]:
    return [letter for letter in dict.fromkeys("".join(terms)) if letter not in output]


def _define_real(kernel: Kernel, terms: Sequence[str], output: str, types: Sequence[str]) -> None:
    factors = [
        kernel.input(f"x{number}", types[number], _shape(term))[tuple(term)]
        for number, term in enumerate(terms)
    ]
    value = functools.reduce(operator.mul, factors)
    summed = _summed(terms, output)
    result = kernel.output("out", types[-1], _shape(output))[tuple(output)]
    kernel.define(result, reduce("sum", summed, value) if summed else value)


def _define_logical(kernel: Kernel, terms: Sequence[str], output: str) -> None:
    factors = [
        kernel.input(f"x{number}", "u8", _shape(term))[tuple(term)]
        for number, term in enumerate(terms)
    ]
    every = functools.reduce(functools.partial(call, "min"), factors)
    summed = _summed(terms, output)
    if summed:
        found = kernel.temporary("found", "u8", _shape(output))[tuple(output)]
        kernel.define(found, reduce("maximum", summed, every))
        every = found
    # NumPy takes any byte but 0 as true, and gives 1.
    kernel.define(kernel.output("out", "u8", _shape(output))[tuple(output)], call("min", every, 1))


def _define_complex(kernel: Kernel, terms: Sequence[str], output: str, part: str) -> None:
    def times(left: list[Value], right: list[Value]) -> list[Value]:
        return [left[0] * right[0] - left[1] * right[1], left[0] * right[1] + left[1] * right[0]]

    factors = []
    for number, term in enumerate(terms):
        tensor = kernel.input(f"x{number}", part, [*_shape(term), 2])
        factors.append([tensor[(*term, 0)], tensor[(*term, 1)]])
    parts = functools.reduce(times, factors)
    summed = _summed(terms, output)
    if summed:
        sums = [kernel.temporary(own, part, _shape(output))[tuple(output)] for own in ("re", "im")]
        kernel.define_all(sums, [reduce("sum", summed, own) for own in parts])
        parts = sums
    result = kernel.output("out", part, [*_shape(output), 2])[(*output, "part")]
    kernel.define(result, call("select", Value("part") == 0, *parts))


@functools.lru_cache(256)
def _compiled(terms: tuple[str, ...], output: str, types: tuple[str, ...]) -> Function:
    kernel = Kernel("einsum")
    if types[-1] == "bool":
        _define_logical(kernel, terms, output)
    elif types[-1] in ("c64", "c128"):
        _define_complex(kernel, terms, output, "f32" if types[-1] == "c64" else "f64")
    else:
        _define_real(kernel, terms, output, types)
    return kernel.program(reassociate=True).load()


def contraction(terms: Sequence[str], output: str, dtypes: Sequence[DType]) -> Function:
    """`dtypes` has the result's last. Contractions that differ only in letters share a kernel."""
    letters = dict.fromkeys(output + "".join(terms))
    renamed = str.maketrans(dict(zip(letters, LETTERS.swapcase(), strict=False)))
    return _compiled(
        tuple(own.translate(renamed) for own in terms),
        output.translate(renamed),
        tuple(map(_element, dtypes)),
    )


def dense(array: Array, dtype: DType) -> Array:
    """The array itself if it is row-major, aligned and of this type, and else such a copy."""
    if array.dtype != dtype and BFLOAT16 in (array.dtype, dtype):
        source, target = (BFLOAT16, FLOAT32) if dtype != BFLOAT16 else (FLOAT32, BFLOAT16)
        convert = contraction(["i"], "i", [source, target])
        array = convert(as_argument(dense(array, source)).ravel()).view(target).reshape(array.shape)
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()
