// A hash of the position that overflows, as a subscript into a flattened slice.
func.func @main(%x: tensor<5x7xf32>, %y: tensor<5x7xf32>) -> tensor<5x7xf32> attributes {llvm.emit_c_interface} {
  %corner = tensor.extract_slice %x[1, 2] [4, 4] [1, 1] : tensor<5x7xf32> to tensor<4x4xf32>
  %flat = tensor.collapse_shape %corner [[0, 1]] : tensor<4x4xf32> into tensor<16xf32>
  %factor = arith.constant 1103515245 : i64
  %shift = arith.constant 60 : i64
  %picked = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%y : tensor<5x7xf32>) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %place = affine.apply affine_map<(i, j) -> (7 * i + j)>(%i, %j)
    %seed = arith.index_cast %place : index to i64
    %once = arith.muli %seed, %factor : i64
    %twice = arith.muli %once, %factor : i64
    %top = arith.shrui %twice, %shift : i64
    %at = arith.index_cast %top : i64 to index
    %value = tensor.extract %flat[%at] : tensor<16xf32>
    %sum = arith.addf %old, %value : f32
    linalg.yield %sum : f32
  } -> tensor<5x7xf32>
  return %picked : tensor<5x7xf32>
}
