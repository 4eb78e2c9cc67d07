#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poly/context.h"
#include "support/lists.h"

namespace tilewright::poly {

/// One memory reference of a statement.
struct Reference {
  size_t statement = 0;
  std::string tensor;
  std::string text;  ///< As the user would write it.
  bool writes = false;
  Names loops;
  isl::map elements;  ///< Instance to element.
  isl::map time;      ///< Instance to its place in the order of execution.
};

/// Pairs of instances that touch one element, at least one by writing, earlier to later.
struct Dependence {
  Reference source;
  Reference sink;
  isl::map pairs;
};

std::vector<Dependence> find_dependences(const std::vector<Reference>& references);

/// The pairs whose iterator `loop` is equal, or is less in the sink. Both ends must be in `loop`.
Dependence with_equal(Dependence dependence, const std::string& loop);
Dependence with_decreasing(Dependence dependence, const std::string& loop);
bool crosses(const Dependence& dependence, const std::string& loop);

/// Some pairs that differ in `loop`, if there are any.
std::optional<Dependence> first_crossing(const std::vector<Dependence>& dependences,
                                         const std::string& loop);

/// Names both references and one pair of iterations. Assumes that there is a pair.
std::string describe(const Dependence& dependence);

/// Where the values that are read come from.
struct Flow {
  std::vector<Dependence> from_last_write;
  std::vector<size_t> incoming_readers;  ///< Statements that may read what no reference wrote.
};

Flow trace_values(const std::vector<Reference>& all, const std::string& tensor);

/// The elements of `tensor` that may be read before a reference writes them. Assumes a reference.
isl::set incoming_elements(const std::vector<Reference>& all, const std::string& tensor);

/// The instances of `write` that none of `references` overwrites later.
isl::set final_writes(const Reference& write, const std::vector<Reference>& references);

}  // namespace tilewright::poly
