#pragma once

#include "frontend/c/lift/addresses.h"
#include "frontend/c/memory/data.h"
#include "frontend/c/memory/tensors.h"
#include "frontend/c/syntax/folding.h"

namespace tilewright::clang_c {

/// What an expression does besides giving a value.
class Effects {
 public:
  Effects() = default;
  virtual ~Effects() = default;
  Effects(const Effects&) = delete;
  Effects& operator=(const Effects&) = delete;

  virtual void store(const Access& target, Expr value, clang::SourceLocation at) = 0;

  /// Adds `amount` to the element at a place that data picks.
  virtual void count(const Address& place, clang::QualType type, const Expr& amount,
                     clang::SourceLocation at) = 0;

  /// A tracked variable has just been given a new value.
  virtual void changed(Declaration variable, clang::SourceLocation at) = 0;

  /// Lifts a call. Gives the value that it returns, if any.
  virtual Known call(const clang::CallExpr* call) = 0;
};

/// Evaluates C expressions. Methods throw a located Error for one that cannot be modelled.
class Values {
 public:
  Values(Lifting& lifting, Variables& variables, Inputs& inputs, Tensors& tensors, Indices& indices,
         Effects& effects);

  Expr value(const clang::Expr* source);
  Index subscript(const clang::Expr* source);
  /// The same, where data may decide it.
  Index offset(const clang::Expr* source);
  Indices::Condition condition(const clang::Expr* source);
  /// A number that is not zero where C takes `source`, which may be a pointer, as true.
  Expr truth(const clang::Expr* source);

  /// Evaluates an expression for its effects.
  void run(const clang::Expr* source);

  /// An assignment, increment or decrement. Gives the expression's value where it is wanted.
  Known change(const clang::Expr* source, bool is_wanted = true);
  Known call(const clang::CallExpr* call);

  /// A real number has no imaginary part here.
  Known complex(const clang::Expr* source);

  /// A number, a pointer, or the place of a struct.
  Known any(const clang::Expr* source);
  /// What an assignment would store, given the target's old value.
  Expr assigned(const clang::BinaryOperator* assignment, const std::function<Expr()>& old);

  Expr read(const Address& place, clang::QualType type, clang::SourceLocation at);
  void write(const Address& place, clang::QualType type, const Known& value,
             clang::SourceLocation at);
  /// Gives a variable or a parameter its first value.
  void initialize(Declaration variable, const Known& value, clang::SourceLocation at);
  /// The element at a place that is about to be written.
  Access target(const Address& place, clang::QualType type, clang::SourceLocation at);

  /// Evaluates each arm where the condition picks it, and joins what they leave in the variables.
  /// Null where the arms give null.
  Expr choose(const Indices::Condition& condition, const std::function<Expr()>& if_true,
              const std::function<Expr()>& if_false);

  /// The same for numbers that may be complex.
  Known choose_number(const Indices::Condition& condition, const std::function<Known()>& if_true,
                      const std::function<Known()>& if_false);

  /// What is known after a branch, whose arms ended with `if_true` and with the current knowledge.
  void join(const Expr& condition, const Knowledge& if_true);

  /// The value of a variable at the current place, or nothing where it is not known.
  Known current(Declaration variable);

  Addresses& places() { return addresses_; }
  DataSubscripts& data() { return data_; }

  /// What a compiler could work out in the region's function.
  const Folding& folding();

  /// The function whose locals are all held as expressions, if one is being inlined.
  const clang::FunctionDecl* inlined = nullptr;

  /// The statement uses an assignment's value, which is read back from memory only at its end.
  bool reads_back = false;

 private:
  void require(const clang::Expr* test);
  void assert_data(const Expr& holds, clang::SourceLocation at);
  bool is_held(Declaration variable) const;
  Expr converted(clang::QualType type, const Expr& value, clang::SourceLocation at) const;
  void check_halves(const clang::Expr* source);
  Expr operand(const clang::Expr* source, HalfUse use);
  Expr conversion(const clang::CastExpr* cast);
  Expr unary(const clang::UnaryOperator* operation);
  Expr binary(const clang::BinaryOperator* operation);
  Expr on_pointers(const clang::BinaryOperator* operation);
  Expr offered(const clang::Expr* source, const Expr& value);
  bool counts(const clang::Expr* source, const Address& place);
  void store(const Address& place, clang::QualType type, const Expr& value,
             clang::SourceLocation at);
  Known changed_pointer(const clang::Expr* source, Declaration pointer);
  void copy(const Address& to, const Address& from, clang::QualType type, clang::SourceLocation at);

  // complex.cpp
  Known read_complex(const Address& place, clang::QualType type, clang::SourceLocation at);
  void store_complex(const Address& place, clang::QualType type, const Known& number,
                     clang::SourceLocation at);
  Known change_complex(const clang::BinaryOperator* assignment, bool is_wanted);
  Known converted(clang::QualType type, const Known& number, clang::SourceLocation at) const;
  Known complex_operation(const clang::BinaryOperator* operation, const Known& left);
  Known product(const Known& left, const Known& right, clang::SourceLocation at);
  bool assume_finite(const Known& left, const Known& right, clang::SourceLocation at);
  Expr compare_complex(const clang::BinaryOperator* test);
  std::optional<Known> complex_function(const clang::CallExpr* call);

  Lifting& lifting_;
  const Syntax& syntax_;
  Variables& variables_;
  Inputs& inputs_;
  Tensors& tensors_;
  Indices& indices_;
  Effects& effects_;
  DataSubscripts data_;
  Addresses addresses_;
  Descent::Counters counters_;
  std::optional<Folding> folding_;
};

}  // namespace tilewright::clang_c
