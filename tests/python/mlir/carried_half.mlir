// An f16 scalar that a loop carries.
// Arguments: [np.array(2.0, np.float16), 2]
// Result: [5, 3]
func.func @f(%t: tensor<f16>, %n: index) -> (f16, f16) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 1.0 : f16
  %v = tensor.extract %t[] : tensor<f16>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %v, %b = %z) -> (f16, f16) {
    %s = arith.addf %a, %b : f16
    scf.yield %s, %a : f16, f16
  }
  return %r#0, %r#1 : f16, f16
}
