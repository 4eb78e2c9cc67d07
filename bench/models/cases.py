"""Each piece of work, for Tilewright and for its peers."""

import functools
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from torch.nn import functional

import tilewright as tw

THREADS = 2
Work = Callable[[], Any]
Contenders = dict[str, Work]  # Each gives its result, in the layout of Tilewright's.


@functools.cache
def _program() -> tw.Program:
    return tw.parse(Path(__file__).with_name("kernels.tw"), reassociate=True, approximate=True)


def _ours(name: str, *arguments: Any) -> Work:
    arrays = [own.numpy() if torch.is_tensor(own) else own for own in arguments]
    return functools.partial(_program()[name].load(), *arrays)


def session_for(model: bytes | str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    # Its idle threads would take the cores from the next contender.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options)


def _in_onnx(model: bytes, *inputs: Any) -> Work:
    session = session_for(model)
    feed = {own.name: x.numpy() for own, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, feed)[0]


def _peers(function: Callable[..., Any], *inputs: Any) -> Contenders:
    """What the function closes over are weights, which ONNX Runtime may pack ahead."""
    module = torch.nn.Module()
    module.forward = function
    model = io.BytesIO()
    torch.onnx.export(module, inputs, model, dynamo=False, opset_version=17)
    return {
        "PyTorch": functools.partial(function, *inputs),
        "ONNX Runtime": _in_onnx(model.getvalue(), *inputs),
    }


def _attend(q: Any, k: Any, v: Any) -> Any:
    heads = (q[None], k.repeat_interleave(4, 0)[None], v.repeat_interleave(4, 0)[None])
    return functional.scaled_dot_product_attention(*heads, is_causal=True)[0]


def llama_block() -> Contenders:
    x, gains, turns = torch.randn(512, 512), torch.rand(2, 512), torch.rand(2, 512, 32)
    shapes = [(512, 512), (512, 128), (512, 128), (512, 512), (512, 1408), (512, 1408), (1408, 512)]
    wq, wk, wv, wo, gate, up, down = weights = [torch.randn(own) / 32 for own in shapes]

    def norm(x: Any, gain: Any) -> Any:
        return x * torch.rsqrt((x * x).mean(-1, keepdim=True) + 1e-5) * gain

    def heads(x: Any) -> Any:
        return x.view(512, -1, 64).transpose(0, 1)

    def rotated(x: Any) -> Any:
        low, high = heads(x).chunk(2, -1)
        return torch.cat([low * turns[0] - high * turns[1], high * turns[0] + low * turns[1]], -1)

    def block(x: Any) -> Any:
        a = norm(x, gains[0])
        mixed = _attend(rotated(a @ wq), rotated(a @ wk), heads(a @ wv))
        x = x + mixed.transpose(0, 1).reshape(512, 512) @ wo
        b = norm(x, gains[1])
        return x + (functional.silu(b @ gate) * (b @ up)) @ down

    return {"Tilewright": _ours("llama_block", x, gains, turns, *weights), **_peers(block, x)}


def causal_attention() -> Contenders:
    q, k, v = (torch.randn(heads, 1024, 64) for heads in (8, 2, 2))
    return {"Tilewright": _ours("attention", q, k, v), **_peers(_attend, q, k, v)}


def _on_pixels(convolve: Callable[[Any], Any], x: Any) -> Contenders:
    return _peers(lambda own: convolve(own[None].permute(0, 3, 1, 2))[0].permute(1, 2, 0), x)


def grouped_convolution() -> Contenders:
    x, w = torch.randn(28, 28, 256), torch.randn(3, 3, 8, 256)
    theirs = w.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
    peers = _on_pixels(lambda own: functional.conv2d(own, theirs, padding=1, groups=32), x)
    return {"Tilewright": _ours("grouped", x, w), **peers}


def transposed_convolution() -> Contenders:
    x, w = torch.randn(32, 32, 128), torch.randn(4, 4, 128, 64)
    theirs = w.permute(2, 3, 0, 1).contiguous(memory_format=torch.channels_last)
    peers = _on_pixels(lambda own: functional.conv_transpose2d(own, theirs, stride=2, padding=1), x)
    return {"Tilewright": _ours("transposed", x, w), **peers}


def quantized_product() -> Contenders:
    # Without VNNI, ONNX Runtime is exact only for weights of seven bits.
    a = torch.randint(0, 256, (512, 1024), dtype=torch.uint8)
    b = torch.randint(-64, 64, (1024, 1024), dtype=torch.int8)
    constants = {"b": b.numpy(), "a_zero": np.array(120, np.uint8), "b_zero": np.array(3, np.int8)}
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("MatMulInteger", ["a", *constants], ["y"])],
        "product",
        [onnx.helper.make_tensor_value_info("a", onnx.TensorProto.UINT8, a.shape)],
        [onnx.helper.make_tensor_value_info("y", onnx.TensorProto.INT32, None)],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = onnx.helper.make_model_gen_version(
        graph, opset_imports=[onnx.helper.make_opsetid("", 17)]
    )
    return {
        "Tilewright": _ours("quantized", a, b, 120, 3),
        "ONNX Runtime": _in_onnx(model.SerializeToString(), a),
    }


def permutation() -> Contenders:
    x = torch.randn(48, 48, 48, 48)
    ours = functools.partial(tw.einsum, "abcd->dbca", x.numpy(), order="C")
    return {"Tilewright": ours, **_peers(lambda own: own.permute(3, 1, 2, 0).contiguous(), x)}


def embedding() -> Contenders:
    table, ids = torch.randn(50257, 768), torch.randint(0, 50257, (2048,))
    peers = _peers(lambda own: functional.embedding(own, table), ids)
    return {"Tilewright": _ours("embedding", table, ids), **peers}


def running_sum() -> Contenders:
    x = torch.rand(1024, 2048)
    return {"Tilewright": _ours("running_sum", x), **_peers(lambda own: own.cumsum(1), x)}


def histogram() -> Contenders:
    x = torch.randint(0, 256, (1 << 22,), dtype=torch.uint8)
    return {"Tilewright": _ours("histogram", x), "PyTorch": lambda: x.bincount(minlength=256)}


def argmax() -> Contenders:
    x = torch.randn(64, 50257)
    return {"Tilewright": _ours("best", x), **_peers(lambda own: own.argmax(1), x)}


CASES = [
    llama_block,
    causal_attention,
    grouped_convolution,
    transposed_convolution,
    quantized_product,
    permutation,
    embedding,
    running_sum,
    histogram,
    argmax,
]
