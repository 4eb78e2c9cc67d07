// A subscript divides by a loop's counter.
// Arguments: [np.array([1.0, 2.0, 3.0, 4.0], np.float32), np.array([0.0, 0.0, 0.0, 0.0], np.float32)]
// Result: [0, 1, 2, 2]
func.func @f(%x: tensor<4xf32>, %y: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c1 to %c4 step %c1 {
    %j = arith.remui %c7, %i : index
    %v = tensor.extract %x[%j] : tensor<4xf32>
    memref.store %v, %y[%i] : memref<4xf32>
  }
  return
}
