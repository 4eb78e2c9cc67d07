#pragma once

#include "codegen/tree/c_tree.h"

namespace tilewright::c {

/// Folds the arithmetic of indices, and the tests that then become constant.
Expr simplified(const Expr& expression);

/// The same in each statement. An index that only copies another gives way to it, and branches and
/// braces that do nothing go.
Body simplified(Body body);

}  // namespace tilewright::c
