#pragma once

#include <functional>
#include <map>
#include <string>

#include "codegen/tree/c_tree.h"
#include "ir/kernel/kernel.h"

namespace tilewright::codegen {

/// Translates indices and values to scalar C.
struct Scalars {
  const Kernel& kernel;

  /// What loop variables stand for. An Index is substituted and folded; C is pasted in.
  IndexValues indices;
  std::map<std::string, c::Expr> bindings;

  /// Where set, supplies the loads for which it returns something.
  std::function<std::optional<c::Expr>(const Access&)> held;

  /// Where set, supplies the offsets for which it returns something.
  std::function<std::optional<c::Expr>(const Access&)> placed;

  bool may_skip_barrier =
      false;  ///< Its fused sums are among others, and a barrier would cost more.
  /// Where set, signed arithmetic need not wrap, unless it adds to this element. Then the C
  /// compiler finds the same dot products and narrow lanes as in the source.
  std::optional<Access> wraps_only;

  c::Expr index(const Index& index) const;
  c::Expr offset(const Access& access) const;
  /// The pointer that the first `levels` subscripts pick from a table.
  c::Expr row(const Access& access, size_t levels) const;
  c::Expr element(const Access& access) const;
  /// The element that a gather reads, whatever its guard says.
  c::Expr gathered(const Expr& gather) const;
  c::Expr value(const Expr& value) const;
  c::Expr truth(const Expr& value) const;
  /// The same for a place in which a product cannot fuse by accident.
  c::Expr unrounded(const Expr& value) const;
  c::Stmt assignment(const Statement& statement) const;
  /// Both values are variables.
  c::Stmt store_if_changed(const Access& target, const c::Expr& value, const c::Expr& before) const;
  c::Stmt loop(const std::string& variable, const Range& range, c::Body body,
               int64_t step = 1) const;

  /// `TW_LIST(...)`, which passes a count and an array.
  c::Expr index_list(const std::vector<Index>& indices) const;

  /// The sum of the volumes, as a double.
  c::Expr work(const std::vector<Volume>& volumes) const;
};

/// True for a call or a cast that the runtime computes, and only in vectors.
bool has_helper(const Kernel& kernel, const Expr& node);

/// The call of libm that `node` stands for.
c::Expr library_call(const Scalars& scalars, const Expr& node,
                     const std::vector<c::Expr>& arguments);

/// True where it loads part of a vector, which branches on the number of lanes.
bool has_branch(const c::Expr& value);

/// True for a factor into whose arms a compiler may move a product, away from its sum.
bool has_arms(const c::Expr& value);
/// How the name of a shared part with arms starts.
inline constexpr std::string_view kChosenPart = "tw_part_chosen";

/// A sum whose operand `side` is a product that fuses with it. `type` is as in `f32x8`.
c::Expr fused_sum(const Expr& sum, size_t side, const std::string& type, bool may_skip_barrier,
                  const std::function<c::Expr(const Expr&)>& factor,
                  const std::function<c::Expr(const Expr&)>& addend);

/// True for a node that the C compiler could fuse with a sum by itself.
bool needs_rounding(const Kernel& kernel, const Expr& node);

/// What the runtime calls such a node, or any other call.
std::string helper_name(const Kernel& kernel, const Expr& node);

}  // namespace tilewright::codegen
