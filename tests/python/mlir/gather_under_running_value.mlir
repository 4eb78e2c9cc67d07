// The second index is never used.
// Arguments: [np.array([0, 99], np.int64), np.array([-5.0, 6.0], np.float32), np.array(3.0, np.float32)]
// Result: -5
func.func @f(%js: tensor<2xindex>, %tab: tensor<2xf32>, %y: tensor<f32>) -> tensor<f32> {
  %z = arith.constant 0.0 : f32
  %r = linalg.generic {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} ins(%js : tensor<2xindex>) outs(%y : tensor<f32>) {
  ^bb0(%j: index, %old: f32):
    %c = arith.cmpf ogt, %old, %z : f32
    %new = scf.if %c -> f32 {
      %v = tensor.extract %tab[%j] : tensor<2xf32>
      scf.yield %v : f32
    } else {
      scf.yield %old : f32
    }
    linalg.yield %new : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
