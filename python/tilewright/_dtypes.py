"""The element types of einsum: NumPy's rules, with bfloat16 added."""

import functools
from typing import Any

import numpy as np

from ._core import ArgumentError
from ._libraries import DType

# A record keeps these bits apart from the integers of a uint16.
BFLOAT16: DType = np.dtype([("bfloat16", np.uint16)], align=True)
FLOAT16: DType = np.dtype(np.float16)
FLOAT32: DType = np.dtype(np.float32)
# Kernels read these as float32.
SHORT_FLOATS = (FLOAT16, BFLOAT16)

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def name_of(dtype: DType) -> str:
    if dtype == BFLOAT16:
        return "bfloat16"
    if dtype.type.__module__ == "ml_dtypes":
        return f"ml_dtypes.{dtype.name}"
    return {"g": "longdouble", "G": "clongdouble"}.get(dtype.char, dtype.name)


def dtype_from(given: Any) -> DType:
    """Takes PyTorch's and JAX's types too."""
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
    if isinstance(given, str) and given == "bfloat16":
        return BFLOAT16
    dtype: DType = np.dtype(given)
    return BFLOAT16 if dtype.name == "bfloat16" else dtype


@functools.lru_cache(256)
def promoted(dtypes: tuple[DType, ...]) -> DType:
    common = np.result_type(*(FLOAT16 if own == BFLOAT16 else own for own in dtypes))
    if common == FLOAT16 and BFLOAT16 in dtypes:
        return FLOAT32 if FLOAT16 in dtypes else BFLOAT16
    return common


def _can_cast(source: DType, target: DType, casting: Any) -> bool:
    if source != target and BFLOAT16 in (source, target):
        if casting in ("no", "equiv"):
            return False
        # Neither short float holds all values of the other.
        source = FLOAT32 if source in SHORT_FLOATS else source
        target = FLOAT16 if target == BFLOAT16 else target
    return np.can_cast(source, target, casting)


def check_casting(casting: str) -> None:
    if casting not in _CASTINGS:
        raise ArgumentError(f"'casting' is {casting!r}, and must be one of {', '.join(_CASTINGS)}")


@functools.lru_cache(256)
def check_types(operands: tuple[DType, ...], dtype: DType, out: DType, casting: str) -> None:
    """Operands become `dtype`, in which kernels compute, and the result becomes `out`."""
    if dtype != BFLOAT16 and dtype.char not in "?bhilqBHILQefdFD":
        raise ArgumentError(
            f"no kernel computes in {name_of(dtype)}; convert the operands, "
            "or pass another 'dtype' with casting='unsafe'"
        )
    casts = [(f"operand {number}", own, dtype) for number, own in enumerate(operands)]
    for what, source, target in [*casts, ("the result", dtype, out)]:
        if not _can_cast(source, target, casting):
            raise ArgumentError(
                f"{what} is {name_of(source)}, which casting={casting!r} "
                f"does not turn into {name_of(target)}"
            )
