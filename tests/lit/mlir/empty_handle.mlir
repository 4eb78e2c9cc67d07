// A handle that stands for no op of the payload leads nowhere.
// RUN: %compile "%s" --emit schedule | FileCheck "%s"
// CHECK: split_reduction(
func.func @f(%a: tensor<8x8xi32>, %c: tensor<8x8xi32>) -> tensor<8x8xi32> {
  %r = linalg.matmul ins(%a, %a : tensor<8x8xi32>, tensor<8x8xi32>) outs(%c : tensor<8x8xi32>) -> tensor<8x8xi32>
  return %r : tensor<8x8xi32>
}
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %m = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %init, %fill, %part, %merge = transform.structured.split_reduction %m {split_factor = 4, insert_split_dimension = 2} : (!op) -> (!op, !op, !op, !op)
    %users = transform.get_consumers_of_result %fill[0] : (!op) -> !op
    transform.yield
  }
}
