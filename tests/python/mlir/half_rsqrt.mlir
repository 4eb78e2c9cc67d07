// The root is rounded before it divides.
// Arguments: [np.array([17.0, 22.0, 31.0, 35.0], np.float16)]
// Result: [0.242431640625, 0.213134765625, 0.1796875, 0.1689453125]
func.func @f(%x: tensor<4xf16>) -> tensor<4xf16> {
  %r = math.rsqrt %x : tensor<4xf16>
  return %r : tensor<4xf16>
}
