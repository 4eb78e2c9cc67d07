"""The pipelines of `kernels/images.tw` in Halide, under each of its CPU autoschedulers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import halide as hl

from .native import Array, Repeat

AUTOSCHEDULERS = ("Adams2019", "Mullapudi2016", "Li2018")
for _name in AUTOSCHEDULERS:
    hl.load_plugin(
        str(next(Path(hl.install_dir()).glob(f"lib*/libautoschedule_{_name.lower()}.so")))
    )

j, i, c = hl.Var("j"), hl.Var("i"), hl.Var("c")


def _stage(value: Any, *more: Any) -> Any:
    stage = hl.Func()
    stage[(j, i, *more)] = value
    return stage


def _total(terms: Sequence[Any]) -> Any:
    return sum(terms[1:], terms[0])


def _gray(x: Any) -> Any:
    p = hl.BoundaryConditions.repeat_edge(x)
    return _stage(
        hl.f32(0.299) * p[j, i, 0] + hl.f32(0.587) * p[j, i, 1] + hl.f32(0.114) * p[j, i, 2]
    )


def blur(x: Any, w: Any) -> Any:
    p = hl.BoundaryConditions.repeat_edge(x)
    across = _stage(_total([p[j + s - 2, i] * w[s] for s in range(5)]))
    return _stage(_total([across[j, i + r - 2] * w[r] for r in range(5)]))


def unsharp(x: Any, w: Any) -> Any:
    gray = _gray(x)
    down = _stage(_total([gray[j, i + r - 3] * w[r] for r in range(7)]))
    soft = _stage(_total([down[j + s - 3, i] * w[s] for s in range(7)]))
    ratio = _stage((2 * gray[j, i] - soft[j, i]) / gray[j, i])
    return _stage(ratio[j, i] * x[j, i, c], c)


def harris(x: Any) -> Any:
    g = _gray(x)
    across = [g[j + 1, i + r] - g[j - 1, i + r] for r in (-1, 0, 1)]
    down = [g[j + s, i + 1] - g[j + s, i - 1] for s in (-1, 0, 1)]
    dx, dy = (_stage((d[0] + 2 * d[1] + d[2]) * hl.f32(0.0833333)) for d in (across, down))

    def window(a: Any, b: Any) -> Any:
        product = _stage(a[j, i] * b[j, i])
        return _stage(_total([product[j + s, i + r] for r in (-1, 0, 1) for s in (-1, 0, 1)]))[j, i]

    xx, yy, xy = window(dx, dx), window(dy, dy), window(dx, dy)
    return _stage(xx * yy - xy * xy - hl.f32(0.04) * (xx + yy) * (xx + yy))


PIPELINES: dict[str, Callable[..., Any]] = {"blur": blur, "unsharp": unsharp, "harris": harris}


def prepare(name: str, scheduler: str, threads: int, inputs: Sequence[Array], y: Array) -> Repeat:
    """The autoscheduler is told the exact sizes."""
    images = [hl.ImageParam(hl.Float(32), array.ndim) for array in inputs]
    result = PIPELINES[name](*images)
    for own, array in zip([*images, result], [*inputs, y], strict=True):
        own.set_estimates([(0, extent) for extent in reversed(array.shape)])
    pipeline = hl.Pipeline(result)
    target = hl.get_host_target()
    pipeline.apply_autoscheduler(
        target, hl.AutoschedulerParams(scheduler, {"parallelism": str(threads)})
    )
    run = pipeline.compile_to_callable(images, target)
    buffers = [hl.Buffer(array) for array in (*inputs, y)]
    return lambda count: [run(*buffers) for _ in range(count)]
