"""What NumPy, PyTorch and JAX need around DLPack. None is imported unless its arrays are here."""

import ctypes
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import ArgumentError

Array = NDArray[Any]
DType = np.dtype[Any]

# JAX copies memory that is aligned less than this.
_ALIGNMENT = 64


def numpy_dtype(name: str) -> DType:
    """NumPy has no bfloat16, so its bits travel as uint16."""
    return np.dtype("uint16" if name == "bfloat16" else name)


class Library:
    """NumPy, which also stands in for the libraries that are not known here."""

    has_strides = True

    def prepared(self, array: Any, name: str, is_written: bool) -> Any:
        """The array in a state in which its memory holds its values."""
        return array

    def nearest(self, dtype: DType) -> DType:
        """What the library's arrays have in place of this type."""
        return dtype

    def empty(self, shape: Sequence[int], dtype: DType, name: str) -> Array:
        """Memory for the result of this name, which `adopt` can take without a copy."""
        return np.empty(shape, dtype)

    def adopt(self, array: Array, dtype: str) -> Any:
        return array


class _Torch(Library):
    def __init__(self, torch: Any) -> None:
        self._torch = torch

    def prepared(self, array: Any, name: str, is_written: bool) -> Any:
        if not array.is_cpu:
            raise ArgumentError(f"'{name}' is on the device {array.device}, and not on the CPU")
        if array.requires_grad:
            if self._torch.is_grad_enabled():
                raise ArgumentError(
                    f"'{name}' requires grad, and a kernel records no gradient; "
                    "detach it, or call under torch.no_grad()"
                )
            array = array.detach()
        # DLPack would give the memory, and forget the sign.
        if array.is_neg() or array.is_conj():
            if is_written:
                raise ArgumentError(f"'{name}' is a result, but is a negated or conjugated view")
            array = array.resolve_neg().resolve_conj()
        if is_written:
            # So autograd notices if a backward pass needs the old values.
            self._torch.autograd.graph.increment_version(array)
        return array

    def empty(self, shape: Sequence[int], dtype: DType, name: str) -> Array:
        return _aligned(shape, dtype)

    def adopt(self, array: Array, dtype: str) -> Any:
        tensor = self._torch.from_numpy(array)
        return tensor.view(self._torch.bfloat16) if dtype == "bfloat16" else tensor


class _Jax(Library):
    has_strides = False

    def __init__(self, jax: Any, first: Any) -> None:
        self._jax = jax
        self._first = first

    def prepared(self, array: Any, name: str, is_written: bool) -> Any:
        if is_written:
            raise ArgumentError(
                f"'{name}' is a result, but JAX arrays are immutable; "
                "leave a plain result out, or pass a NumPy array"
            )
        if isinstance(array, self._jax.core.Tracer):
            raise ArgumentError(
                f"'{name}' is traced by JAX, and has no memory; "
                "call outside jit, grad and vmap, or through jax.pure_callback"
            )
        return array

    def nearest(self, dtype: DType) -> DType:
        return dtype if dtype.names else np.dtype(self._jax.dtypes.canonicalize_dtype(dtype))

    def empty(self, shape: Sequence[int], dtype: DType, name: str) -> Array:
        if self.nearest(dtype) != dtype:
            raise ArgumentError(
                f"'{name}' is {dtype}, which JAX would cut to {self.nearest(dtype)}; "
                "set jax_enable_x64, or pass a NumPy array for it"
            )
        return _aligned(shape, dtype)

    def adopt(self, array: Array, dtype: str) -> Any:
        typed = array.view(self._jax.numpy.dtype(dtype))
        return self._jax.device_put(typed, self._first.device, may_alias=True)


def _aligned(shape: Sequence[int], dtype: DType) -> Array:
    memory = np.empty(math.prod(shape) * dtype.itemsize + _ALIGNMENT, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    return np.ndarray(shape, dtype, memory, -address % _ALIGNMENT)


NUMPY = Library()


def library_of(arrays: Iterable[Any]) -> Library:
    """That of the first PyTorch or JAX array."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    for array in arrays:
        if torch and isinstance(array, torch.Tensor):
            return _Torch(torch)
        if jax and isinstance(array, jax.Array):
            return _Jax(jax, array)
    return NUMPY


def capsule_of(array: Any, name: str, is_written: bool) -> object:
    """nanobind could ask for the capsule too, but would drop the reason for a refusal."""
    array = library_of([array]).prepared(array, name, is_written)
    try:
        try:
            # Only since version 1 can a capsule say that it is read-only.
            return array.__dlpack__(max_version=(1, 0))
        except TypeError:
            return array.__dlpack__()
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"'{name}' cannot be shared through DLPack: {error}") from error
