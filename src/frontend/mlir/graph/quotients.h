#pragma once

#include "frontend/mlir/graph/graph.h"

// The quotients and remainders that reshapes leave in subscripts.
namespace tilewright::graph {

/// Removes those that the iterators' ranges decide: `(8 * i + j) / 8` is `i` where `j < 8`.
Index simplified(const Index& index, const Iterators& iterators);

/// Each quotient and remainder in the index, at any depth.
std::vector<const Index::Factor*> quotients_in(const Index& index);
bool has_quotients(const Value& value);

/// Puts `divisor * outer + inner` in place of an iterator, and the two in its place in the list.
/// Assumes that the divisor divides its extent.
void split_iterator(Definition& definition, const std::string& name, int64_t divisor);

}  // namespace tilewright::graph
