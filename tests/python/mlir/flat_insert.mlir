// A collapsed tensor goes into a splat.
// Arguments: [np.array([[1.0, 1.0], [1.0, 1.0]], np.float32)]
// Result: [0, 1, 1, 1, 1, 0]
func.func @f(%t: tensor<?x?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %z = arith.constant 0.0 : f32
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %n = tensor.dim %flat, %c0 : tensor<?xf32>
  %m = arith.addi %n, %c2 : index
  %e = tensor.splat %z[%m] : tensor<?xf32>
  %r = tensor.insert_slice %flat into %e[1] [%n] [1] : tensor<?xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
