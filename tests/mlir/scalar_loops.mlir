// Loops of loads and stores, a call, and a branch that keeps a read inside.
func.func private @mean_of_two(%a: f32, %b: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %sum = arith.addf %a, %b : f32
  %mean = arith.mulf %sum, %half : f32
  return %mean : f32
}

func.func @main(%x: tensor<5x7xf32>, %y: tensor<5x7xf32>) -> tensor<5x7xf32> attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %grid = memref.alloc() : memref<5x7xf32>
  bufferization.materialize_in_destination %x in writable %grid : (tensor<5x7xf32>, memref<5x7xf32>) -> ()
  scf.for %i = %c0 to %c5 step %c1 {
    scf.for %j = %i to %c7 step %c1 {
      %own = memref.load %grid[%i, %j] : memref<5x7xf32>
      %has_left = arith.cmpi ugt, %j, %c0 : index
      %left = scf.if %has_left -> f32 {
        %before = arith.subi %j, %c1 : index
        %value = memref.load %grid[%i, %before] : memref<5x7xf32>
        scf.yield %value : f32
      } else {
        %value = tensor.extract %y[%i, %j] : tensor<5x7xf32>
        scf.yield %value : f32
      }
      %mean = func.call @mean_of_two(%own, %left) : (f32, f32) -> f32
      memref.store %mean, %grid[%i, %j] : memref<5x7xf32>
      memref.store %own, %grid[%c0, %c0] : memref<5x7xf32>
    }
  }
  %result = bufferization.to_tensor %grid restrict : memref<5x7xf32> to tensor<5x7xf32>
  return %result : tensor<5x7xf32>
}
