// Written out, the step would hold the running value thousands of times.
// Arguments: [np.array([1.0, 2.0], np.float32), np.array(640.0, np.float32)]
// Result: 10
func.func @f(%x: tensor<2xf32>, %y: tensor<f32>) -> tensor<f32> {
  %two = arith.constant 2 : i32
  %r = linalg.generic {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} ins(%x : tensor<2xf32>) outs(%y : tensor<f32>) {
  ^bb0(%a: f32, %f0: f32):
    %i0 = arith.fptosi %f0 : f32 to i32
    %q0 = arith.floordivsi %i0, %two : i32
    %g0 = arith.sitofp %q0 : i32 to f32
    %f1 = arith.maximumf %g0, %a : f32
    %i1 = arith.fptosi %f1 : f32 to i32
    %q1 = arith.floordivsi %i1, %two : i32
    %g1 = arith.sitofp %q1 : i32 to f32
    %f2 = arith.maximumf %g1, %a : f32
    %i2 = arith.fptosi %f2 : f32 to i32
    %q2 = arith.floordivsi %i2, %two : i32
    %g2 = arith.sitofp %q2 : i32 to f32
    %f3 = arith.maximumf %g2, %a : f32
    linalg.yield %f3 : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}
