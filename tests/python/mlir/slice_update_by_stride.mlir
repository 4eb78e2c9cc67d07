// An update with a run-time stride reads another part of its tensor.
// Arguments: [np.array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], np.float32), 2]
// Result: [12, 2, 18, 6, 8, 10, 12, 14]
func.func @f(%t: tensor<8xf32>, %st: index) -> tensor<8xf32> {
  %two = arith.addf %t, %t : tensor<8xf32>
  %a = tensor.extract_slice %two[0] [2] [%st] : tensor<8xf32> to tensor<2xf32>
  %b = tensor.extract_slice %two[6] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %s = arith.addf %a, %b : tensor<2xf32>
  %r = tensor.insert_slice %s into %two[0] [2] [%st] : tensor<2xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}
