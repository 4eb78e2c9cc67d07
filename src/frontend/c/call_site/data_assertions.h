#pragma once

#include "frontend/c/state/lifting.h"

namespace tilewright::clang_c {

/// True where the entry can test the value of such a statement in far less time than its loops
/// take.
bool is_quick_to_test(const Statement& assertion);

/// Turns the statements that stand for assertions on inputs into tests at the kernel's entry, and
/// gives the others. Throws a located Error where such a test would cost as much as the loops.
std::vector<Statement> without_assertions(Lifting& lifting,
                                          const std::vector<Statement>& statements);

}  // namespace tilewright::clang_c
