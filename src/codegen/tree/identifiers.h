#pragma once

#include <set>
#include <string>
#include <string_view>

#include "support/names.h"

namespace tilewright::codegen {

/// Keeps generated C clear of the names in the user's file.
class Hygiene {
 public:
  /// `identifiers` is every name that the user's file and its headers spell, `macros` included.
  /// A `tag` keeps the helpers of several targets apart.
  Hygiene(const std::set<std::string>& identifiers, std::set<std::string> macros,
          const std::string& tag);

  std::string apply(std::string_view text) const;

  /// Whole lines of code, out of the reach of macros that are named like keywords or clauses.
  std::string shielded(const std::string& code) const;

 private:
  std::string rename(const std::string& name) const;

  std::set<std::string> macros_;
  std::string infix_;  ///< Stands after `tw` or `TW`.
  std::string suffix_ = "_";
};

}  // namespace tilewright::codegen
