// Both sums wrap.
// Arguments: []
// Result: [4354685564936845354, 4354685564936845355]
func.func @f() -> tensor<2xi64> {
  %g = arith.constant -7046029254386353131 : i64
  %r = tensor.generate {
  ^bb0(%i: index):
    %s = arith.index_cast %i : index to i64
    %a = arith.addi %s, %g : i64
    %b = arith.addi %a, %g : i64
    tensor.yield %b : i64
  } : tensor<2xi64>
  return %r : tensor<2xi64>
}
