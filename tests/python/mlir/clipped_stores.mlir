// The loop has a step and several subscripts, so that the starts of its pieces are long.
// Arguments: [np.arange(24, dtype=np.float32).reshape(4, 6), -2]
// Result: [[0, 1, 2, 3, 4, 5], [6, 7, 8, 9, 10, 11], [12, 13, 14, 15, 16, 17], [18, 19, 23, 21, 22, 23]]
func.func @f(%x: tensor<?x?xf32>, %first: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %half = arith.constant 0.5 : f32
  %limit = arith.constant 50.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %result = scf.for %i = %first to %columns step %c3 iter_args(%y = %x) -> tensor<?x?xf32> {
    %from = affine.apply affine_map<(i) -> (i floordiv 2 + 2)>(%i)
    %a = arith.cmpi sge, %from, %c0 : index
    %b = arith.cmpi slt, %from, %rows : index
    %c = arith.cmpi ult, %i, %columns : index
    %ab = arith.andi %a, %b : i1
    %exists = arith.andi %ab, %c : i1
    %term = scf.if %exists -> f32 {
      %read = tensor.extract %x[%from, %i] : tensor<?x?xf32>
      scf.yield %read : f32
    } else {
      scf.yield %one : f32
    }
    %row = affine.apply affine_map<(i) -> (i + 2)>(%i)
    %column = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %d = arith.cmpi sge, %row, %c0 : index
    %e = arith.cmpi slt, %row, %rows : index
    %f = arith.cmpi sge, %column, %c0 : index
    %g = arith.cmpi slt, %column, %columns : index
    %h = arith.cmpf olt, %term, %limit : f32
    %de = arith.andi %d, %e : i1
    %fg = arith.andi %f, %g : i1
    %is_inside = arith.andi %de, %fg : i1
    %stores = arith.andi %is_inside, %h : i1
    %next = scf.if %stores -> tensor<?x?xf32> {
      %old = tensor.extract %x[%row, %column] : tensor<?x?xf32>
      %halved = arith.mulf %old, %half : f32
      %sum = arith.addf %halved, %term : f32
      %changed = tensor.insert %sum into %y[%row, %column] : tensor<?x?xf32>
      scf.yield %changed : tensor<?x?xf32>
    } else {
      scf.yield %y : tensor<?x?xf32>
    }
    scf.yield %next : tensor<?x?xf32>
  }
  return %result : tensor<?x?xf32>
}
