from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

TRANSFORMS: list[str]
COMPILER: list[str]

class Error(ValueError):
    """A kernel, a step or a build failed. The text is the command line's diagnostic."""

class ArgumentError(Error, TypeError):
    """An argument does not suit the kernel. Nothing has been written."""

class Function:
    """A compiled kernel."""

    @property
    def parameters(self) -> list[str]: ...
    def __call__(self, *arguments: Any, **named: Any) -> Any:
        """Takes the arguments and any results, and by name also sizes and `threads`.

        Returns the result, or a tuple of several. A new one is a PyTorch or JAX array where an
        argument is.
        """

class Program:
    def kernels(self) -> list[str]: ...
    def apply(self, step: str, kernel: str, /) -> list[str]: ...
    def plan(self, kernel: str, /) -> None: ...
    def value(self, name: str, kernel: str, sizes: Mapping[str, int], /) -> int: ...
    def c(self) -> str: ...
    def header(self) -> str: ...
    def ir(self) -> str: ...
    def schedule(self) -> str: ...
    def tw(self, weights_file: str, /) -> str: ...
    def weights(self) -> bytes: ...
    def load(self, kernel: str, compiler: Sequence[str], cache: str, /) -> Function: ...

def parse(
    form: str,
    text: str,
    file: str,
    target: str,
    reassociate: bool,
    approximate: bool,
    schedule: str,
    kernel: str,
    /,
) -> tuple[Program, list[str]]: ...
def numpy_view(capsule: object, name: str, /) -> tuple[NDArray[Any], bool]: ...
