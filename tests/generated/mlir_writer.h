#pragma once

#include <numeric>

#include "generated/dice.h"
#include "generated/mlir_scalars.h"
#include "generated/program.h"

namespace tilewright::generated {

// One that is not static has a value in the function.
struct MlirExtent {
  int number = 1;
  std::string value;

  std::string text() const { return value.empty() ? std::to_string(number) : value; }
};
using MlirShape = std::vector<MlirExtent>;

struct MlirTensor {
  std::string name;
  MlirShape shape;

  std::string type(const std::string& kind = "tensor", const std::string& element = "f32") const {
    return fmt::format("{}<{}{}>", kind,
                       joined(mapped(shape,
                                     [](const MlirExtent& own) {
                                       return own.value.empty() ? own.text() + "x" : "?x";
                                     }),
                              ""),
                       element);
  }
  std::string typed() const { return name + " : " + type(); }
  std::string sizes() const { return joined(mapped(shape, &MlirExtent::text)); }
  std::string open_sizes() const {
    return joined(without(mapped(shape, &MlirExtent::value), {""}));
  }
};

using Axes = std::vector<size_t>;

inline Axes axes_below(size_t rank) {
  Axes all(rank);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

inline std::string map_of(size_t rank, const Axes& results) {
  const auto names = [](const Axes& axes) {
    return joined(mapped(axes, [](size_t own) { return fmt::format("d{}", own); }));
  };
  return fmt::format("affine_map<({}) -> ({})>", names(axes_below(rank)), names(results));
}

// The same text for all dimensions but one.
inline std::string all_but(size_t rank, size_t axis, const std::string& others,
                           const std::string& own) {
  Names all(rank, others);
  all[axis] = own;
  return joined(all);
}

/// The text of a function as it grows, and the pieces that all kinds of ops need.
struct MlirWriter {
  explicit MlirWriter(unsigned seed) : dice_(seed), program_{seed} {}

  std::string add(const std::string& pattern, const Names& parts = {}) {
    std::string name = fmt::format("%v{}", count_++);
    text_ += fmt::format("  {} = {}\n", name, fill(pattern, parts));
    return name;
  }

  std::string index(int number) {
    return add("arith.constant $0 : index", {std::to_string(number)});
  }
  std::string value_of(const MlirExtent& own) {
    return own.value.empty() ? index(own.number) : own.value;
  }
  std::string real(const std::string& number) { return add("arith.constant $0 : f32", {number}); }

  MlirExtent computed(const std::string& op, const MlirExtent& left, const MlirExtent& right,
                      int number) {
    if (left.value.empty() && right.value.empty()) return {number};
    const std::string first = value_of(left);
    return {number, add("arith.$0 $1, $2 : index", {op, first, value_of(right)})};
  }
  MlirExtent plus(const MlirExtent& own, int more) {
    return computed("addi", own, {more}, own.number + more);
  }
  MlirExtent over(const MlirExtent& own, int by) {
    return computed("ceildivsi", own, {by}, (own.number + by - 1) / by);
  }

  MlirTensor empty(const MlirShape& shape, const std::string& element = "f32") {
    const MlirTensor own{"", shape};
    return {add("tensor.empty($0) : $1", {own.open_sizes(), own.type("tensor", element)}), shape};
  }

  MlirTensor filled(const MlirShape& shape, const std::string& number) {
    const std::string value = real(number);
    const MlirTensor own = empty(shape);
    return {add("linalg.fill ins($0 : f32) outs($1) -> $2", {value, own.typed(), own.type()}),
            shape};
  }

  MlirTensor weights(const MlirShape& shape) {
    const std::function<std::string(size_t)> list = [&](size_t axis) {
      if (axis == shape.size()) return fmt::format("{:.3f}", (dice_.below(2001) - 1000) / 700.0);
      return "[" +
             joined(
                 mapped(axes_below(shape[axis].number), [&](size_t) { return list(axis + 1); })) +
             "]";
    };
    return {add("arith.constant dense<$0> : $1", {list(0), MlirTensor{"", shape}.type()}), shape};
  }

  static bool can_be_constant(const MlirShape& shape) {
    return std::ranges::all_of(
        shape, [](const MlirExtent& own) { return own.value.empty() && own.number > 0; });
  }

  // Each op gets a tag, by which a script may find it.
  std::string tag(size_t parallel) {
    std::string own = fmt::format("{}_{}", program_.name(), count_++);
    std::string& script = program_.schedule;
    if (parallel == 0 || dice_.one_in(3)) return own;
    const size_t axis = dice_.below(parallel);
    const Names parts = {own, all_but(parallel, axis, "0", dice_.pick({"1", "2", "3", "5"})),
                         std::to_string(axis)};
    static const Names steps = {
        "%$0_t:2 = transform.structured.tile_using_for %$0_$0 tile_sizes [$1] : (!op) -> (!op, "
        "!op)\n",
        "%$0_t:2 = transform.structured.tile_using_forall %$0_$0 num_threads [$1] : (!op) -> (!op, "
        "!op)\n",
        "%$0_t:2 = transform.structured.fuse %$0_$0 tile_sizes [$1] : (!op) -> (!op, !op)\n",
        "%$0_s = transform.structured.split %$0_$0 after 2 {dimension = $2} : !op\n"
        "%$0_t:2 = transform.structured.tile_using_for %$0_s tile_sizes [$1] : (!op) -> (!op, "
        "!op)\n"};
    script += fill("%$0_$0 = transform.structured.match attributes {$0} in %root : (!op) -> !op\n" +
                       dice_.pick(steps),
                   parts);
    script +=
        fill(dice_.pick({"", "", "transform.structured.vectorize %$0_t#0 : !op\n",
                         "%$0_p:3 = transform.structured.pad %$0_t#0 : (!op) -> (!op, !op, !op)\n",
                         "%$0_p = transform.structured.promote %$0_t#0 : (!op) -> !op\n"}),
             parts);
    return own;
  }

  MlirTensor like(const MlirTensor& source) {
    const auto fits = [&](const MlirTensor& own) { return own.sizes() == source.sizes(); };
    const std::vector<MlirTensor> all = filtered(made_, fits);
    return all.empty() ? source : all[dice_.below(all.size())];
  }

  Axes shuffled(size_t rank) {
    Axes order = axes_below(rank);
    for (size_t place = rank; place > 1; --place)
      std::swap(order[place - 1], order[dice_.below(place)]);
    return order;
  }

  static MlirShape picked(const MlirShape& shape, const Axes& axes) {
    return mapped(axes, [&](size_t own) { return shape[own]; });
  }

  std::string body(const Names& arguments) {
    return fmt::format(
        "{{\n  ^bb0({}):\n    %i = linalg.index 0 : index\n{}    linalg.yield %result : f32\n  }}",
        joined(mapped(arguments, [](const std::string& own) { return own + ": f32"; })) +
            (contains(arguments, "%out") ? "" : ", %out: f32"),
        random_scalar_code(arguments, {"%i"}, dice_));
  }

  static std::string generic(size_t rank, const std::vector<Axes>& maps, const std::string& more) {
    const Names kinds = mapped(axes_below(rank), [&](size_t own) -> std::string {
      return contains(maps.back(), own) ? "\"parallel\"" : "\"reduction\"";
    });
    return fmt::format("linalg.generic {{indexing_maps = [{}], iterator_types = [{}], {}}}",
                       joined(mapped(maps, [&](const Axes& own) { return map_of(rank, own); })),
                       joined(kinds), more);
  }

  Dice dice_;
  Program program_;
  std::string text_;
  std::vector<MlirTensor> made_;
  int count_ = 0;
};

}  // namespace tilewright::generated
