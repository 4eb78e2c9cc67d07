#pragma once

#include <string>
#include <vector>

#include "ir/kernel.h"

namespace tilewright::transform {

/// Where a node stands in a kernel. Valid until the kernel changes.
struct Site {
  std::vector<TiledLoop*> enclosing;  ///< Outermost first.
  Block* block = nullptr;
  size_t index = 0;

  Node& node() const { return block->nodes[index]; }
  TiledLoop& loop() const { return std::get<TiledLoop>(node().content); }
};

Site find_op(Kernel& kernel, const OpPtr& op);
Site find_loop(Kernel& kernel, int id);

void replace_op(Kernel& kernel, const OpPtr& op, const std::vector<OpPtr>& replacements);

/// Throws Error for any other op.
const Nest& as_nest(const OpPtr& op);

/// Throws Error for a nest of several statements.
const Statement& only_statement(const Nest& nest);

/// Throws Error that lists the op's iterators where one is missing or is named twice.
void require_iterators(const Op& op, const Names& iterators);

/// The untiled top-level nests that write `tensor`. Throws Error where there is none.
std::vector<OpPtr> untiled_writers(Kernel& kernel, const std::string& tensor);

/// True when anything may read what `nest` leaves in `tensor`.
bool outlives(const Kernel& kernel, const OpPtr& nest, const std::string& tensor);

void drop_unused_buffers(Kernel& kernel);

}  // namespace tilewright::transform
