"""The problems, and what each peer runs for them."""

import ctypes
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType

import numpy as np

from .blas import Blas
from .generated import FILTERS
from .native import Argument, Array, Repeat, empty, random, repeated
from .onednn import OneDnn


@dataclass
class Peers:
    threads: int
    blas: list[Blas] = field(default_factory=list)
    onednn: list[OneDnn] = field(default_factory=list)
    halide: list[ModuleType] = field(default_factory=list)
    opencv: list[ModuleType] = field(default_factory=list)


@dataclass
class Problem:
    kernel: str
    arguments: dict[str, Argument]
    result: Array
    flops: int
    peers: dict[str, Repeat]
    rounding: float = 0  # By how much integer results may differ.


Cases = Iterator[tuple[str, Callable[[Peers], Problem]]]
TYPES = {"f32": np.float32, "f64": np.float64}


def _label(*sizes: int) -> str:
    return "x".join(map(str, sizes))


def _product(kind: str, order: str, m: int, n: int, k: int, peers: Peers) -> Problem:
    a = random(*((k, m) if order[0] == "t" else (m, k)), dtype=TYPES[kind])
    b = random(*((n, k) if order[1] == "t" else (k, n)), dtype=TYPES[kind])
    c = empty((m, n), TYPES[kind])
    return Problem(
        f"product_{order}_{kind}".replace("_nn", ""),
        {"M": m, "N": n, "K": k, "a": a, "b": b, "c": c},
        c,
        2 * m * n * k,
        {own.name: repeated(own.product(a, b, c, order)) for own in peers.blas},
    )


def _batch(kind: str, count: int, m: int, n: int, k: int, peers: Peers) -> Problem:
    a, b = random(count, m, k, dtype=TYPES[kind]), random(count, k, n, dtype=TYPES[kind])
    c = empty((count, m, n), TYPES[kind])
    return Problem(
        f"batch_{kind}",
        {"B": count, "M": m, "N": n, "K": k, "a": a, "b": b, "c": c},
        c,
        2 * count * m * n * k,
        {own.name: repeated(own.batch(a, b, c)) for own in peers.blas},
    )


def products() -> Cases:
    plain = [(side, side, side) for side in (64, 128, 256, 512, 1024, 2048)]
    plain += [(97, 101, 103), (509, 521, 523), (128, 3072, 768), (3136, 64, 576), (8, 4096, 4096)]
    plain += [(1, 4096, 4096), (4096, 1, 4096)]
    for kind in TYPES:
        for shape in plain:
            yield f"{kind} {_label(*shape)}", partial(_product, kind, "nn", *shape)
        for order, name in (("tn", "AᵀB"), ("nt", "ABᵀ")):
            for shape in ((96, 96, 96), (1000, 1100, 1200)):
                yield f"{kind} {name} {_label(*shape)}", partial(_product, kind, order, *shape)
        for count, sides in ((1024, (16, 16, 16)), (256, (48, 40, 56))):
            yield f"{kind} {count} of {_label(*sides)}", partial(_batch, kind, count, *sides)


def _layer(
    name: str, n: int, side: int, c: int, k: int, size: int, stride: int, peers: Peers
) -> Problem:
    """It is depthwise where `k` is 0."""
    x, w = random(n, side, side, c), random(size, size, c, k or 1)
    out = (side - 1) // stride + 1
    bias, y = random(k or c), empty((n, out, out, k or c))
    sizes = (n, side, side, c, k, size, stride)
    return Problem(
        f"{name}_{size}x{size}_by_{stride}" if k else f"depthwise_by_{stride}",
        {"N": n, "H": side, "W": side, "C": c, "K": k, "x": x, "w": w, "bias": bias, "y": y},
        y,
        2 * n * out * out * w.size,
        {
            own.name: repeated(own.step("convolution", *sizes, x, w, bias, y))
            for own in peers.onednn
        },
    )


def _pooling(n: int, side: int, c: int, peers: Peers) -> Problem:
    x, y = random(n, side, side, c), empty((n, side // 2, side // 2, c))
    return Problem(
        "max_pool",
        {"N": n, "H": side, "W": side, "C": c, "x": x, "y": y},
        y,
        9 * y.size,
        {
            own.name: repeated(own.step("max_pooling", n, side, side, c, 0, x, y))
            for own in peers.onednn
        },
    )


def _pooling_planes(n: int, side: int, c: int, peers: Peers) -> Problem:
    x, y = random(n, c, side, side), empty((n, c, side // 2, side // 2))
    sizes = (n, side, side, c)
    return Problem(
        "max_pool_planes",
        {"N": n, "H": side, "W": side, "C": c, "x": x, "y": y},
        y,
        9 * y.size,
        {own.name: repeated(own.step("max_pooling", *sizes, 1, x, y)) for own in peers.onednn},
    )


def convolutions() -> Cases:
    """Both sides pack their weights ahead."""
    return _layers("packed_conv")


def unpacked() -> Cases:
    """Only oneDNN does."""
    return _layers("conv")


def _layers(kernel: str) -> Cases:
    layers = [(224, 3, 64, 7, 2)]
    for side, c in ((56, 64), (28, 128), (14, 256), (7, 512)):
        layers += [(side, c, c, 3, 1), (side, c, 4 * c, 1, 1), (side, 4 * c, c, 1, 1)]
    layers += [(56, 128, 128, 3, 2), (14, 512, 512, 3, 2), (56, 256, 512, 1, 2)]
    layers += [(112, 32, 0, 3, 1), (14, 512, 0, 3, 1), (56, 128, 0, 3, 2)]
    for n in (1, 8):
        for side, c, k, size, stride in layers:
            outputs = f"to {k}" if k else "depthwise"
            name = f"{size}x{size}/{stride} {_label(n, side, side, c)} {outputs}"
            yield name, partial(_layer, kernel, n, side, c, k, size, stride)
        yield f"max pool {_label(n, 112, 112, 64)}", partial(_pooling, n, 112, 64)
        yield f"NCHW max pool {_label(n, 64, 112, 112)}", partial(_pooling_planes, n, 112, 64)


def _mlp(m: int, d: int, h: int, peers: Peers) -> Problem:
    x, w1, b1, w2, b2 = random(m, d), random(d, h), random(h), random(h, d), random(d)
    w1 /= math.sqrt(d)
    hidden, y = empty((m, h)), empty((m, d))
    chains = {}
    for dnn in peers.onednn:
        chains[dnn.name] = repeated(
            dnn.step("dense", m, h, d, 1, x, w1, b1, hidden),
            dnn.step("dense", m, d, h, 0, hidden, w2, b2, y),
        )
        for own in peers.blas:
            chains[own.name] = repeated(
                own.product(x, w1, hidden),
                dnn.step("biased", m, h, 1, b1, hidden),
                own.product(hidden, w2, y),
                dnn.step("biased", m, d, 0, b2, y),
            )
    return Problem(
        "mlp",
        {"M": m, "D": d, "H": h, "E": d, "x": x, "w1": w1, "b1": b1, "w2": w2, "b2": b2, "y": y},
        y,
        4 * m * d * h,
        chains,
    )


def _rows(kernel: str, flops: int, m: int, n: int, peers: Peers) -> Problem:
    x, y = random(m, n, low=-4, high=4), empty((m, n))
    rows = {"gain": random(n), "bias": random(n)} if kernel == "layer_norm" else {}
    return Problem(
        kernel,
        {"M": m, "N": n, "x": x, "y": y, **rows},
        y,
        flops * m * n,
        {own.name: repeated(own.step(kernel, m, n, x, *rows.values(), y)) for own in peers.onednn},
    )


def _attention(b: int, s: int, d: int, peers: Peers) -> Problem:
    q, k, v = random(b, s, d), random(b, s, d), random(b, s, d)
    scores, y, factor = empty((b, s, s)), empty((b, s, d)), ctypes.c_float(d**-0.5)
    chains = {}
    for own in peers.onednn:
        first = own.step("products", b, s, s, d, 1, factor, q, k, scores)
        softmax = own.step("softmax", b * s, s, scores, scores)
        last = own.step("products", b, s, d, s, 0, ctypes.c_float(1), scores, v, y)
        chains[own.name] = repeated(first, softmax, last)
        for blas in peers.blas:
            scaled = blas.batch(q, k, scores, "nt", factor.value)
            chains[blas.name] = repeated(scaled, softmax, blas.batch(scores, v, y))
    return Problem(
        "attention",
        {"B": b, "S": s, "T": s, "D": d, "q": q, "k": k, "v": v, "factor": factor, "y": y},
        y,
        4 * b * s * s * d,
        chains,
    )


def chains() -> Cases:
    for shape in ((128, 768, 3072), (4096, 96, 384)):
        yield f"MLP {_label(*shape)}", partial(_mlp, *shape)
    for m, n in ((4096, 1024), (1536, 128)):
        yield f"softmax {_label(m, n)}", partial(_rows, "softmax", 5, m, n)
    for m, n in ((4096, 1024), (512, 768)):
        yield f"layer norm {_label(m, n)}", partial(_rows, "layer_norm", 8, m, n)
    for shape in ((12, 128, 64), (12, 1024, 64)):
        yield f"attention {_label(*shape)}", partial(_attention, *shape)


def _image(kernel: str, h: int, w: int, peers: Peers) -> Problem:
    taps, flops = {"blur": (5, 20), "unsharp": (7, 39), "harris": (0, 80)}[kernel]
    inputs = {"x": random(*((h, w) if kernel == "blur" else (3, h, w)), low=0.1)}
    if taps:
        inputs["w"] = random(taps, low=0, high=2 / taps)
    y = empty((3, h, w) if kernel == "unsharp" else (h, w))
    return Problem(
        kernel,
        {"H": h, "W": w, "y": y, **inputs},
        y,
        flops * h * w,
        {
            name: own.prepare(kernel, name, peers.threads, list(inputs.values()), y)
            for own in peers.halide
            for name in own.AUTOSCHEDULERS
        },
    )


def images() -> Cases:
    for kernel in ("blur", "unsharp", "harris"):
        for h, w in ((480, 640), (2560, 1536)):
            yield f"{kernel} {_label(h, w)}", partial(_image, kernel, h, w)


def _filter(kernel: str, h: int, w: int, peers: Peers) -> Problem:
    shape = (h, w, 3) if kernel in ("grey", "rotate", "split", "blend") else (h, w)
    inputs = {
        name: random(*shape, dtype=np.uint8, low=0, high=256)
        for name in (("x", "other") if kernel == "blend" else ("x",))
    }
    shapes = {"halve": (h // 2, w // 2), "rotate": (w, h, 3), "split": (3, h, w), "blend": shape}
    y = empty(shapes.get(kernel, (h, w)), np.int16 if kernel == "sobel" else np.uint8)
    results = dict(zip(("red", "green", "blue"), y, strict=True)) if kernel == "split" else {"y": y}
    arrays = inputs | results
    return Problem(
        kernel,
        {"h": h, "w": w, **arrays},
        y,
        0,
        {own.NAME: own.prepare(kernel, peers.threads, [*arrays.values()]) for own in peers.opencv},
        # It blends in floats, which round a tie to the even neighbour.
        rounding=1 if kernel == "blend" else 0,
    )


def filters() -> Cases:
    for kernel in re.findall(r"^void (\w+)", FILTERS.read_text(), re.MULTILINE):
        for h, w in ((480, 640), (1080, 1920)):
            yield f"{kernel} {_label(h, w)}", partial(_filter, kernel, h, w)


def _bytes(*shape: int, is_signed: bool = False) -> Array:
    """Without VNNI, oneDNN's sums of two products saturate unless the weights have seven bits."""
    if is_signed:
        return random(*shape, dtype=np.int8, low=-64, high=64)
    return random(*shape, dtype=np.uint8, low=0, high=256)


def _byte_product(is_transposed: bool, m: int, n: int, k: int, peers: Peers) -> Problem:
    a, b = _bytes(m, k), _bytes(*((n, k) if is_transposed else (k, n)), is_signed=True)
    c, sizes = empty((m, n), np.int32), (m, n, k, int(is_transposed))
    return Problem(
        "byte_product_nt" if is_transposed else "byte_product",
        {"M": m, "N": n, "K": k, "a": a, "b": b, "c": c},
        c,
        2 * m * n * k,
        {own.name: repeated(own.step("byte_product", *sizes, a, b, c)) for own in peers.onednn},
    )


def _byte_layer(n: int, side: int, c: int, k: int, size: int, peers: Peers) -> Problem:
    x, w = _bytes(n, side, side, c), _bytes(size, size, c, k, is_signed=True)
    y, sizes = empty((n, side, side, k), np.int32), (n, side, side, c, k, size)
    return Problem(
        f"byte_conv_{size}x{size}",
        {"N": n, "H": side, "W": side, "C": c, "K": k, "x": x, "w": w, "y": y},
        y,
        2 * n * side * side * w.size,
        {own.name: repeated(own.step("byte_convolution", *sizes, x, w, y)) for own in peers.onednn},
    )


def quantized() -> Cases:
    """oneDNN packs the weights of convolutions ahead, and Tilewright packs them in each call."""
    for shape in ((256, 256, 256), (1024, 1024, 1024), (509, 521, 523), (128, 3072, 768)):
        yield f"product {_label(*shape)}", partial(_byte_product, False, *shape)
    for shape in ((128, 3072, 768), (1000, 1100, 1200)):
        yield f"product ABᵀ {_label(*shape)}", partial(_byte_product, True, *shape)
    for side, c in ((56, 64), (28, 128), (14, 256)):
        for k, size in ((c, 3), (4 * c, 1)):
            label = f"{size}x{size} {_label(1, side, side, c)} to {k}"
            yield label, partial(_byte_layer, 1, side, c, k, size)


def _contraction(kernel: str, sizes: dict[str, int], peers: Peers) -> Problem:
    """The peer leaves out each transposition that BLAS can do without."""
    result, left, right = kernel.split("_")

    def shape(order: str) -> list[int]:
        return [sizes[index] for index in order]

    x, y, z = random(*shape(left)), random(*shape(right)), empty(shape(result))
    rows, columns = ("".join(i for i in result if i in own) for own in (left, right))
    larger = left if x.size >= y.size else right
    summed = "".join(index for index in larger if index not in result)
    chains = {}
    for dnn in peers.onednn:
        before, after, matrices, transposed = [], [], [], ""
        for array, order, first, last in ((x, left, rows, summed), (y, right, summed, columns)):
            copy, lead = array, last if order == last + first else first
            if order not in (first + last, last + first):
                copy = empty(shape(first + last))
                before.append(dnn.copy(np.einsum(f"{order}->{first}{last}", array), copy))
            matrices.append(copy.reshape(math.prod(shape(lead)), -1))
            transposed += "n" if lead == first else "t"
        product = z if result == rows + columns else empty(shape(rows + columns))
        if product is not z:
            after.append(dnn.copy(np.einsum(f"{rows}{columns}->{result}", product), z))
        for own in peers.blas:
            c = product.reshape(math.prod(shape(rows)), -1)
            call = own.product(matrices[0], matrices[1], c, transposed)
            chains[own.name] = repeated(*before, call, *after)
    arguments: dict[str, Argument] = {index.upper(): size for index, size in sizes.items()}
    flops = 2 * math.prod(sizes.values())
    return Problem(kernel, {**arguments, "x": x, "y": y, "z": z}, z, flops, chains)


CONTRACTIONS = {
    "abc_adc_bd": (192, 96, 200, 180),
    "abc_bda_dc": (200, 192, 48, 180),
    "ab_acd_dbc": (200, 192, 96, 100),
    "abcd_dbea_ec": (48, 52, 32, 48, 56),
    "abcd_ebad_ce": (48, 52, 32, 48, 56),
    "abc_adec_ebd": (56, 40, 48, 52, 48),
    "abcd_aebf_dfce": (32, 28, 30, 32, 28, 32),
    "abcd_eafb_fdec": (32, 28, 30, 32, 28, 32),
    "abcde_efbad_cf": (24, 20, 24, 32, 24, 24),
}


def contractions() -> Cases:
    for kernel, sizes in CONTRACTIONS.items():
        named = dict(zip("abcdef", sizes, strict=False))
        yield f"{kernel} {_label(*sizes)}", partial(_contraction, kernel, named)


SUITES = {
    suite.__name__: suite
    for suite in (
        products,
        convolutions,
        unpacked,
        quantized,
        chains,
        images,
        filters,
        contractions,
    )
}
