// An update at an offset from data reads another part of its tensor.
// Arguments: [np.array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0], np.float32), np.array(4, np.int64)]
// Result: [0, 2, 4, 6, 8, 12, 12, 14]
func.func @f(%t: tensor<8xf32>, %o: tensor<index>) -> tensor<8xf32> {
  %two = arith.addf %t, %t : tensor<8xf32>
  %off = tensor.extract %o[] : tensor<index>
  %a = tensor.extract_slice %two[%off] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %b = tensor.extract_slice %two[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %s = arith.addf %a, %b : tensor<2xf32>
  %r = tensor.insert_slice %s into %two[%off] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}
