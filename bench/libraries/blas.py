"""OpenBLAS, MKL and BLIS, through their CBLAS interfaces."""

import ctypes
import functools
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .native import HERE, Argument, Array, Call, address, build

ROW_MAJOR, PLAIN, TRANSPOSED = 101, 111, 112
FILES = {"OpenBLAS": "libopenblas.so", "MKL": "libmkl_rt.so", "BLIS": "libblis.so"}


@functools.cache
def _batches() -> ctypes.CDLL:
    return build(HERE / "peers/batches.c", ["gcc", "-O2", "-fopenmp"])


def _scalars(like: Array, factor: float = 1) -> tuple[str, Argument, Argument]:
    if like.dtype == np.float32:
        return "s", ctypes.c_float(factor), ctypes.c_float(0)
    return "d", ctypes.c_double(factor), ctypes.c_double(0)


@dataclass
class Blas:
    name: str
    library: ctypes.CDLL

    @classmethod
    def load(cls, name: str, prefix: Path) -> "Blas":
        """Raises OSError where the library is absent."""
        if name == "MKL":
            build(HERE / "peers/any_vendor.c", ["cc"], mode=ctypes.RTLD_GLOBAL)
        return cls(name, ctypes.CDLL(str(prefix / "lib" / FILES[name])))

    def kernels(self) -> str:
        """The version, and the kernels that it picked for this CPU."""
        own = self.library
        if self.name == "OpenBLAS":
            own.openblas_get_config.restype = ctypes.c_char_p
            return str(own.openblas_get_config().decode())
        if self.name == "BLIS":
            own.bli_init()
            own.bli_arch_string.restype = own.bli_info_get_version_str.restype = ctypes.c_char_p
            kernels = own.bli_arch_string(own.bli_arch_query_id())
            return f"{own.bli_info_get_version_str().decode()} {kernels.decode()}"
        version = (ctypes.c_char_p * 8)()
        own.MKL_Get_Version(version)
        numbers = ctypes.cast(version, ctypes.POINTER(ctypes.c_int))
        return f"{numbers[0]}.{numbers[2]} {(version[4] or b'').decode()}"

    def product(self, a: Array, b: Array, c: Array, transposed: str = "nn") -> Call:
        letter, one, zero = _scalars(c)
        m, n = c.shape
        return Call(
            self.library[f"cblas_{letter}gemm"],
            [ROW_MAJOR, *(TRANSPOSED if own == "t" else PLAIN for own in transposed)]
            + [m, n, a.size // m, one, a, a.shape[1], b, b.shape[1], zero, c, n],
        )

    def batch(
        self, a: Array, b: Array, c: Array, transposed: str = "nn", factor: float = 1
    ) -> Call:
        """Only `b` may be transposed."""
        letter, alpha, zero = _scalars(c, factor)
        count, m, n = c.shape
        k, pitch = a.shape[2], b.shape[2]
        order = TRANSPOSED if transposed == "nt" else PLAIN
        if self.name == "MKL":
            return Call(
                self.library[f"cblas_{letter}gemm_batch_strided"],
                [ROW_MAJOR, PLAIN, order, m, n, k, alpha, a, k, m * k, b, pitch, k * n]
                + [zero, c, n, m * n, count],
            )
        gemm = address(self.library[f"cblas_{letter}gemm"])
        return Call(
            _batches()[f"{letter}gemm_batch"], [gemm, count, order, m, n, k, alpha, a, b, pitch, c]
        )
