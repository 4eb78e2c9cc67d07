#pragma once

#include "frontend/text/loop.h"
#include "frontend/text/scope.h"

// Writing to a tensor: who may, and what its ops are called. These throw a located Error.
namespace tilewright::text {

/// Checks that `target` may be written: all of it anew, or else only `changed`.
void require_writable(const Term& target, const Scope::TensorSymbol& symbol, bool is_changed);

/// The name for a new op that writes `tensor`. Several are numbered, as `h.1` and `h.2`.
std::string name_writer(Scope& scope, const std::string& tensor, bool is_partial);

void mark_written(Scope::TensorSymbol& symbol);

/// Gives a tensor without values zeros, so that a part of it can be written.
void start_at_zero(Scope& scope, Scope::TensorSymbol& symbol, const Location& at);

/// Loops over all of a tensor.
Loops loops_over(Scope& scope, const std::vector<Index>& shape);

/// Adds the nest that copies between two operands of one shape and type.
void copy_tensor(Scope& scope, const Operand& source, const Operand& target, const Location& at);

/// A copy of `source` in a new temporary.
Operand copied(Scope& scope, const Operand& source, const Location& at);

/// `name`, or `name[first subscripts]`.
Operand operand_of(Scope& scope, const Term& term, const Operand& whole);

/// Tests that `target` has this type and shape.
void require_type(Scope& scope, const Term& name, const Operand& target, Type type,
                  const std::vector<Index>& shape);

}  // namespace tilewright::text
