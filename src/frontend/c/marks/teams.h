#pragma once

#include "frontend/c/syntax/liveness.h"

namespace tilewright::clang_c {

/// An OpenMP pragma and its statement.
struct Construct {
  Directives::Line line;  ///< With its macros expanded.
  const clang::Stmt* statement = nullptr;
  bool starts_threads = false;
  bool shares_work = false;  ///< Only one of the threads runs each part.
  bool is_kept = false;      ///< It stays around the call, with its clauses.
};

/// A kernel means what its region does without the pragmas. Throws a located Error where OpenMP
/// would give another result.
void require_like_one_thread(const Syntax& syntax, const Liveness& liveness,
                             const std::vector<Construct>& constructs);

}  // namespace tilewright::clang_c
