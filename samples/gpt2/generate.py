"""Continues a prompt with GPT-2. It needs huggingface_hub, safetensors and tokenizers."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

import tilewright as tw

Floats = NDArray[np.float32]
PRODUCTS = {"qkv": "attn.c_attn", "out": "attn.c_proj", "up": "mlp.c_fc", "down": "mlp.c_proj"}


class Model:
    def __init__(self, name: str) -> None:
        """Takes a model's name on the hub, or a folder with its files."""
        files = ["model.safetensors", "tokenizer.json"]
        folder = Path(
            name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files)
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.weights = stacked(load_file(folder / "model.safetensors"))
        shape = (len(self.weights["norms"]), 12, len(self.weights["positions"]), 64)
        self.cache = {own: np.zeros(shape, np.float32) for own in ("keys", "values")}
        source = Path(__file__).with_name("gpt2.tw")
        self.kernel = tw.parse(source, reassociate=True, approximate=True)["gpt2"].load()

    def logits(self, tokens: Sequence[int], past: int) -> Floats:
        """For the token after these, which follow `past` others in the cache."""
        results = self.kernel(np.array(tokens, np.int64), past, **self.weights, **self.cache)
        return np.ravel(results[0])[: self.tokenizer.get_vocab_size()]

    def continued(self, prompt: Sequence[int], count: int) -> Iterator[int]:
        """The likeliest token, `count` times over."""
        tokens, past = prompt, 0
        for _ in range(count):
            token = int(self.logits(tokens, past).argmax())
            yield token
            tokens, past = [token], past + len(tokens)


def in_panels(matrices: Floats) -> Floats:
    """From [..., rows, columns] to [..., panels, rows, 16], with zeros in the last panel."""
    padded = np.pad(matrices, [(0, 0)] * (matrices.ndim - 1) + [(0, -matrices.shape[-1] % 16)])
    panels = padded.reshape(*padded.shape[:-1], -1, 16).swapaxes(-2, -3)
    # Each row of a panel is to fill one cache line.
    memory = np.empty(panels.size + 16, np.float32)
    aligned = memory[-memory.ctypes.data % 64 // 4 :][: panels.size].reshape(panels.shape)
    aligned[...] = panels
    return aligned


def stacked(saved: dict[str, Floats]) -> dict[str, Floats]:
    """The kernel's arguments, with the layers as their first dimension."""
    own = {name.removeprefix("transformer."): array for name, array in saved.items()}
    layers = [f"h.{number}" for number in range(sum(name.endswith("ln_1.bias") for name in own))]

    def norm(name: str) -> list[Floats]:
        return [own[f"{name}.weight"], own[f"{name}.bias"]]

    weights = {
        "words": in_panels(own["wte.weight"].T),
        "positions": own["wpe.weight"],
        "norms": np.array([[norm(f"{layer}.ln_1"), norm(f"{layer}.ln_2")] for layer in layers]),
        "last_norm": np.array(norm("ln_f")),
    }
    for short, name in PRODUCTS.items():
        weights[f"w_{short}"] = in_panels(np.stack([own[f"{at}.{name}.weight"] for at in layers]))
        weights[f"b_{short}"] = np.stack(
            [own[f"{at}.{name}.bias"].reshape(-1, 16) for at in layers]
        )
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a name or a folder")
    parser.add_argument("--tokens", type=int, default=40, help="how many to add")
    options = parser.parse_args()
    model = Model(options.model)
    prompt = model.tokenizer.encode(options.prompt).ids
    room = len(model.weights["positions"])
    if not 0 < len(prompt) <= room + 1 - options.tokens:
        parser.error(f"the prompt must not be empty, and the whole text can have {room} tokens")
    print(model.tokenizer.decode([*prompt, *model.continued(prompt, options.tokens)]))


if __name__ == "__main__":
    main()
