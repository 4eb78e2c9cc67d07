#pragma once

#include "ir/core/statement.h"
#include "target/machine.h"

// Which loops a C compiler unrolls whole.
namespace tilewright::plan {

/// A row of constant length runs in vectors from this many elements on.
inline constexpr int64_t kShortestRow = 8;

/// INT32_MAX where the compiler does not know them.
int64_t constant_trips(const Statement& statement, const std::string& loop);

/// For each statement of a nest, the innermost loop that stays a loop. Empty for one without loops.
Names stepping_loops(const std::vector<Statement>& statements, Machine::Compiler compiler);

}  // namespace tilewright::plan
