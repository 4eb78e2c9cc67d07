#pragma once

#include "ir/lanes/value_graph.h"

// Integer arithmetic that vector units do in one instruction, on narrower lanes than C spells it.
namespace tilewright {

/// The same number as `shape` gives on these operands, where there is a cheaper way to it.
std::optional<ValueGraph::Id> as_idiom(ValueGraph& graph, const Expr& shape,
                                       const std::vector<ValueGraph::Id>& operands);

/// `value`, held to some bounds.
struct Clamp {
  ValueGraph::Id value;
  std::optional<int64_t> least;
  std::optional<int64_t> most;

  /// True where it gives the nearest value of `type`.
  bool saturates(const ValueGraph& graph, Type type) const;
};

Clamp as_clamp(const ValueGraph& graph, ValueGraph::Id id);

}  // namespace tilewright
