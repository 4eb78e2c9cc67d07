// Only their conditions keep the stores inside, in both dimensions.
// Arguments: [np.array([[-1, 2, -3, 4, -5], [-6, 7, 8, -9, -1], [-1, -1, -1, -1, -1]], np.float32)]
// Result: [[2, 0, 0, 0, 4, 0], [7, 0, 8, 0, 0, 0]]
func.func @f(%a: tensor<?x?xf32>) -> tensor<2x6xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %a, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %a, %c1 : tensor<?x?xf32>
  %b = memref.alloc() : memref<2x6xf32>
  linalg.fill ins(%zero : f32) outs(%b : memref<2x6xf32>)
  scf.for %k = %c0 to %rows step %c1 {
    %i = affine.apply affine_map<(k)[n] -> (n - 1 - k)>(%k)[%rows]
    scf.for %j = %c0 to %columns step %c1 {
      %value = tensor.extract %a[%i, %j] : tensor<?x?xf32>
      %is_positive = arith.cmpf ogt, %value, %zero : f32
      scf.if %is_positive {
        %at = affine.apply affine_map<(j) -> (2 * j - 2)>(%j)
        memref.store %value, %b[%i, %at] : memref<2x6xf32>
      }
    }
  }
  %result = bufferization.to_tensor %b restrict : memref<2x6xf32> to tensor<2x6xf32>
  return %result : tensor<2x6xf32>
}
