#pragma once

#include <optional>
#include <vector>

#include "frontend/c/assumptions.h"
#include "frontend/c/variables.h"

namespace tilewright::clang_c {

/// Lifts the integer expressions that steer a region: bounds, guards and subscripts.
/// Methods throw Error for one that depends on data or is not affine.
class Indices {
 public:
  Indices(const Syntax& syntax, Variables& variables, Pins& pins, Kernel& kernel)
      : syntax_(syntax), variables_(variables), pins_(pins), kernel_(kernel) {}

  Index affine(const clang::Expr* value);
  isl::set condition(const clang::Expr* value);

  /// Gives nothing, and leaves the kernel as it was, where condition() would throw.
  std::optional<isl::set> try_condition(const clang::Expr* value);

  /// The element or scalar that `target` names. A subscript may multiply iterators by sizes.
  Access place(const clang::Expr* target);

  /// Checks that `value` is an address that place() could use.
  void require_address(const clang::Expr* value) { pointer(value); }

  /// Notes a hazard unless `value` is one that `type` holds.
  void require_fits(const Index& value, Type type);

  /// True where overflow in `type` is defined, so that a valid program can reach it.
  bool wraps(Type type) const;

  /// The hazards of everything that was lifted since the last call.
  Hazards take_hazards() { return std::exchange(hazards_, {}); }

 private:
  /// Equal to C's value if `is_exact`, and otherwise congruent to it in the type's width.
  struct Integer {
    Index value;
    bool is_exact = true;
  };

  struct Place {
    const clang::VarDecl* root = nullptr;
    std::vector<Index> subscripts;
  };

  Index exact(const clang::Expr* value);
  Index displacement(const clang::Expr* value);
  Integer integer(const clang::Expr* value);
  Integer variable(const clang::Expr* value);
  Integer conversion(const clang::CastExpr* cast);
  Integer arithmetic(const clang::BinaryOperator* operation);
  Index division(const clang::BinaryOperator* operation);
  Index extremum(const clang::ConditionalOperator* choice);
  isl::set comparison(const clang::BinaryOperator* operation);
  Place lvalue(const clang::Expr* value);
  Place pointer(const clang::Expr* value);

  const Syntax& syntax_;
  Variables& variables_;
  Pins& pins_;
  Kernel& kernel_;
  Hazards hazards_;
  Descent::Counters counters_;
};

}  // namespace tilewright::clang_c
