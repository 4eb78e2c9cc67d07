// A slice of a concatenation has a run-time stride.
// Arguments: [np.array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], np.float32), np.array([10.0, 11.0, 12.0, 13.0], np.float32), 2]
// Result: [0, 4, 10, 12]
func.func @f(%a: tensor<8xf32>, %b: tensor<4xf32>, %s: index) -> tensor<4xf32> {
  %e = tensor.extract_slice %a[0] [4] [2] : tensor<8xf32> to tensor<4xf32>
  %c = tensor.concat dim(0) %e, %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  %r = tensor.extract_slice %c[0] [4] [%s] : tensor<8xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}
