// A quantized product, unsigned operands, and a result that several iterations add to.
func.func @main(%x: tensor<9x9xf32>, %y: tensor<9x9xf32>) -> tensor<17xf32> attributes {llvm.emit_c_interface} {
  %three = arith.constant 3 : i32
  %minus = arith.constant -5 : i32
  %less = arith.cmpf olt, %x, %y : tensor<9x9xf32>
  %low = arith.constant dense<-100> : tensor<9x9xi8>
  %high = arith.constant dense<77> : tensor<9x9xi8>
  %a = arith.select %less, %low, %high : tensor<9x9xi1>, tensor<9x9xi8>
  %b = arith.extsi %less : tensor<9x9xi1> to tensor<9x9xi8>
  %zeros = arith.constant dense<0> : tensor<9x9xi32>
  %signed = linalg.quantized_matmul ins(%a, %b, %three, %minus : tensor<9x9xi8>, tensor<9x9xi8>, i32, i32)
      outs(%zeros : tensor<9x9xi32>) -> tensor<9x9xi32>
  %both = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : tensor<9x9xi8>, tensor<9x9xi8>)
      outs(%signed : tensor<9x9xi32>) -> tensor<9x9xi32>
  %ones = arith.constant dense<1.0> : tensor<17xf32>
  %diagonals = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>], iterator_types = ["reduction", "reduction"]}
      ins(%both : tensor<9x9xi32>) outs(%ones : tensor<17xf32>) {
  ^bb0(%term: i32, %so_far: f32):
    %real = arith.sitofp %term : i32 to f32
    %next = arith.subf %real, %so_far : f32
    linalg.yield %next : f32
  } -> tensor<17xf32>
  return %diagonals : tensor<17xf32>
}
