#pragma once

#include "frontend/mlir/graph/graph.h"

namespace tilewright::graph {

/// The scalar functions that a file's kernels call.
struct Functions {
  std::map<std::string, Names> lines;  ///< By their names.
  Names kernels;

  std::string free_name(const std::string& wanted) const {
    return contains(kernels, wanted) ? free_name(wanted + "_") : wanted;
  }
};

/// Writes values in the tensor language.
class Speller {
 public:
  /// `storage` has the name under which each tensor is read.
  Speller(const Graph& graph, const std::map<std::string, std::string>& storage,
          Functions& functions)
      : graph_(graph), storage_(storage), functions_(functions) {}

  /// For a place that gives a literal its type. `running` spells the running value.
  std::string text(const Value& value, const std::string& running = "");
  std::string subscripts(const Values& subscripts);

  /// Starts a statement with these iterators.
  void enter(const Iterators& iterators) { iterators_ = mapped(iterators, &Iterator::name); }
  /// The sizes that must be declared before the statement.
  Names take_declarations() { return std::exchange(declarations_, {}); }

 private:
  std::string operand(const Value& value, int least_level, bool has_type);
  std::string spelled(const Node& node);
  std::string index(const Index& index);
  std::string factor_text(const Index::Factor& factor);
  std::string helper(const std::string& name, Type type);
  std::string outlined(const Value& value);

  const Graph& graph_;
  const std::map<std::string, std::string>& storage_;
  Functions& functions_;
  std::string running_;
  Names iterators_;
  Names declarations_;
  int sizes_ = 0;
  std::map<const Node*, std::string> named_;  // Within a function.
};

std::string spell_literal(Type type, Number number);

}  // namespace tilewright::graph
