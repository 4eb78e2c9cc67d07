#pragma once

#include <optional>
#include <vector>

#include "frontend/c/call_site/assumptions.h"
#include "frontend/c/call_site/inputs.h"

namespace tilewright::clang_c {

/// Turns the values that steer a region into indices and conditions: bounds, tests and subscripts.
/// Methods throw Error, without a place, for one that depends on data or is not affine.
class Indices {
 public:
  /// A condition on data or indices, with as much of it in tests as can be.
  struct Condition {
    Expr holds;
    Expr fails;
    std::optional<isl::set> where;  ///< Set where it reads no data.
  };

  Indices(Lifting& lifting, Inputs& inputs) : lifting_(lifting), inputs_(inputs) {}

  Index affine(const Expr& value);

  /// It may multiply loops by sizes.
  Index subscript(const Expr& value);

  /// The same, but right only in its low bits where its type wraps.
  Index congruent(const Expr& value);

  bool is_zero(const Index& difference);

  isl::set affine_condition(const Expr& value);
  Condition condition(const Expr& value);

  /// Runs `work`. Where that throws Error, forgets what it has noted, and returns the error.
  std::optional<Error> attempt(const std::function<void()>& work);

  /// `value` where it reads no data and cannot trap, so that it may be evaluated later. Else null.
  Expr lasting(const Expr& value);

  /// Says that the call site could compute `value`, and gives it from there when an index needs it.
  void offer(const Expr& value, std::function<Expr()> as_input);

  /// Starts over with a constant for a size that multiplies a loop in `index`, if one is likely.
  void specialize(const Index& index, const Names& loops, const isl::set& domain);

  /// Notes a violation unless `value` is one that `type` holds.
  void require_fits(const Index& value, Type type);
  void require(const isl::set& condition);

  /// True where overflow in `type` is defined, so that a valid program can reach it.
  bool wraps(Type type) const;

  /// The violations of everything that was lifted since the last call.
  Violations take_violations() { return std::exchange(violations_, {}); }
  void put_back(Violations violations) { violations_ = std::move(violations); }

 private:
  /// Equal to C's value if `is_exact`, and otherwise congruent to it in the type's width.
  struct Integer {
    Index value;
    bool is_exact = true;
  };

  Index exact(const Expr& value);
  Index low_bits(const Expr& value, int bits);
  Index linear(const Index& index);
  Integer integer(const Expr& value);
  Integer from_call_site(const Expr& value, const std::string& complaint);
  Integer conversion(const Expr& cast);
  Integer arithmetic(const Expr& operation);
  Integer division(const Expr& operation);
  std::optional<Index> wrapped(const Index& dividend, const Index& period);
  Integer selection(const Expr& select);
  Index choice(const Expr& condition, const Expr& if_true, const Expr& if_false);
  /// `first` in the part `holds` of the current domain, and `second` in the rest. Both are affine.
  Index choice(const isl::set& holds, const Index& first, const Index& second) const;
  std::optional<Index> choice_by_rows(const isl::set& holds, const Index& first,
                                      const Index& second);
  isl::set comparison(const Expr& operation);
  bool is_inevitable(const isl::set& violation) const;
  Expr input_for(const Expr& value) const;

  Lifting& lifting_;
  Inputs& inputs_;
  Violations violations_;
  std::map<std::string, std::function<Expr()>> offers_;
};

}  // namespace tilewright::clang_c
