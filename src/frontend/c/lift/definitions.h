#pragma once

#include "ir/core/statement.h"

namespace tilewright::clang_c {

/// A scalar that is stored only under tests seems to pass its value from one iteration to the next.
/// Where each read follows a store of its own iteration, this has the first store give zero where
/// its test fails.
void start_afresh(const std::string& scalar, std::vector<Statement>& statements);

}  // namespace tilewright::clang_c
