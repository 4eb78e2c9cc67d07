// A read of the old tensor moves before the insert, so that no iteration copies the tensor.
// RUN: %compile %s --emit tw | FileCheck %s

// CHECK: for n0 <
// CHECK-NOT: = result0{{$}}

func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> tensor<?xf32> {
    %cleared = tensor.insert %zero into %t[%i] : tensor<?xf32>
    %old = tensor.extract %t[%i] : tensor<?xf32>
    %next = tensor.insert %old into %cleared[%c0] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
