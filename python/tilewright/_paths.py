"""The order in which einsum takes its operands."""

import numbers
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._core import ArgumentError
from ._subscripts import LETTERS

# Each step takes the operands at these positions out of the list, and appends its result.
Path = tuple[tuple[int, ...], ...]


class PathError(ArgumentError, RuntimeError):
    """NumPy raises a RuntimeError for a path that leaves operands over."""


class Strategy(NamedTuple):
    search: str = ""
    most_elements: int | None = None
    path: Path | None = None


_GREEDY = Strategy("greedy")


def strategy_of(optimize: Any) -> Strategy:
    """From any value of NumPy's `optimize`."""
    match optimize:
        case True:
            return _GREEDY
        case False | None:
            return Strategy()
        case "greedy" | "optimal":
            return Strategy(optimize)
        case ["greedy" | "optimal" as search, numbers.Real() as limit]:
            return Strategy(search, int(min(float(limit), 2.0**63)))
        case ["einsum_path", *steps]:
            try:
                return Strategy(path=tuple(tuple(map(operator.index, own)) for own in steps))
            except TypeError:
                pass
    raise ArgumentError(
        f"'optimize' is {optimize!r}, and must be a bool, 'greedy', 'optimal', "
        "a pair of such a name and a size, or a path from numpy.einsum_path"
    )


def _checked(path: Path, count: int) -> Path:
    for step in path:
        if not step or len(set(step)) < len(step) or not all(0 <= own < count for own in step):
            raise PathError(f"the path's step {step} does not pick from {count} operands")
        count -= len(step) - 1
    if count != 1:
        raise PathError(f"the path leaves {count} operands, and must leave one")
    return path or ((0,),)


def path_of(
    strategy: Strategy, terms: Sequence[str], output: str, extents: Mapping[str, int]
) -> Path:
    if strategy.path is not None:
        return _checked(strategy.path, len(terms))
    letters = dict.fromkeys("".join(terms))
    if not strategy.search or len(terms) <= 2 or len(letters) > len(LETTERS):
        return (tuple(range(len(terms))),)
    renamed = str.maketrans(dict(zip(letters, LETTERS, strict=False)))
    subscripts = f"{','.join(terms)}->{output}".translate(renamed)
    shaped = [np.broadcast_to(False, [extents[letter] for letter in term]) for term in terms]
    limit = strategy.most_elements
    optimize: Any = strategy.search if limit is None else (strategy.search, limit)
    return tuple(np.einsum_path(subscripts, *shaped, optimize=optimize)[0][1:])
