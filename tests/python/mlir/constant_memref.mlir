// A constant may be a memref.
// Arguments: [1]
// Result: 2
func.func @f(%i: index) -> f32 {
  %m = arith.constant dense<[1.0, 2.0]> : memref<2xf32>
  %r = memref.load %m[%i] : memref<2xf32>
  return %r : f32
}
