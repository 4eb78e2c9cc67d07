#pragma once

#include "frontend/mlir/graph/graph.h"

namespace tilewright::graph {

/// A tensor that a block must leave in some storage.
struct Delivery {
  std::string tensor;
  std::string storage;
};

/// Tells which of a block's tensors can take the place of others.
class Lifetimes {
 public:
  /// `given` are the tensors from outside that the block may overwrite.
  Lifetimes(const Block& block, const Names& given, const std::vector<Delivery>& deliveries);

  /// True where the block may overwrite the tensor, and nothing from `step` on reads it.
  bool is_dead(const std::string& tensor, size_t step) const;

  /// True where the update or the loop at `step` can change this source in place.
  bool can_take_over(const std::string& source, size_t step) const;

  /// The storage that would spare the tensor a copy at the end, or nothing.
  std::string wanted_for(const std::string& tensor) const;

 private:
  const Block& block_;
  std::map<std::string, size_t> ends_;  // The step after the last one that reads each.
  std::map<std::string, std::string> wanted_;
};

}  // namespace tilewright::graph
