// One block of attention as exporters write it: heads by reshapes, and a maximum with its position.
#rows = affine_map<(i, j) -> (i)>
#all = affine_map<(i, j) -> (i, j)>
func.func @main(%x: tensor<7x24xf32>, %y: tensor<7x24xf32>) -> tensor<7x24xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  %least = arith.constant 0xFF800000 : f32
  %none = arith.constant 0 : i64
  %by_head = tensor.empty() : tensor<3x7x8xf32>
  %x3 = tensor.expand_shape %x [[0], [1, 2]] output_shape [7, 3, 8] : tensor<7x24xf32> into tensor<7x3x8xf32>
  %y3 = tensor.expand_shape %y [[0], [1, 2]] output_shape [7, 3, 8] : tensor<7x24xf32> into tensor<7x3x8xf32>
  %q = linalg.transpose ins(%x3 : tensor<7x3x8xf32>) outs(%by_head : tensor<3x7x8xf32>) permutation = [1, 0, 2]
  %k = linalg.transpose ins(%y3 : tensor<7x3x8xf32>) outs(%by_head : tensor<3x7x8xf32>) permutation = [1, 0, 2]
  %square = tensor.empty() : tensor<3x7x7xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%square : tensor<3x7x7xf32>) -> tensor<3x7x7xf32>
  %scores = linalg.batch_matmul
      indexing_maps = [affine_map<(b, i, j, k) -> (b, i, k)>, affine_map<(b, i, j, k) -> (b, j, k)>, affine_map<(b, i, j, k) -> (b, i, j)>]
      ins(%q, %k : tensor<3x7x8xf32>, tensor<3x7x8xf32>) outs(%zeros : tensor<3x7x7xf32>) -> tensor<3x7x7xf32>
  %flat = tensor.collapse_shape %scores [[0, 1], [2]] : tensor<3x7x7xf32> into tensor<21x7xf32>
  %lows = tensor.splat %least : tensor<21xf32>
  %firsts = tensor.splat %none : tensor<21xi64>
  %top:2 = linalg.generic {indexing_maps = [#all, #rows, #rows], iterator_types = ["parallel", "reduction"]}
      ins(%flat : tensor<21x7xf32>) outs(%lows, %firsts : tensor<21xf32>, tensor<21xi64>) {
  ^bb0(%a: f32, %best: f32, %at: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %a, %best : f32
    %wins = arith.cmpf ogt, %a, %best : f32
    %place = arith.select %wins, %here, %at : i64
    linalg.yield %larger, %place : f32, i64
  } -> (tensor<21xf32>, tensor<21xi64>)
  %powers = linalg.generic {indexing_maps = [#rows, #all], iterator_types = ["parallel", "parallel"]}
      ins(%top#0 : tensor<21xf32>) outs(%flat : tensor<21x7xf32>) {
  ^bb0(%best: f32, %a: f32):
    %gap = arith.subf %a, %best : f32
    %power = math.exp %gap : f32
    linalg.yield %power : f32
  } -> tensor<21x7xf32>
  %weights = tensor.expand_shape %powers [[0, 1], [2]] output_shape [3, 7, 7] : tensor<21x7xf32> into tensor<3x7x7xf32>
  %heads = linalg.batch_matmul ins(%weights, %k : tensor<3x7x7xf32>, tensor<3x7x8xf32>) outs(%q : tensor<3x7x8xf32>) -> tensor<3x7x8xf32>
  %by_token = linalg.transpose ins(%heads : tensor<3x7x8xf32>) outs(%x3 : tensor<7x3x8xf32>) permutation = [1, 0, 2]
  %joined = tensor.collapse_shape %by_token [[0], [1, 2]] : tensor<7x3x8xf32> into tensor<7x24xf32>
  return %joined : tensor<7x24xf32>
}
