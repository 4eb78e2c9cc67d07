#pragma once

#include "frontend/text/scope.h"

// Names for scalars and for tables. These throw a located Error.
namespace tilewright::text {

/// True for an index expression over sizes.
bool is_size(const Scope& scope, const Term& term, bool may_divide = true);

/// The value of `term`, under a name. One that reads a tensor is computed here, once.
Named named_value(Scope& scope, const std::string& name, const Term& term,
                  std::optional<Type> type);

/// `let name = term`, for a size or a scalar.
void add_scalar(Scope& scope, const Term& name, const Term& term, std::optional<Type> type);

/// Defines a declared tensor by lists of its elements.
void add_table(Scope& scope, const Term& name, const Term& list);

}  // namespace tilewright::text
