// The last exponent is odd, which it would not be as a float.
// Arguments: [np.array([1.100000023841858, 1.7000000476837158, 0.30000001192092896, -1.0], np.float32), np.array([37, 11, -9, 16777217], np.int32)]
// Result: [34.00397872924805, 342.7190246582031, 50805.26171875, -1.0]
func.func @f(%x: tensor<4xf32>, %n: tensor<4xi32>) -> tensor<4xf32> {
  %r = math.fpowi %x, %n : tensor<4xf32>, tensor<4xi32>
  return %r : tensor<4xf32>
}
