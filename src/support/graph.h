#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace tilewright {

using Edges = std::vector<std::pair<size_t, size_t>>;

/// The strongly connected components of a graph on 0 to `count` - 1, ordered so that no edge leads
/// back, and otherwise by their first nodes.
std::vector<std::vector<size_t>> ordered_components(size_t count, const Edges& edges);

}  // namespace tilewright
