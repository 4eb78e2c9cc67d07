#pragma once

#include <deque>
#include <optional>

#include "ir/kernel/kernel.h"

namespace tilewright::check {

/// The variable for a loop of the source, by its depth, and that for a subscript.
std::string loop_variable(size_t depth);
std::string element_variable(size_t dimension);

/// A statement of the source, or one result of an op that has none.
struct Step {
  std::string name;
  std::string tensor;  ///< The one that it writes.
  size_t node = 0;
  size_t position = 0;                 ///< In the order of the text.
  std::optional<Statement> statement;  ///< Its loops are renamed to their loop variables.
  Names loops;                         ///< Their names in the source.
  Slice result;                        ///< Where it has no statement.

  Location location() const { return statement ? statement->location : Location{}; }
};

/// The kernel before any transform.
class Source {
 public:
  /// Each of `twins` gets the steps of its original.
  Source(const Kernel& kernel, const std::map<std::string, std::string>& twins);

  const std::deque<Step>& steps() const { return steps_; }

  /// Null where the source has none.
  const Step* statement(const std::string& name) const;
  const Step* definition(const Op& op, const std::string& tensor) const;

 private:
  std::deque<Step> steps_;
};

/// The pairs of instances in which `first`, whose loop variables are primed, runs before `second`.
/// `wins_ties` says whether it does in the same iteration of the loops that they share.
isl::set runs_before(const Step& first, const Step& second, bool wins_ties);

/// The pairs that are one instance.
isl::set same_instance(const Step& step);

}  // namespace tilewright::check
