#pragma once

#include "frontend/mlir/graph/graph.h"

namespace tilewright::graph {

/// The elements of a plain equation's target, or nothing where they cannot be computed ahead.
std::optional<std::string> computed_ahead(const Graph& graph, const Definition& definition,
                                          Type type);

/// Makes a constant of these elements.
void set_bytes(Tensor& tensor, std::string bytes);

/// The literal that a load of a constant gives at constant subscripts, or null.
Value known_element(const Graph& graph, const Value& load);

}  // namespace tilewright::graph
