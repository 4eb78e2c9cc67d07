#pragma once

#include <functional>
#include <map>
#include <string>

#include "codegen/c_tree.h"
#include "ir/kernel.h"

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

  c::Expr index(const Index& index) const;
  c::Expr offset(const Access& access) const;
  /// The pointer that the first `levels` subscripts pick from a table.
  c::Expr row(const Access& access, size_t levels) const;
  c::Expr element(const Access& access) const;
  c::Expr value(const Expr& value) const;
  c::Stmt assignment(const Statement& statement) const;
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
c::Expr library_call(const Expr& node, std::vector<c::Expr> arguments);

/// What the runtime calls such a node, or any other call.
std::string helper_name(const Kernel& kernel, const Expr& node);

}  // namespace tilewright::codegen
