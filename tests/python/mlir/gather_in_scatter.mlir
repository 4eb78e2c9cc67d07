// A gather under a test on the element that is replaced.
// Arguments: [np.array([0, 1], np.int64), np.array([0, 1], np.int64), np.array([-5.0, 6.0], np.float32), np.array([3.0, 3.0], np.float32)]
// Result: [-5, 6]
func.func @f(%js: tensor<2xindex>, %ids: tensor<2xindex>, %tab: tensor<2xf32>, %y: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %z = arith.constant 0.0 : f32
  scf.for %t = %c0 to %c2 step %c1 {
    %id = tensor.extract %ids[%t] : tensor<2xindex>
    %old = memref.load %y[%id] : memref<2xf32>
    %c = arith.cmpf ogt, %old, %z : f32
    %new = scf.if %c -> f32 {
      %j = tensor.extract %js[%t] : tensor<2xindex>
      %v = tensor.extract %tab[%j] : tensor<2xf32>
      scf.yield %v : f32
    } else {
      scf.yield %z : f32
    }
    memref.store %new, %y[%id] : memref<2xf32>
  }
  return
}
