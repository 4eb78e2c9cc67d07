#include "generated/mlir_statements.h"

namespace tilewright::generated {
namespace {

// What a block hands on, and what it can name.
struct MlirScope {
  Names tensors;  // The last is the one that is being changed.
  Names scalars;
  Names places;  // Each lies inside the axis.
  Names counters;
};

class MlirStatements {
 public:
  MlirStatements(MlirWriter& writer, const MlirTensor& x)
      : out_(writer),
        dice_(writer.dice_),
        x_(x),
        axis_(dice_.below(x.shape.size())),
        zero_(out_.index(0)),
        one_(out_.index(1)),
        extent_(out_.value_of(x.shape[axis_])),
        last_(out_.add("arith.subi $0, $1 : index", {extent_, one_})),
        memref_(out_.add("memref.alloc($0) : $1", {x.open_sizes(), x.type("memref")})) {}

  MlirTensor run() {
    line("bufferization.materialize_in_destination $0 in writable $1 : ($2, $3) -> ()",
         {out_.like(x_).name, memref_, x_.type(), x_.type("memref")});
    MlirScope scope{{x_.name}, {out_.real("0.5")}, {zero_, last_}, {}};
    for (int count = 1 + dice_.below(2); count > 0; --count) loop(scope, 1);
    const std::string stored = out_.add("bufferization.to_tensor $0 restrict : $1 to $2",
                                        {memref_, x_.type("memref"), x_.type()});
    const std::string both =
        out_.add("arith.subf $0, $1 : $2", {scope.tensors.back(), stored, x_.type()});
    return {out_.add("tensor.insert $0 into $1[$2] : $3",
                     {scope.scalars.back(), both, subscripts(zero_), x_.type()}),
            x_.shape};
  }

 private:
  void line(const std::string& pattern, const Names& parts = {}) {
    out_.text_ += "  " + fill(pattern, parts) + "\n";
  }
  std::string fresh() { return fmt::format("%b{}", out_.count_++); }

  std::string recent(const Names& all) {
    return all[all.size() - 1 - dice_.below(std::min<size_t>(all.size(), 3))];
  }

  std::string subscripts(const std::string& place) const {
    return all_but(x_.shape.size(), axis_, zero_, place);
  }

  std::string comparison(MlirScope& scope) {
    return out_.add("arith.cmpf olt, $0, $1 : f32", {scalar(scope), scalar(scope)});
  }

  std::string place(MlirScope& scope) {
    if (dice_.one_in(6))
      return out_.add("arith.subi $0, $1 : index", {last_, recent(scope.places)});
    if (!dice_.one_in(8)) return recent(scope.places);
    return out_.add("arith.select $0, $1, $2 : index",
                    {comparison(scope), recent(scope.places), recent(scope.places)});
  }

  std::string scalar(MlirScope& scope) {
    const int kind = dice_.below(7);
    if (kind == 0) return recent(scope.scalars);
    if (kind <= 2) {
      scope.scalars.push_back(out_.add("memref.load $0[$1] : $2",
                                       {memref_, subscripts(place(scope)), x_.type("memref")}));
    } else if (kind <= 4) {
      scope.scalars.push_back(
          out_.add("tensor.extract $0[$1] : $2",
                   {recent(scope.tensors), subscripts(place(scope)), x_.type()}));
    } else {
      scope.scalars.push_back(
          out_.add("arith.$0 $1, $2 : f32",
                   {dice_.pick({"addf", "subf", "mulf"}), recent(scope.scalars), scalar(scope)}));
    }
    return scope.scalars.back();
  }

  void block(MlirScope scope, int depth, int count) {
    for (; count > 0; --count) statement(scope, depth);
    line("scf.yield $0, $1 : $2, f32", {scope.tensors.back(), scope.scalars.back(), x_.type()});
  }

  static void take_results(MlirScope& scope, const std::string& name) {
    scope.tensors.push_back(name + "#0");
    scope.scalars.push_back(name + "#1");
  }

  void loop(MlirScope& scope, int depth) {
    const std::string name = fresh();
    Names starts = {zero_, zero_, one_};
    append(starts, scope.counters);
    line("$0:2 = scf.for $0i = $1 to $2 step $3 iter_args($0t = $4, $0s = $5) -> ($6, f32) {",
         {name, dice_.pick(starts), extent_, dice_.one_in(4) ? out_.index(2) : one_,
          scope.tensors.back(), scope.scalars.back(), x_.type()});
    MlirScope inner = scope;
    inner.tensors.push_back(name + "t");
    inner.scalars.push_back(name + "s");
    inner.counters.push_back(name + "i");
    append(inner.places, {name + "i", name + "i"});
    block(inner, depth + 1, 1 + dice_.below(3));
    line("}");
    take_results(scope, name);
  }

  // A test of a place lets its branch use a neighbour, which may lie outside otherwise.
  void branch(MlirScope& scope, int depth) {
    std::array arms = {scope, scope};
    std::string test;
    if (dice_.one_in(2)) {
      test = comparison(scope);
    } else {
      const bool is_next = dice_.one_in(2);
      const std::string from = recent(scope.places);
      const std::string beside =
          out_.add("arith.$0 $1, $2 : index", {is_next ? "addi" : "subi", from, one_});
      test = is_next ? out_.add("arith.cmpi slt, $0, $1 : index", {beside, extent_})
                     : out_.add("arith.cmpi eq, $0, $1 : index", {from, zero_});
      append(arms.at(is_next ? 0 : 1).places, {beside, beside});
    }
    const std::string name = fresh();
    line("$0:2 = scf.if $1 -> ($2, f32) {", {name, test, x_.type()});
    block(arms[0], depth + 1, dice_.below(3));
    line("} else {");
    block(arms[1], depth + 1, dice_.below(2));
    line("}");
    take_results(scope, name);
  }

  void statement(MlirScope& scope, int depth) {
    if (depth < 3 && dice_.one_in(7)) return loop(scope, depth);
    if (depth < 4 && dice_.one_in(3)) return branch(scope, depth);
    const std::string value = scalar(scope);
    const std::string at = subscripts(place(scope));
    if (dice_.one_in(2))
      return line("memref.store $0, $1[$2] : $3", {value, memref_, at, x_.type("memref")});
    scope.tensors.push_back(out_.add("tensor.insert $0 into $1[$2] : $3",
                                     {value, scope.tensors.back(), at, x_.type()}));
  }

  MlirWriter& out_;
  Dice& dice_;
  const MlirTensor& x_;
  size_t axis_;
  std::string zero_;
  std::string one_;
  std::string extent_;
  std::string last_;
  std::string memref_;
};

}  // namespace

MlirTensor add_random_statements(MlirWriter& writer, const MlirTensor& x) {
  const auto is_empty = [](const MlirExtent& own) { return own.number == 0; };
  return std::ranges::any_of(x.shape, is_empty) ? x : MlirStatements(writer, x).run();
}

}  // namespace tilewright::generated
