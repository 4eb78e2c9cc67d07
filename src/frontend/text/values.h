#pragma once

#include <functional>

#include "frontend/text/scope.h"

namespace tilewright::text {

/// An iterator of an equation. It runs from zero.
struct Loop {
  std::string spelling;
  std::string name;
  Index extent;
};

/// The condition that each loop is within its extent.
isl::set domain_of(const std::vector<Loop>& loops);

/// Turns the terms of an equation into typed values. Methods throw a located Error.
class Values {
 public:
  /// Gives the value of a reduction that stands inside a larger expression.
  using Reduce = std::function<Expr(const Term& reduction, Type type)>;

  Values(Scope& scope, std::vector<Loop> loops, Reduce reduce)
      : scope_(scope), loops_(std::move(loops)), reduce_(std::move(reduce)) {}

  /// `term`, which must have this type. Literals take it.
  Expr of_type(Type type, const Term& term);

 private:
  std::optional<Type> natural_type(const Term& term) const;
  Type common_type(const std::vector<Term>& terms) const;
  Expr value(Type type, const Term& term);
  Expr named(const Term& term) const;
  Expr element(const Term& term);
  Expr condition(const Term& term);
  Expr arithmetic(Type type, const Term& term);
  Expr call(Type type, const Term& term);
  void require_inside(const Term& term, const Index& subscript, const Index& extent) const;
  IndexValues indices() const;

  Scope& scope_;
  std::vector<Loop> loops_;
  Reduce reduce_;
};

}  // namespace tilewright::text
