// Stores under conditions on counters and on data. One would leave its memref without its condition.
func.func @main(%x: tensor<5x7xf32>, %y: tensor<5x7xf32>) -> tensor<5x7xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %grid = memref.alloc() : memref<5x7xf32>
  bufferization.materialize_in_destination %x in writable %grid : (tensor<5x7xf32>, memref<5x7xf32>) -> ()
  %last = memref.alloca() : memref<f32>
  %one = arith.constant 1.0 : f32
  memref.store %one, %last[] : memref<f32>
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %c0 to %c7 step %c1 {
      %own = memref.load %grid[%i, %j] : memref<5x7xf32>
      %rest = arith.remui %j, %c3 : index
      %is_third = arith.cmpi eq, %rest, %c0 : index
      scf.if %is_third {
        %other = tensor.extract %y[%i, %j] : tensor<5x7xf32>
        memref.store %other, %grid[%i, %j] : memref<5x7xf32>
      } else {
        %total = memref.load %grid[%c0, %j] : memref<5x7xf32>
        %sum = arith.addf %total, %own : f32
        memref.store %sum, %grid[%c0, %j] : memref<5x7xf32>
      }
      %has_above = arith.cmpi ugt, %i, %c1 : index
      scf.if %has_above {
        %above = arith.subi %i, %c1 : index
        %old = memref.load %grid[%above, %j] : memref<5x7xf32>
        %is_larger = arith.cmpf ogt, %own, %old : f32
        scf.if %is_larger {
          memref.store %own, %grid[%above, %j] : memref<5x7xf32>
          memref.store %old, %last[] : memref<f32>
        }
      }
    }
  }
  %corner = memref.load %grid[%c0, %c0] : memref<5x7xf32>
  %is_large = arith.cmpf ogt, %corner, %one : f32
  %row = arith.select %is_large, %c1, %c3 : index
  %picked = memref.load %grid[%row, %c1] : memref<5x7xf32>
  %fixed = memref.load %grid[%c1, %c1] : memref<5x7xf32>
  %both = arith.addf %picked, %fixed : f32
  memref.store %both, %grid[%row, %c1] : memref<5x7xf32>
  %replaced = memref.load %last[] : memref<f32>
  memref.store %replaced, %grid[%c3, %c3] : memref<5x7xf32>
  %result = bufferization.to_tensor %grid restrict : memref<5x7xf32> to tensor<5x7xf32>
  return %result : tensor<5x7xf32>
}
