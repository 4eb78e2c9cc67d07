// arg0_dim1=11 arg1_dim1=11
// Dilated and strided windows, channels last, with a height that is a run-time value.
func.func @main(%x: tensor<2x?x9x3xf32>, %y: tensor<2x?x9x3xf32>) -> tensor<2x?x2x2xf32> attributes {llvm.emit_c_interface} {
  %one = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %height = tensor.dim %x, %one : tensor<2x?x9x3xf32>
  %rows = affine.apply affine_map<(h) -> (h - 4)>(%height)
  %filter = tensor.extract_slice %y[0, 1, 2, 0] [2, 3, 2, 3] [1, 2, 3, 1] : tensor<2x?x9x3xf32> to tensor<2x3x2x3xf32>
  %room = tensor.empty(%rows) : tensor<2x?x4x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%room : tensor<2x?x4x2xf32>) -> tensor<2x?x4x2xf32>
  %sums = linalg.conv_2d_nhwc_fhwc {dilations = dense<[2, 1]> : tensor<2xi64>, strides = dense<[1, 2]> : tensor<2xi64>}
      ins(%x, %filter : tensor<2x?x9x3xf32>, tensor<2x3x2x3xf32>) outs(%zeros : tensor<2x?x4x2xf32>) -> tensor<2x?x4x2xf32>
  %halved = affine.apply affine_map<(h) -> (h floordiv 2)>(%rows)
  %window = tensor.empty() : tensor<2x2xf32>
  %first = tensor.splat %zero[%halved] : tensor<2x?x2x2xf32>
  %least = linalg.pooling_nhwc_min {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%sums, %window : tensor<2x?x4x2xf32>, tensor<2x2xf32>) outs(%first : tensor<2x?x2x2xf32>) -> tensor<2x?x2x2xf32>
  return %least : tensor<2x?x2x2xf32>
}
