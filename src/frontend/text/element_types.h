#pragma once

#include <optional>

#include "frontend/text/syntax.h"
#include "ir/core/expr.h"

namespace tilewright::text {

/// The type of conditions. A tensor or a scalar holds one in a byte.
inline constexpr Type kBool{Type::Kind::Unsigned, 1};
inline constexpr Type kByte{Type::Kind::Unsigned, 8};

inline Type stored_type(Type type) {
  return type == kBool ? kByte : type;
}

/// The type that `name` spells, if it is one of a tensor's element types.
std::optional<Type> element_type(const std::string& name);
/// The same for a Name or an Element. Throws Error for any other.
Type read_type(const Term& term);

}  // namespace tilewright::text
