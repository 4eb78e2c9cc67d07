#pragma once

#include "frontend/text/loop.h"
#include "frontend/text/scope.h"
#include "ir/ops/assertion.h"
#include "ir/ops/indexed.h"

namespace tilewright::text {

/// An element as an equation names it.
struct Place {
  Access access;  ///< It has a variable for each pick.
  std::vector<Indexed::Pick> picks;
  Expr guard;  ///< Where set, it may leave its tensor in iterations that do not select it.
};

/// Turns the terms of an equation into typed values, and adds the ops that those need first.
/// Methods throw a located Error.
class Values {
 public:
  /// `owner` gives its name to temporaries.
  Values(Scope& scope, Loops loops, std::string owner, const Use& use = {})
      : scope_(scope),
        loops_(std::move(loops)),
        owner_(std::move(owner)),
        known_(use.margins),
        selected_by_(use.conditions),
        is_written_once_(use.is_written_once) {}

  /// `term`, which must have this type. Literals take it, and a `bool` is a byte.
  Expr of_type(Type type, const Term& term);

  Expr condition(const Term& term);

  /// Nothing for a term of literals alone.
  std::optional<Type> natural_type(const Term& term) const;
  Type common_type(const std::vector<Term>& terms) const;
  bool is_real(const Term& term) const;

  void bind(const std::string& name, const Named& value) { locals_[name] = value; }
  /// Lets elements that are spelled like `target` mean the one that is being written.
  void bind_target(const Term& target, const Expr& load) { target_ = {print(target), load}; }

  /// True for an element with a subscript that data decides.
  bool has_data_subscript(const Term& term) const;

  /// Also adds the test of the subscripts that data decides.
  Place place(const Term& term, const Operand& operand);

  /// The value of a function of the file for these arguments.
  Expr result_of(const FunctionSyntax& function, const std::vector<Expr>& arguments) const;

  /// `value`, or if that is large, an element of a temporary that holds it.
  Expr for_several_uses(const Term& name, const Expr& value, size_t largest = 100) const;

 private:
  const Named* find(const std::string& name) const;
  const FunctionSyntax* function_called(const std::string& name) const;
  bool is_from_data(const Term& term) const;

  bool is_of_indices(const Term& term) const;
  std::vector<Index> margins_of(const Term& condition, bool holds) const;

  void select_by(const Expr& test);
  bool reads_own_writes(const Expr& value) const;

  Expr value(Type type, const Term& term);
  Expr named(Type type, const Term& term);

  /// The operand of an operation that is spelled with several copies of it.
  Expr repeated(Type type, const Term& term);
  Expr arithmetic(Type type, const Term& term);
  Expr conversion(Type target, const Term& operand);
  Expr selection(Type type, const Term& term);
  Expr call(Type type, const Term& term);
  void require_own_op(const Term& term, const char* what) const;

  Expr element(const Term& term);
  Expr gathered(const Term& term);
  Place unchecked_place(const Term& term, const Operand& operand);
  Index subscript(const Term& term);
  void add_assertion(const Term& term, const Place& place);

  Scope& scope_;
  Loops loops_;
  std::string owner_;
  std::vector<Index> known_;
  std::vector<Expr> selected_by_;  // The conditions around the term that is being read.
  bool is_written_once_ = false;
  const Values* outer_ = nullptr;  // In a subscript from data, those of the equation around it.
  std::map<std::string, Named> locals_;
  bool is_in_function_ = false;  // Then there are only the locals.
  std::pair<std::string, Expr> target_;
};

/// Adds the op that ends the call where `fails` holds in some iteration.
void add_test(Kernel& kernel, const Loops& loops, const Expr& fails, const std::string& message,
              Assertion::Subject subject);

/// The op that runs `assignment` in the iterations of `loops` that pick an element.
OpPtr indexed_op(const std::string& name, const Loops& loops, std::vector<Indexed::Pick> picks,
                 const Assignment& assignment, bool defines_all);

}  // namespace tilewright::text
