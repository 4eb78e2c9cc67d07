// The branch that divides by zero is not taken.
// Arguments: [np.array([1.0, 2.0, 3.0, 4.0], np.float32), np.array([], np.float32)]
// Result: [1, 2, 3, 4]
func.func @f(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %m = tensor.dim %y, %c0 : tensor<?xf32>
  %c = arith.cmpi sgt, %m, %c0 : index
  %r = scf.if %c -> tensor<?xf32> {
    %q = arith.divui %n, %m : index
    %s = tensor.extract_slice %x[0] [%q] [1] : tensor<?xf32> to tensor<?xf32>
    scf.yield %s : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
