// As far as both memrefs reach, the store needs no scatter.
// RUN: %compile %s --emit tw | FileCheck %s

// CHECK: arg1[i0] = select(arg0[i0] > 0, arg0[i0], arg1[i0]) where i0 < min(arg0_dim0, arg1_dim0)

func.func @f(%a: memref<?xf32>, %b: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %value = memref.load %a[%i] : memref<?xf32>
    %is_positive = arith.cmpf ogt, %value, %zero : f32
    scf.if %is_positive {
      memref.store %value, %b[%i] : memref<?xf32>
    }
  }
  return
}
