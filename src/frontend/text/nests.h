#pragma once

#include "frontend/text/loop.h"
#include "frontend/text/scope.h"

// The nests that equations become. These throw a located Error.
namespace tilewright::text {

/// One result of a nest.
struct Output {
  std::string name;  ///< Of its statement.
  Access target;
  Type type;
  const Term* value = nullptr;
  bool accumulates = false;
};

/// Adds the nest, after the ops that its values need.
void add_nest(Scope& scope, const std::vector<Output>& outputs, const Loops& loops, const Use& use,
              const Location& at);

/// Adds a nest of one assignment.
void add_assignment(Scope& scope, const std::string& name, const Loops& loops,
                    const Assignment& assignment, const Location& at);

/// Computes `value` for all iterations into a temporary, and returns its element.
Expr add_copy(Scope& scope, const std::string& wanted, const Loops& loops, const Expr& value,
              const Location& at);

/// The same for a reduction that stands inside a larger value.
Expr add_reduction(Scope& scope, const Loops& loops, Use use, const std::string& owner,
                   const Term& reduction, Type type);

/// True for a value that uses the running value of a `reduce`.
bool has_running_value(const Expr& value);

}  // namespace tilewright::text
