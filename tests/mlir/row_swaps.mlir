// One op that writes two parts of the same memref, and reads each for the other.
!row = memref<7xf32, strided<[1], offset: ?>>
#each = affine_map<(i) -> (i)>
func.func @main(%x: tensor<5x7xf32>, %y: tensor<5x7xf32>) -> tensor<5x7xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %grid = memref.alloc() : memref<5x7xf32>
  bufferization.materialize_in_destination %x in writable %grid : (tensor<5x7xf32>, memref<5x7xf32>) -> ()
  scf.for %i = %c0 to %c4 step %c1 {
    %next = arith.addi %i, %c1 : index
    %upper = memref.subview %grid[%i, 0] [1, 7] [1, 1] : memref<5x7xf32> to !row
    %lower = memref.subview %grid[%next, 0] [1, 7] [1, 1] : memref<5x7xf32> to !row
    linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]} outs(%upper, %lower : !row, !row) {
    ^bb0(%above: f32, %below: f32):
      linalg.yield %below, %above : f32, f32
    }
  }
  %result = bufferization.to_tensor %grid restrict : memref<5x7xf32> to tensor<5x7xf32>
  return %result : tensor<5x7xf32>
}
