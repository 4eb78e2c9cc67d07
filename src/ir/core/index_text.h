#pragma once

#include "tilewright/index.h"

// How indices are spelled.
namespace tilewright {

/// The terms of `index` with the positive ones first, which is how a sum reads best.
std::vector<Index::Term> terms_for_reading(const Index& index);

/// The text of a factor, which also serves as its identity.
std::string operation_text(Index::Kind kind, const Index& left, const Index& right);

}  // namespace tilewright
