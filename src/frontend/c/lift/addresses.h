#pragma once

#include "frontend/c/memory/indices.h"

namespace tilewright::clang_c {

class Values;

/// Lifts the expressions that name an object, or that give its address.
class Addresses {
 public:
  Addresses(Lifting& lifting, Variables& variables, Inputs& inputs, Values& values)
      : lifting_(lifting), variables_(variables), inputs_(inputs), values_(values) {}

  Address object(const clang::Expr* value);
  Address address(const clang::Expr* value);

  /// What a pointer variable holds at the current place.
  Address held_by(Declaration pointer, clang::SourceLocation at);

  /// The address `count` objects of `type` further on.
  Address moved(Address place, const Index& count, clang::QualType type, clang::SourceLocation at);
  Address member(Address place, const clang::FieldDecl* field, clang::SourceLocation at);
  /// The real or the imaginary part of a complex number of this type.
  Address part(Address place, clang::QualType type, bool is_imaginary, clang::SourceLocation at);
  static Address first_element(Address array);

  /// The place by a name of its own, where no loop moves it. Evaluating that may not be safe.
  std::optional<Path> as_path(const Address& place, clang::QualType type) const;

  /// The same, where no loop runs through its array either, and with the call site let in.
  std::optional<Path> fixed(const Address& place, clang::QualType type, clang::SourceLocation at);

  /// `first - second`, in objects. Unless they are related, they may point into different arrays.
  Index distance(const clang::Expr* first, const clang::Expr* second, bool are_related);

  /// True where the pointer is not null.
  Expr truth(const clang::Expr* pointer);

 private:
  std::optional<Address> known_place(Declaration variable) const;
  Address followed(const Address& pointer, clang::QualType type, clang::SourceLocation at);
  Address converted(const clang::CastExpr* cast);
  std::optional<Index> row_length(const Address& end, const Address& start);

  Lifting& lifting_;
  Variables& variables_;
  Inputs& inputs_;
  Values& values_;
  Descent::Counters counters_;
};

}  // namespace tilewright::clang_c
