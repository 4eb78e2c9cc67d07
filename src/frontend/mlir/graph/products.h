#pragma once

#include "frontend/mlir/graph/graph.h"

namespace tilewright::graph {

/// The loads that move with a definition's reductions.
Values factors_of(const Definition& definition);

/// True for a reduction over several operands, of which one is used again for other results.
bool is_product(const Definition& definition);

/// The iterators of a product along which only constants vary, such as a layer's output channels.
Names weight_columns(const Graph& graph, const Definition& definition);

}  // namespace tilewright::graph
