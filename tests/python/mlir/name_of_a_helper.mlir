// The function has the name of the helper that it needs.
// Arguments: [-7, 2]
// Result: -4
func.func @floor_div(%a: i32, %b: i32) -> i32 {
  %r = arith.floordivsi %a, %b : i32
  return %r : i32
}
