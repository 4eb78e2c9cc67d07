// Positive values move to the front, and the last place counts the others.
// Arguments: [np.array([5, -1, 7, -2], np.int32)]
// Result: [7, -1, 7, 0]
func.func @f(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> tensor<4xi32> {
    %v = tensor.extract %x[%i] : tensor<4xi32>
    %positive = arith.cmpi sgt, %v, %zero : i32
    %next = scf.if %positive -> tensor<4xi32> {
      %u = tensor.insert %v into %t[%c0] : tensor<4xi32>
      scf.yield %u : tensor<4xi32>
    } else {
      %old = tensor.extract %t[%c3] : tensor<4xi32>
      %new = arith.addi %old, %one : i32
      %u = tensor.insert %new into %t[%c3] : tensor<4xi32>
      scf.yield %u : tensor<4xi32>
    }
    scf.yield %next : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
