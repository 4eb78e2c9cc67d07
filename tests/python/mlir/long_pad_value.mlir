// The pad's value is too long for one expression of the tensor language.
// Arguments: [np.array([1], np.int64), 3]
// Result: [1, 1]
func.func @f(%x: tensor<1xi64>, %v: i64) -> tensor<2xi64> {
  %r = tensor.pad %x low[0] high[1] {
  ^bb0(%i: index):
    %a = math.ctlz %v : i64
    %b = math.ctlz %a : i64
    %c = arith.ceildivui %b, %a : i64
    tensor.yield %c : i64
  } : tensor<1xi64> to tensor<2xi64>
  return %r : tensor<2xi64>
}
