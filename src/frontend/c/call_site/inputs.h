#pragma once

#include "frontend/c/state/variables.h"

namespace tilewright::clang_c {

/// The values that the call site computes, and passes to the kernel.
class Inputs {
 public:
  struct Input {
    std::string name;
    Type type;
    std::string text;          ///< In C.
    std::optional<Path> path;  ///< Where it is an object's value.
  };

  Inputs(Lifting& lifting, const Variables& variables) : lifting_(lifting), variables_(variables) {}

  /// The value that an object has as the region starts. It is a literal where the lessons say so.
  Expr value_of(const Path& path);
  Expr computed(Type type, const std::string& hint, const std::string& text);
  /// The same for text that means `value`. Its operands stay inputs, so that the harness sets them.
  Expr computed(const Expr& value, const std::string& hint, const std::string& text);

  /// Makes a size of what these two gave.
  Index size(const Expr& scalar);

  /// Lets the call site follow a pointer, or divide, only for sizes with which the source does
  /// that too. False where data decides whether the source does.
  bool may_evaluate(const std::string& text, const Reach& reach);

  /// The model is wrong where a violation arises, and the kernel tests for that too late. So this
  /// has the call site rule out those that come before each such evaluation.
  void guard_hoists(const std::vector<isl::set>& violations);

  /// The index in C, or nothing where it needs a loop or a helper.
  std::optional<std::string> spelled(const Index& index) const;

  /// Starts over with a constant for the size, where one is likely. `is_stride` tries 2 besides 1.
  void specialize(const std::string& size, bool may_guess, bool is_stride);

  /// Throws Error where the call site could not name the path.
  void assert_type_of(const Path& path);

  const std::vector<Input>& all() const { return inputs_; }

  /// The values that each size can have by its type.
  std::map<std::string, Range> limits() const;

  /// Declares the inputs that the statements use as values.
  void finish(const std::vector<Statement>& statements);

 private:
  Expr add(Input input, const std::string& hint);
  /// `margin >= 0` in C, as tests that must pass in turn.
  std::optional<Names> tests_for(const Index& margin) const;
  Names tests_before(const Hoist& hoist, const std::vector<isl::set>& violations,
                     isl::set& known) const;

  Lifting& lifting_;
  const Variables& variables_;
  std::vector<Input> inputs_;
  Names operands_;
};

/// The values of an integer type that the model can hold.
Range values_of(Type type);

}  // namespace tilewright::clang_c
