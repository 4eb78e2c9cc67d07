"""The GPT-2 sample against the transformers library, and against its export to ONNX."""

import functools
import runpy
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from .cases import Contenders, session_for

SAMPLE = Path(__file__).resolve().parents[2] / "samples/gpt2/generate.py"
PROMPT = "The river ran past the mill, under the old bridge, and on toward the sea. " * 8
PROMPT_TOKENS = 128
NEW_TOKENS = 32

# Takes tokens and a cache, and gives the next token's logits and the new cache.
Step = Callable[[list[int], Any], tuple[Any, Any]]


def _in_torch(model: Any) -> Step:
    def step(tokens: list[int], cache: Any) -> tuple[Any, Any]:
        result = model(torch.tensor([tokens]), past_key_values=cache, logits_to_keep=1)
        return result.logits[0, -1].numpy(), result.past_key_values

    return step


def _in_onnx(model: Any) -> Step:
    def forward(tokens: Any, mask: Any, *past: Any) -> tuple[Any, ...]:
        cache = transformers.DynamicCache(list(zip(past[::2], past[1::2], strict=True)))
        positions = torch.arange(tokens.shape[1])[None] + past[0].shape[2]
        result = model(
            tokens,
            past_key_values=cache,
            attention_mask=mask,
            position_ids=positions,
            logits_to_keep=1,
        )
        return result.logits, *(own for layer in cache.layers for own in (layer.keys, layer.values))

    module = torch.nn.Module()
    module.model, module.forward = model, forward
    names = [f"past{number}" for number in range(2 * model.config.n_layer)]
    example = [torch.ones(1, 2, dtype=torch.int64), torch.zeros(1, 1, 2, 5)]
    axes = {"tokens": {1: "new"}, "mask": {2: "new", 3: "all"}} | {own: {2: "old"} for own in names}
    with tempfile.TemporaryDirectory() as folder:
        torch.onnx.export(
            module.eval(),
            (*example, *(torch.zeros(1, 12, 3, 64) for _ in names)),
            f"{folder}/model.onnx",
            input_names=["tokens", "mask", *names],
            dynamic_axes=axes,
            dynamo=False,
        )
        session = session_for(f"{folder}/model.onnx")

    def step(tokens: list[int], cache: Any) -> tuple[Any, Any]:
        cache = cache or [np.zeros((1, 12, 0, 64), np.float32)] * len(names)
        past = cache[0].shape[2]
        mask = np.triu(np.full((len(tokens), past + len(tokens)), -np.inf, np.float32), past + 1)
        feed = {"tokens": np.array([tokens]), "mask": mask[None, None]}
        logits, *cache = session.run(None, feed | dict(zip(names, cache, strict=True)))
        return logits[0, -1], cache

    return step


def _generated(step: Step, prompt: list[int]) -> list[int]:
    text, tokens, cache = [], prompt, None
    for _ in range(NEW_TOKENS):
        logits, cache = step(tokens, cache)
        tokens = [int(logits.argmax())]
        text += tokens
    return text


def cases(name: str) -> dict[str, Contenders]:
    ours = runpy.run_path(str(SAMPLE))["Model"](name)
    theirs = transformers.AutoModelForCausalLM.from_pretrained(name).eval()
    steps: dict[str, Step] = {
        "Tilewright": lambda tokens, past: (
            ours.logits(tokens, past or 0),
            (past or 0) + len(tokens),
        ),
        "PyTorch": _in_torch(theirs),
        "ONNX Runtime": _in_onnx(theirs),
    }
    prompt = ours.tokenizer.encode(PROMPT).ids[:PROMPT_TOKENS]

    def for_each(work: Callable[[Step], Any]) -> Contenders:
        return {own: functools.partial(work, step) for own, step in steps.items()}

    return {
        "gpt2_prompt": for_each(lambda step: step(prompt, None)[0]),
        "gpt2_generation": for_each(lambda step: _generated(step, prompt[:8])),
    }
