"""MLIR from Python."""

import re
from pathlib import Path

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


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("mlir").glob("*.mlir")), ids=lambda file: file.stem
)
def test_a_function_gives_the_result_in_its_comment(file):
    arguments, result = map(eval, re.findall(r"// (?:Arguments|Result): (.*)", file.read_text()))
    function = tw.parse_mlir(file).load(compiler=["gcc", "-O1", "-ffp-contract=off"])
    assert np.array(function(*arguments)).tolist() == result


@pytest.mark.parametrize(
    "cast",
    ["%m = {} %t : tensor<2xf32> to memref<2xf32>", "%m:2 = {} %x : f32 to f32, f32"]
    + ["%m = {} %x : f32 to tensor<f32>"],
)
def test_a_cast_between_other_kinds_is_refused(cast):
    line = cast.format("builtin.unrealized_conversion_cast")
    with pytest.raises(tw.Error, match="conversion_cast' is not supported"):
        tw.parse_mlir(
            f"func.func @f(%t: tensor<2xf32>, %x: f32) -> f32 {{\n{line}\nreturn %x : f32\n}}"
        )
