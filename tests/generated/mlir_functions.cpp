#include "generated/mlir_functions.h"

#include "generated/mlir_statements.h"

namespace tilewright::generated {
namespace {

class MlirFunction : MlirWriter {
 public:
  explicit MlirFunction(unsigned seed) : MlirWriter(seed) {}

  Program run() {
    const bool is_dynamic = dice_.one_in(3);
    std::string comment = "//";
    MlirTensor argument{"%arg0"};
    for (int rank = dice_.one_in(2) ? 4 : 2 + dice_.below(2); std::ssize(argument.shape) < rank;) {
      const size_t axis = argument.shape.size();
      MlirExtent& own = argument.shape.emplace_back(MlirExtent{
          std::stoi(dice_.pick({"1", "2", "3", "4", "6", "7", rank == 4 ? "5" : "19", "8"}))});
      if (!is_dynamic || dice_.one_in(3)) continue;
      // MLIR cannot slice a static extent of zero.
      if (dice_.one_in(12)) own.number = 0;
      own.value = fmt::format("%n{}", axis);
      comment += fmt::format(" arg0_dim{0}={1} arg1_dim{0}={1}", axis, own.number);
    }
    for (size_t axis = 0; axis < argument.shape.size(); ++axis) {
      if (!argument.shape[axis].value.empty())
        text_ += fmt::format("  %n{} = tensor.dim %arg0, {} : {}\n", axis,
                             index(static_cast<int>(axis)), argument.type());
    }
    made_ = {{"%arg1", argument.shape}, argument};
    for (int count = 1 + dice_.below(7); count > 0; --count) made_.push_back(step(made_.back()));
    const MlirTensor& result = made_.back();
    program_.text = fmt::format(
        "{0}\nfunc.func @{1}(%arg0: {2}, %arg1: {2}) -> {3} attributes {{llvm.emit_c_interface}} "
        "{{\n{4}  return {5}\n}}\n",
        comment, program_.name(), argument.type(), result.type(), text_, result.typed());
    if (dice_.one_in(2)) program_.schedule.clear();
    return program_;
  }

 private:
  MlirTensor elementwise(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    const Axes order = dice_.one_in(3) ? shuffled(rank) : axes_below(rank);
    const Axes one = {static_cast<size_t>(dice_.below(rank))};
    const bool has_bias = can_be_constant(picked(x.shape, one)) && dice_.one_in(2);
    const MlirTensor y = has_bias ? weights(picked(x.shape, one)) : like(x);
    const MlirTensor out = empty(picked(x.shape, order));
    return {
        add("$0 ins($1, $2 : $3, $4) outs($5) $6 -> $7",
            {generic(rank, {axes_below(rank), has_bias ? one : axes_below(rank), order}, tag(rank)),
             x.name, y.name, x.type(), y.type(), out.typed(), body({"%a", "%b"}), out.type()}),
        out.shape};
  }

  // The reduced tensor is joined with its source again, so that the rank stays.
  MlirTensor reduction(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    Axes kept = shuffled(rank);
    kept.resize(dice_.below(rank));
    const MlirShape shape = picked(x.shape, kept);
    const MlirTensor first = filled(shape, dice_.pick({"0.0", "0xFF800000", "1.5"}));
    MlirTensor total{"", shape};
    if (dice_.one_in(4)) {
      const MlirTensor at = filled(shape, "0.0");
      total.name = fmt::format("%v{}#{}", count_, dice_.below(2));
      text_ += fill(
          "  %v$0:2 = $1 ins($2) outs($3, $4 : $5, $5) {\n  ^bb0(%a: f32, %top: f32, %at: f32):\n"
          "    %i = linalg.index $6 : index\n    %n = arith.index_cast %i : index to i32\n    %f = "
          "arith.sitofp %n : i32 to f32\n"
          "    %m = arith.maximumf %a, %top : f32\n    %c = arith.cmpf ogt, %a, %top : f32\n"
          "    %s = arith.select %c, %f, %at : f32\n    linalg.yield %m, %s : f32, f32\n  } -> "
          "($5, $5)\n",
          {std::to_string(count_++), generic(rank, {axes_below(rank), kept, kept}, "pair"),
           x.typed(), first.name, at.name, first.type(), std::to_string(dice_.below(rank))});
    } else {
      const std::string usual = fill(
          "{\n  ^bb0(%a: f32, %out: f32):\n    %r = arith.$0 %a, %out : f32\n    linalg.yield %r : "
          "f32\n  }",
          {dice_.pick({"addf", "addf", "maximumf", "minimumf", "mulf"})});
      total.name = add("$0 ins($1) outs($2) $3 -> $4",
                       {generic(rank, {axes_below(rank), kept}, tag(1)), x.typed(), first.typed(),
                        dice_.one_in(4) ? body({"%a", "%out"}) : usual, first.type()});
    }
    const MlirTensor out = empty(x.shape);
    return {add("$0 ins($1, $2 : $3, $4) outs($5) $6 -> $3",
                {generic(rank, {axes_below(rank), kept, axes_below(rank)}, tag(rank)), x.name,
                 total.name, x.type(), total.type(), out.typed(), body({"%a", "%b"})}),
            x.shape};
  }

  MlirTensor transposed(const MlirTensor& x, const Axes& order) {
    const MlirTensor out = empty(picked(x.shape, order));
    return {add("linalg.transpose ins($0) outs($1) permutation = [$2]",
                {x.typed(), out.typed(), fmt::format("{}", fmt::join(order, ", "))}),
            out.shape};
  }

  MlirTensor named(const std::string& op, const std::string& attributes, const MlirTensor& x,
                   const MlirTensor& w, const MlirTensor& first) {
    return {add("linalg.$0 {$1$2} ins($3, $4 : $5, $6) outs($7) -> $8",
                {op, attributes, tag(2), x.name, w.name, x.type(), w.type(), first.typed(),
                 first.type()}),
            first.shape};
  }

  MlirExtent channels() { return {std::stoi(dice_.pick({"3", "16", "21", "32", "48"}))}; }

  MlirTensor product(const MlirTensor& x) {
    if (x.shape.size() == 4) return window(x);
    if (x.shape.size() == 3)
      return named("batch_matmul", "", x, transposed(like(x), {0, 2, 1}),
                   filled({x.shape[0], x.shape[1], x.shape[1]}, "0.0"));
    if (x.shape.size() != 2) return reshaped(x);
    const MlirTensor w = transposed(
        can_be_constant({x.shape[1]}) ? weights({channels(), x.shape[1]}) : like(x), {1, 0});
    return named("matmul", "", x, w, filled({x.shape[0], w.shape[1]}, dice_.pick({"0.0", "2.0"})));
  }

  MlirTensor window(const MlirTensor& x) {
    const int stride = 1 + dice_.below(2);
    const int taps = dice_.one_in(3) ? 1 : 3;
    const MlirTensor padded = pad(x, {0, 0, taps / 2, taps / 2}, {0, 0, taps / 2, taps / 2}, true);
    MlirShape shape = {x.shape[0], x.shape[1], over(x.shape[2], stride), over(x.shape[3], stride)};
    const std::string attributes = fmt::format(
        "dilations = dense<1> : vector<2xi64>, strides = dense<{}> : vector<2xi64>, ", stride);
    if (!can_be_constant({x.shape[1]}) || dice_.one_in(4))
      return named("pooling_nchw_max", attributes, padded, empty({{taps}, {taps}}),
                   filled(shape, "0xFF800000"));
    if (dice_.one_in(4))
      return named("depthwise_conv_2d_nchw_chw", attributes, padded,
                   weights({x.shape[1], {taps}, {taps}}), filled(shape, "0.0"));
    shape[1] = x.shape[1].number > 8 ? MlirExtent{3} : channels();
    const MlirTensor bias = weights({shape[1]});
    const MlirTensor first = {add("linalg.broadcast ins($0) outs($1) dimensions = [0, 2, 3]",
                                  {bias.typed(), empty(shape).typed()}),
                              shape};
    return named("conv_2d_nchw_fchw", attributes, padded,
                 weights({shape[1], x.shape[1], {taps}, {taps}}), first);
  }

  MlirTensor pad(const MlirTensor& x, const std::vector<int>& low, const std::vector<int>& high,
                 bool is_constant) {
    MlirTensor out;
    for (size_t axis = 0; axis < low.size(); ++axis)
      out.shape.push_back(low[axis] + high[axis] == 0
                              ? x.shape[axis]
                              : plus(x.shape[axis], low[axis] + high[axis]));
    const std::string value = real("0.25");
    const Names places =
        mapped(axes_below(low.size()), [](size_t own) { return fmt::format("%i{}: index", own); });
    out.name = add(
        "tensor.pad $0 low[$1] high[$2] {\n  ^bb0($3):\n$4    tensor.yield $5 : f32\n  } {$6} : $7 "
        "to $8",
        {x.name, fmt::format("{}", fmt::join(low, ", ")), fmt::format("{}", fmt::join(high, ", ")),
         joined(places), is_constant ? "" : random_scalar_code({value}, {"%i0"}, dice_),
         is_constant ? value : "%result", tag(low.size()), x.type(), out.type()});
    return out;
  }

  MlirTensor padded(const MlirTensor& x) {
    const auto amounts = [&] {
      return mapped(x.shape,
                    [&](const MlirExtent&) { return dice_.one_in(2) ? 0 : dice_.below(3); });
    };
    const std::vector<int> low = amounts();
    const std::vector<int> high = amounts();
    return pad(x, low, high, !dice_.one_in(3));
  }

  MlirTensor reshaped(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    const bool joins = rank == 4 || (rank > 1 && dice_.one_in(2));
    const size_t axis = dice_.below(joins ? rank - 1 : rank);
    const Names groups = mapped(axes_below(joins ? rank - 1 : rank), [&](size_t own) {
      return own == axis ? fmt::format("[{}, {}]", own, own + 1)
                         : fmt::format("[{}]", own + (own > axis ? 1 : 0));
    });
    MlirTensor out = x;
    const auto after = out.shape.begin() + static_cast<ptrdiff_t>(axis) + 1;
    if (joins) {
      out.shape[axis] =
          computed("muli", x.shape[axis], *after, x.shape[axis].number * after->number);
      out.shape.erase(after);
      return {add("tensor.collapse_shape $0 [$1] : $2 into $3",
                  {x.name, joined(groups), x.type(), out.type()}),
              out.shape};
    }
    int inner = 2 + dice_.below(15);
    while (x.shape[axis].number % inner != 0) --inner;
    out.shape[axis] = over(x.shape[axis], inner);
    out.shape.insert(after, {inner});
    return {add("tensor.expand_shape $0 [$1] output_shape [$2] : $3 into $4",
                {x.name, joined(groups), out.sizes(), x.type(), out.type()}),
            out.shape};
  }

  // Every other element along one dimension, perhaps put back into another tensor.
  MlirTensor sliced(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    const size_t axis = dice_.below(rank);
    if (x.shape[axis].number < 2) return x;
    MlirTensor part = x;
    part.shape[axis] = over(plus(x.shape[axis], -1), 2);
    const auto place = [&](const char* first) {
      return fmt::format("[{}] [{}] [{}]", all_but(rank, axis, "0", first), part.sizes(),
                         all_but(rank, axis, "1", "2"));
    };
    part.name =
        add("tensor.extract_slice $0$1 : $2 to $3", {x.name, place("1"), x.type(), part.type()});
    if (dice_.one_in(2)) return part;
    return {add("tensor.insert_slice $0 into $1$2 : $3 into $4",
                {dice_.one_in(2) ? part.name : elementwise_in_place(part),
                 dice_.one_in(2) ? like(x).name : filled(x.shape, "0.5").name,
                 place(dice_.one_in(2) ? "0" : "1"), part.type(), x.type()}),
            x.shape};
  }

  std::string elementwise_in_place(const MlirTensor& x) {
    return add("$0 outs($1) $2 -> $3",
               {generic(x.shape.size(), {axes_below(x.shape.size())}, "own"), x.typed(),
                body({"%out"}), x.type()});
  }

  MlirTensor joined_with_another(const MlirTensor& x) {
    const size_t axis = dice_.below(x.shape.size());
    MlirTensor out = x;
    out.shape[axis] = computed("addi", x.shape[axis], x.shape[axis], 2 * x.shape[axis].number);
    return {add("tensor.concat dim($0) $1, $2 : ($3, $3) -> $4",
                {std::to_string(axis), x.name, like(x).name, x.type(), out.type()}),
            out.shape};
  }

  MlirTensor gathered(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    const Names places =
        mapped(axes_below(rank), [](size_t own) { return fmt::format("%i{}", own); });
    Names picked = places;
    const size_t axis = dice_.below(rank);
    picked[axis] = "%at";
    const std::string extent = value_of(x.shape[axis]);
    return {add("tensor.generate $0 {\n  ^bb0($1: index):\n    %a = tensor.extract $2[$3] : $4\n   "
                " %c = arith.cmpf ogt, %a, $5 : f32\n"
                "    %far = arith.muli $6, $6 : index\n    %near = arith.select %c, %far, $7 : "
                "index\n    %at = arith.remui %near, $7 : index\n"
                "    %r = tensor.extract $8[$9] : $4\n    tensor.yield %r : f32\n  } : $4",
                {x.open_sizes(), joined(places, ": index, "), like(x).name, joined(places),
                 x.type(), real("0.0"), places[axis], extent, x.name, joined(picked)}),
            x.shape};
  }

  // Tiles of two tensors that may change places in each iteration.
  MlirTensor looped(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    const std::string id = std::to_string(count_++);
    const Names ids = {id,           index(0), value_of(x.shape[0]), index(2), x.name,
                       like(x).name, x.type()};
    text_ += fill(
        "  %l$0:2 = scf.for %t = $1 to $2 step $3 iter_args(%p = $4, %q = $5) -> ($6, $6) {\n"
        "  %size = affine.min affine_map<(t)[n] -> (2, n - t)>(%t)[$2]\n",
        ids);
    MlirTensor part = x;
    part.shape[0].value = "%size";
    const std::string place = fmt::format("[{}] [{}] [{}]", all_but(rank, 0, "0", "%t"),
                                          part.sizes(), joined(Names(rank, "1")));
    part.name = add("tensor.extract_slice $0$1 : $2 to $3",
                    {dice_.pick({"%p", "%q", x.name}), place, x.type(), part.type()});
    const std::string next = add("tensor.insert_slice $0 into %p$1 : $2 into $3",
                                 {elementwise_in_place(part), place, part.type(), x.type()});
    text_ += fill(dice_.one_in(2) ? "  scf.yield $0, %q : $1, $1\n  }\n"
                                  : "  scf.yield %q, $0 : $1, $1\n  }\n",
                  {next, x.type()});
    return {fmt::format("%l{}#{}", id, dice_.below(2)), x.shape};
  }

  // Loads and stores in a loop. Two of its iterations may store to one element.
  MlirTensor stored_in_turn(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    if (std::ranges::any_of(x.shape, [](const MlirExtent& own) { return own.number == 0; }))
      return x;
    const size_t axis = dice_.below(rank);
    const std::string zero = index(0);
    const auto at = [&] {
      return all_but(rank, axis, zero, dice_.pick({"%t", "%t", "%half", zero}));
    };
    const std::string target = at();
    const std::string id = std::to_string(count_++);
    const std::string store = "%next = tensor.insert %result into %p[$9] : $5\n";
    const std::string under_test =
        "%test = arith.cmpf ogt, %a, %b : f32\n    %next = scf.if %test -> $5 {\n"
        "      %new = tensor.insert %result into %p[$9] : $5\n      scf.yield %new : $5\n"
        "    } else {\n      scf.yield %p : $5\n    }\n";
    const Names parts = {id,
                         zero,
                         value_of(x.shape[axis]),
                         index(1),
                         x.name,
                         x.type(),
                         like(x).name + "[" + at() + "]",
                         dice_.one_in(3) ? at() : target,
                         random_scalar_code({"%a", "%b"}, {"%t"}, dice_),
                         target};
    text_ += fill(
        "  %l$0 = scf.for %t = $1 to $2 step $3 iter_args(%p = $4) -> $5 {\n"
        "    %half = arith.shrui %t, $3 : index\n"
        "    %a = tensor.extract $6 : $5\n    %b = tensor.extract %p[$7] : $5\n$8    " +
            (dice_.one_in(3) ? under_test : store) + "    scf.yield %next : $5\n  }\n",
        parts);
    return {"%l" + id, x.shape};
  }

  MlirTensor by_statements(const MlirTensor& x) { return add_random_statements(*this, x); }

  // An op on two parts of one memref, which overlap.
  MlirTensor in_memory(const MlirTensor& x) {
    const size_t rank = x.shape.size();
    if (x.shape[0].number < 2) return x;
    const std::string whole = add("memref.alloc($0) : $1", {x.open_sizes(), x.type("memref")});
    text_ += fill("  bufferization.materialize_in_destination $0 in writable $1 : ($2, $3) -> ()\n",
                  {x.name, whole, x.type(), x.type("memref")});
    MlirTensor part = x;
    part.shape[0] = plus(x.shape[0], -1);
    const std::string layout =
        fmt::format("f32, strided<[{}], offset: ?>", joined(Names(rank, "?")));
    const std::string open =
        add("memref.cast $0 : $1 to $2", {whole, x.type("memref"), x.type("memref", layout)});
    const auto view = [&] {
      return add("memref.subview $0[$1] [$2] [$3] : $4 to $5",
                 {open, all_but(rank, 0, "0", dice_.pick({"0", "1"})), part.sizes(),
                  joined(Names(rank, "1")), x.type("memref", layout), part.type("memref", layout)});
    };
    text_ += fill("  $0 ins($1 : $3) outs($2 : $3) $4\n",
                  {generic(rank, {axes_below(rank), axes_below(rank)}, "own"), view(), view(),
                   part.type("memref", layout), body({"%a", "%out"})});
    return {
        add("bufferization.to_tensor $0 restrict : $1 to $2", {whole, x.type("memref"), x.type()}),
        x.shape};
  }

  MlirTensor step(const MlirTensor& x) {
    constexpr int kMostElements = 6000;
    static const std::array steps = {
        &MlirFunction::elementwise,   &MlirFunction::elementwise,
        &MlirFunction::elementwise,   &MlirFunction::reduction,
        &MlirFunction::reshaped,      &MlirFunction::reshaped,
        &MlirFunction::sliced,        &MlirFunction::gathered,
        &MlirFunction::looped,        &MlirFunction::stored_in_turn,
        &MlirFunction::by_statements, &MlirFunction::in_memory,
        &MlirFunction::product,       &MlirFunction::product,
        &MlirFunction::product,       &MlirFunction::product,
        &MlirFunction::padded,        &MlirFunction::joined_with_another};
    constexpr size_t kGrowing = 6;
    int elements = 1;
    for (const MlirExtent& own : x.shape) elements *= std::max(own.number, 1);
    if (dice_.one_in(8)) return transposed(x, shuffled(x.shape.size()));
    return (this->*steps.at(dice_.below(steps.size() - (elements > kMostElements ? kGrowing : 0))))(
        x);
  }
};

}  // namespace

Program random_mlir_function(unsigned seed) {
  return MlirFunction(seed).run();
}

}  // namespace tilewright::generated
