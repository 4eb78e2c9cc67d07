// RUN: not %compile %s 2>&1 | FileCheck %s
// RUN: not %compile %s --kernel sized_by_data 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: not %compile %s --kernel narrow 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not %compile %s --kernel outside 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: not %compile %s --kernel fien 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: %compile %s --kernel fine --emit header | FileCheck %s --check-prefix=FINE

func.func @foreign(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: unsupported.mlir:[[@LINE+1]]:8: error: 'other.sort' is not supported; --kernel takes just one
  %y = "other.sort"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

func.func @sized_by_data(%sizes: tensor<index>) -> tensor<?xf32> {
  %size = tensor.extract %sizes[] : tensor<index>
  // DATA: unsupported.mlir:[[@LINE+1]]:8: error: 'tensor.empty' with a size or a bound that comes from data is not supported
  %y = tensor.empty(%size) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// TYPE: unsupported.mlir:[[@LINE+1]]:1: error: the type 'i4' is not supported
func.func @narrow(%x: tensor<4xi4>) -> tensor<4xi4> {
  return %x : tensor<4xi4>
}

func.func @outside(%x: tensor<4xf32>) -> f32 {
  %four = arith.constant 4 : index
  // OUTSIDE: unsupported.mlir:{{[0-9]+}}:{{[0-9]+}}: error: the subscript 4 can leave its tensor
  %y = tensor.extract %x[%four] : tensor<4xf32>
  return %y : f32
}

// NAME: error: there is no function 'fien'; {{.*}} did you mean 'fine'?
// FINE: int fine(int64_t arg0_dim0, const float *arg0, const float *arg1, float *result0);
func.func @fine(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %z = arith.addf %x, %y : tensor<?xf32>
  return %z : tensor<?xf32>
}
