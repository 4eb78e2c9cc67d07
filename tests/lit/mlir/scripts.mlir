// RUN: %compile %s --emit schedule --reassociate 2> %t.notes | FileCheck %s
// RUN: FileCheck %s --check-prefix=NOTE < %t.notes
// RUN: %tilewright verify %s --reassociate --cc "gcc -O1"
// RUN: %compile %s --emit schedule 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: not %compile %s --strict

// CHECK-LABEL: schedule uneven {
// CHECK-NEXT: let (low, high, point) = multisizes(result0, d0, 3, divisor = 1, remainder = true)
// CHECK-NEXT: let (first, rest) = split(result0, d0, at = point)
// CHECK-NEXT: let tiles = tile(first, d0 = low)
// CHECK-NEXT: let tiles_2 = tile(rest, d0 = high)
func.func @uneven(%x: tensor<13x5xf32>) -> tensor<13x5xf32> {
  %y = linalg.exp {uneven} ins(%x : tensor<13x5xf32>) outs(%x : tensor<13x5xf32>) -> tensor<13x5xf32>
  return %y : tensor<13x5xf32>
}

// CHECK-LABEL: schedule falling {
// CHECK-NEXT: split(result0, d0, at = 18)
// CHECK-NEXT: split(rest, d0, at = 4)
// CHECK-NEXT: split(rest_2, d0, at = 2)
// CHECK-NEXT: tile(first, d0 = 9)
// CHECK-NEXT: tile(first_2, d0 = 4)
// CHECK-NEXT: tile(first_3, d0 = 2)
// CHECK-NEXT: tile(rest_3, d0 = 1)
func.func @falling(%x: tensor<25xf32>) -> tensor<25xf32> {
  %y = linalg.abs {falling} ins(%x : tensor<25xf32>) outs(%x : tensor<25xf32>) -> tensor<25xf32>
  return %y : tensor<25xf32>
}

// CHECK-LABEL: schedule fused {
// CHECK-NEXT: let tiles = tile(result0, d0 = count(3))
// CHECK-NEXT: parallel(tiles)
// CHECK-NEXT: fuse([[C:t[0-9]+]], into = tiles)
// CHECK-NEXT: interchange([[C]], d2, d0, d1)
// CHECK-NEXT: let tiles_2 = tile([[C]], d1 = 8)
// CHECK-NEXT: let (full, rest) = peel(tiles_2, d1)
func.func @fused(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sum = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  %y = linalg.negf ins(%sum : tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: schedule total {
// CHECK-NEXT: split_reduction(result0, d0, size = 16)
func.func @total(%x: tensor<64xf32>, %first: tensor<f32>) -> tensor<f32> {
  %y = linalg.dot ins(%x, %x : tensor<64xf32>, tensor<64xf32>) outs(%first : tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %uneven = transform.structured.match attributes {uneven} in %root : (!op) -> !op
    %sizes:3 = transform.structured.multitile_sizes %uneven {dimension = 0, target_size = 3} : (!op) -> !transform.param<i64>
    %both = transform.structured.split %uneven after %sizes#2 {dimension = 0} : !op, !transform.param<i64>
    %halves:2 = transform.split_handle %both : (!op) -> (!op, !op)
    transform.structured.tile_using_for %halves#0 tile_sizes [%sizes#0] : (!op, !transform.param<i64>) -> (!op, !op)
    transform.structured.tile_using_for %halves#1 tile_sizes [%sizes#1] : (!op, !transform.param<i64>) -> (!op, !op)

    %falling = transform.structured.match attributes {falling} in %root : (!op) -> !op
    %tiles, %chunks = transform.structured.continuous_tile_sizes %falling {dimension = 0, target_size = 9} : (!op) -> !op
    %parts = transform.structured.split %falling after %chunks {dimension = 0, multiway} : !op, !op
    transform.foreach %parts, %tiles : !op, !op {
    ^bb0(%part: !op, %size: !op):
      transform.structured.tile_using_for %part tile_sizes [%size] : (!op, !op) -> (!op, !op)
    }

    %reader = transform.structured.match ops{["linalg.negf"]} in %root : (!op) -> !op
    %product = transform.get_producer_of_operand %reader[0] : (!op) -> !op
    %rows, %threads = transform.structured.tile_using_forall %reader num_threads [3] : (!op) -> (!op, !op)
    %inside, %again = transform.structured.fuse_into_containing_op %product into %threads : (!op, !op) -> (!op, !op)
    // NOTE: scripts.mlir:[[@LINE+1]]:{{[0-9]+}}: note: 'transform.structured.generalize' only lowers or cleans up, and is skipped
    %generic = transform.structured.generalize %inside : (!op) -> !op
    %turned = transform.structured.interchange %generic iterator_interchange = [2, 0, 1] : (!op) -> !op
    %tile, %loop = transform.structured.tile_using_for %turned tile_sizes [0, 0, 8] : (!op) -> (!op, !transform.op<"scf.for">)
    transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!op, !op)

    %total = transform.structured.match ops{["linalg.dot"]} in %root : (!op) -> !op
    // ORDER: scripts.mlir:[[@LINE+1]]:{{[0-9]+}}: warning: the step split_reduction({{.*}}) is left out: {{.*}}--reassociate
    %split:4 = transform.structured.split_reduction %total {split_factor = 4} : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}
