#pragma once

#include "codegen/tree/c_tree.h"
#include "support/names.h"

namespace tilewright::c {

/// Shortens each statement that does not fit a line: a row that it reads several times gets a
/// pointer or an offset, and each vector that it loads gets a name. `names` has all that are taken.
Body with_named_parts(const Body& body, NameTable& names);

}  // namespace tilewright::c
