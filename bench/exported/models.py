"""Pretrained models as ONNX files, and those as linalg."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx

TOKENS = 128
NAMES = ["minilm", "resnet18_1", "resnet18_8", "resnet50_1", "resnet50_8", "vit"]


def _minilm(path: Path) -> None:
    import huggingface_hub

    model = onnx.load(huggingface_hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    for value in [*model.graph.input, *model.graph.output]:
        for axis, extent in zip(value.type.tensor_type.shape.dim, (1, TOKENS), strict=False):
            axis.dim_value = extent
    del model.graph.value_info[:]
    model = onnx.version_converter.convert_version(model, 17)
    onnx.save(onnx.shape_inference.infer_shapes(model, data_prop=True), path)


def _image_model(name: str, path: Path) -> None:
    import timm
    import torch
    import transformers

    network, _, images = name.partition("_")
    if network == "vit":
        module = transformers.AutoModelForImageClassification.from_pretrained(
            "google/vit-base-patch16-224", attn_implementation="eager"
        )
    else:
        module = timm.create_model(f"{network}.a1_in1k", pretrained=True)
    example = (torch.zeros(int(images or 1), 3, 224, 224),)
    torch.onnx.export(module.eval(), example, path, opset_version=17, dynamo=False)


def exported(name: str, folder: Path) -> tuple[Path, Path]:
    """The model's ONNX and MLIR files, which are made unless the folder has them."""
    model, mlir = folder / f"{name}.onnx", folder / f"{name}.onnx.mlir"
    if not model.exists():
        _minilm(model) if name == "minilm" else _image_model(name, model)
    if not mlir.exists():
        tools = Path(sys.executable).parent
        first = folder / "torch.mlir"
        pipelines = [
            "--torch-onnx-to-torch-backend-pipeline",
            "--torch-backend-to-linalg-on-tensors-backend-pipeline",
        ]
        importer = [tools / "torch-mlir-import-onnx", model, "--data-prop", "-o", first]
        subprocess.run([str(word) for word in importer], check=True)
        subprocess.run([tools / "torch-mlir-opt", first, *pipelines, "-o", mlir], check=True)
        first.unlink()
    return model, mlir


def inputs_for(session: Any) -> dict[str, Any]:
    random = np.random.default_rng(1)
    inputs = {}
    for given in session.get_inputs():
        if given.type == "tensor(float)":
            inputs[given.name] = random.standard_normal(given.shape, dtype=np.float32)
        else:
            is_text = given.name == "input_ids"
            inputs[given.name] = random.integers(0, 30000 if is_text else 2, given.shape)
    return inputs
