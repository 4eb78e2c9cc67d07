"""Turns a path into calls of kernels that keep within the language's limits."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ._contraction import as_argument, contraction, dense, fits
from ._core import Function
from ._dtypes import FLOAT32, SHORT_FLOATS
from ._layout import rearranged
from ._libraries import Array, DType
from ._paths import Path
from ._subscripts import Shape


class Tensor(NamedTuple):
    """An operand, or the result of a step. They are numbered in that order."""

    number: int
    term: str
    dtype: DType


class Read(NamedTuple):
    tensor: Tensor
    term: str  # Where this is not the tensor's, a copy brings dimensions together.
    merged_shape: Shape

    def argument(self, array: Array) -> Array:
        if self.term != self.tensor.term:
            array = rearranged(array, self.tensor.term, self.term)
        return as_argument(dense(array, self.tensor.dtype).reshape(self.merged_shape))


class Step(NamedTuple):
    reads: list[Read]
    function: Function
    result: Tensor
    shape: Shape
    merged_shape: Shape

    def run(self, arrays: dict[int, Array], result: Array | None = None) -> None:
        """Replaces its operands among the arrays by its result."""
        if result is None:
            result = np.empty(self.shape, self.result.dtype)
        arguments = [own.argument(arrays.pop(own.tensor.number)) for own in self.reads]
        self.function(*arguments, as_argument(result.reshape(self.merged_shape)))
        arrays[self.result.number] = result


def _merged(terms: list[str], extents: Mapping[str, int]) -> tuple[list[str], dict[str, int]]:
    """Two letters that only ever stand side by side, in one order, become one."""
    extents = dict(extents)
    text = ",".join(terms)
    for outer, inner in reversed(list(itertools.pairwise(text))):
        pair = outer + inner
        if "," not in pair and text.count(outer) == text.count(inner) == text.count(pair) > 0:
            text = text.replace(pair, outer)
            extents[outer] *= extents[inner]
    return text.split(","), extents


def _grouped(terms: list[str]) -> list[str]:
    """Orders letters so that those merge which are in the same terms. Two operands leave six."""
    letters = sorted(
        dict.fromkeys("".join(reversed(terms))), key=lambda own: [own not in term for term in terms]
    )
    return ["".join(letter for letter in letters if letter in term) for term in terms]


class _Planner:
    def __init__(
        self, operands: list[Tensor], output: str, extents: Mapping[str, int], dtype: DType
    ) -> None:
        self.steps: list[Step] = []
        self._waiting = operands
        self._numbers = itertools.count(len(operands))
        self._output = output
        self._extents = extents
        self._dtype = dtype

    def contract(self, positions: Sequence[int], is_last: bool) -> None:
        taken = [self._waiting[position] for position in sorted(positions)]
        while not self._add_step(taken, is_last):
            # Too much for one kernel. Two operands never are.
            first, *others = taken
            second = min(others, key=lambda own: self._size(self._kept([first, own])))
            self._add_step([first, second], is_last=False)
            taken = [self._waiting[-1], *(own for own in others if own is not second)]

    def _size(self, term: str) -> int:
        return math.prod(self._extents[letter] for letter in term)

    def _others(self, taken: list[Tensor]) -> list[Tensor]:
        numbers = {own.number for own in taken}
        return [own for own in self._waiting if own.number not in numbers]

    def _kept(self, taken: list[Tensor]) -> str:
        needed = self._output + "".join(own.term for own in self._others(taken))
        letters = dict.fromkeys("".join(own.term for own in taken))
        return "".join(letter for letter in letters if letter in needed)

    def _add_step(self, taken: list[Tensor], is_last: bool) -> bool:
        plain = [*(own.term for own in taken), self._output if is_last else self._kept(taken)]
        for terms in (plain, _grouped(plain)):
            merged, extents = _merged(terms, self._extents)
            if fits(merged[:-1], merged[-1], self._dtype):
                break
        else:
            return False
        # Short floats are rounded once, at the end.
        dtype = FLOAT32 if self._dtype in SHORT_FLOATS and not is_last else self._dtype
        result = Tensor(next(self._numbers), terms[-1], dtype)
        shapes = [tuple(extents[letter] for letter in term) for term in merged]
        reads = [Read(*own) for own in zip(taken, terms, shapes, strict=False)]
        function = contraction(merged[:-1], merged[-1], [own.dtype for own in [*taken, result]])
        shape = tuple(self._extents[letter] for letter in result.term)
        self.steps.append(Step(reads, function, result, shape, shapes[-1]))
        self._waiting = [*self._others(taken), result]
        return True


def steps_of(
    path: Path,
    terms: Sequence[str],
    output: str,
    extents: Mapping[str, int],
    dtypes: Sequence[DType],
    dtype: DType,
) -> list[Step]:
    """The last step's result has the output's letters, in another order if the rank demands it."""
    operands = [
        Tensor(number, term, own if dtype == FLOAT32 and own in SHORT_FLOATS else dtype)
        for number, (term, own) in enumerate(zip(terms, dtypes, strict=True))
    ]
    planner = _Planner(operands, output, extents, dtype)
    for number, positions in enumerate(path, 1):
        planner.contract(positions, is_last=number == len(path))
    return planner.steps
