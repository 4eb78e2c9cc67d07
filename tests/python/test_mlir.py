"""MLIR from Python."""

import numpy as np
import pytest

import tilewright as tw

TABLE = np.random.default_rng(21).standard_normal((40, 9)).astype(np.float32)
LOOKUP = f"""
func.func @lookup(%ids: tensor<?x1xi64>) -> tensor<?x9xf32> {{
  %table = arith.constant dense<"0x{TABLE.tobytes().hex()}"> : tensor<40x9xf32>
  %rows = tensor.gather %table[%ids] gather_dims([0])
      : (tensor<40x9xf32>, tensor<?x1xi64>) -> tensor<?x9xf32>
  return %rows : tensor<?x9xf32>
}}"""


def test_a_loaded_function_has_its_weights(tmp_path):
    (tmp_path / "lookup.mlir").write_text(LOOKUP)
    program = tw.parse_mlir(tmp_path / "lookup.mlir")
    (tmp_path / "lookup.tw").write_text(program.tw("table"))
    (tmp_path / "table").write_bytes(program.weights())
    ids = np.array([[39], [0], [7]])
    for own in (program, tw.parse_mlir(LOOKUP), tw.parse(tmp_path / "lookup.tw")):
        np.testing.assert_array_equal(own.load()(ids), TABLE[ids[:, 0]])


def test_an_error_names_its_place():
    with pytest.raises(tw.Error, match=r"<text>:4:\d+: error: custom op 'tensor.gahter'"):
        tw.parse_mlir(LOOKUP.replace("gather %", "gahter %"))
