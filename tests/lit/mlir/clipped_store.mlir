// A store that its tests keep inside becomes one equation over the part that overlaps.
// RUN: %compile %s --emit tw | FileCheck %s --implicit-check-not "for n" --implicit-check-not "i64("

// CHECK: where i0 < min(arg0_dim0, arg1_dim0 - arg2) - max(0, -arg2)

func.func @f(%x: memref<?x?xf32>, %y: memref<?x?xf32>, %p: index, %q: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %y, %c0 : memref<?x?xf32>
  %w = memref.dim %y, %c1 : memref<?x?xf32>
  %m = memref.dim %x, %c0 : memref<?x?xf32>
  %n = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %m step %c1 {
   scf.for %j = %c0 to %n step %c1 {
    %u = affine.apply affine_map<(a,b)->(a+b)>(%i,%p)
    %v = affine.apply affine_map<(a,b)->(a+b)>(%j,%q)
    %a = arith.cmpi sge, %u, %c0 : index
    %b = arith.cmpi slt, %u, %h : index
    %c = arith.cmpi sge, %v, %c0 : index
    %d = arith.cmpi slt, %v, %w : index
    %e = arith.andi %a, %b : i1
    %f = arith.andi %c, %d : i1
    %g = arith.andi %e, %f : i1
    scf.if %g {
      %l = memref.load %x[%i, %j] : memref<?x?xf32>
      %o = memref.load %y[%u, %v] : memref<?x?xf32>
      %s = arith.addf %l, %o : f32
      memref.store %s, %y[%u, %v] : memref<?x?xf32>
    }
   }
  }
  return
}
