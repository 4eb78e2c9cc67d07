"""Tensor programs against PyTorch and ONNX Runtime."""
