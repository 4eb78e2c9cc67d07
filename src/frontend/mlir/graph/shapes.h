#pragma once

#include "frontend/mlir/graph/graph.h"

namespace tilewright::graph {

/// Gives a tensor another shape, and each load of it the subscripts that `change` makes of its own.
/// The caller changes the definition.
void reshape(Graph& graph, Readers& readers, const std::string& tensor, Shape shape,
             const std::function<Values(const Values&)>& change);

/// The same, where one dimension becomes blocks of this size. The last block may reach further.
void split_dimension(Graph& graph, Readers& readers, const std::string& tensor, size_t axis,
                     int64_t size);

/// Leaves the target of a definition with these of its dimensions, in this order.
void pick_dimensions(Graph& graph, Readers& readers, Definition& own,
                     const std::vector<size_t>& axes);

/// The tensors whose dimensions may be dropped or reordered: those that plain equations and pads
/// define, and that nothing but such pads takes whole.
std::set<std::string> free_tensors(Graph& graph);

/// A constant that divides the iterator's extent, where a load has both its quotient and its
/// remainder.
std::optional<int64_t> reshape_divisor(const Definition& definition, const Iterator& iterator);

}  // namespace tilewright::graph
