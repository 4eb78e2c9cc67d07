// The padding value is an element.
// Arguments: [np.array([1.0, 2.0, 3.0], np.float32), np.array(9.0, np.float32)]
// Result: [[1, 2], [3, 9]]
func.func @f(%x: tensor<3xf32>, %p: tensor<f32>) -> tensor<2x2xf32> {
  %v = tensor.extract %p[] : tensor<f32>
  %e = tensor.empty() : tensor<2x2xf32>
  %r = linalg.pack %x padding_value(%v : f32) inner_dims_pos = [0] inner_tiles = [2] into %e : tensor<3xf32> -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
