#pragma once

#include <string>
#include <vector>

#include "ir/kernel/kernel.h"

namespace tilewright::transform {

/// The nest's dependences, without those of reductions that may be reordered.
std::vector<poly::Dependence> binding_dependences(const Kernel& kernel, const Nest& nest);

/// Throws Error, which starts with `change`, unless the nest gives the same result when each
/// statement's iterations run at these places, in lexicographic order.
void require_places(const Kernel& kernel, const Nest& nest,
                    const std::vector<std::vector<Index>>& places, const std::string& change);

/// One level of a new loop order.
struct Ordering {
  std::string iterator;
  bool is_unit = false;  ///< It runs single iterations, and not tiles of them.
};

/// Throws Error, which starts with `change`, unless `op` gives the same result when these levels
/// come outermost. That holds for every ordered partition, or for none.
void require_order(const Kernel& kernel, const OpPtr& op, const std::vector<Ordering>& levels,
                   const std::string& change);

/// Describes a dependence between iterations that differ in one of `iterators`, or gives nothing.
std::string crossing_dependence(const OpPtr& op, const Names& iterators);

/// Likewise, a dependence that runs backwards along one of them.
std::string backward_dependence(const OpPtr& op, const Names& iterators);

/// Throws Error, which starts with `change`, unless the statement's reduction may be reordered.
void require_reorderable(const Kernel& kernel, const Nest& nest, const std::string& change);

}  // namespace tilewright::transform
