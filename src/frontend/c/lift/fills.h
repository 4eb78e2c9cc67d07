#pragma once

#include "frontend/c/lift/stores.h"
#include "frontend/c/lift/values.h"

namespace tilewright::clang_c {

/// Lifts what sets whole objects at once: declarations, `memset` and `memcpy`.
class Fills {
 public:
  Fills(Lifting& lifting, Variables& variables, Indices& indices, Values& values, Stores& stores)
      : lifting_(lifting),
        variables_(variables),
        indices_(indices),
        values_(values),
        stores_(stores) {}

  void declare(const clang::Decl* declared);

  /// False for a call of any other function.
  bool lift_memory_function(const clang::CallExpr* call);

 private:
  using Visit = std::function<void(const Index&)>;

  void for_each_index(const Range& range, const Visit& visit);
  void require_one_tensor(const Address& place, clang::QualType element, const Index& bytes);
  void initialize(const Address& place, clang::QualType type, const clang::Expr* value,
                  clang::SourceLocation at);

  Lifting& lifting_;
  Variables& variables_;
  Indices& indices_;
  Values& values_;
  Stores& stores_;
};

}  // namespace tilewright::clang_c
