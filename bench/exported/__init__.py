"""Whole models, from ONNX through MLIR."""
