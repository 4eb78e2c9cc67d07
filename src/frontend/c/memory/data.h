#pragma once

#include "frontend/c/memory/indices.h"
#include "frontend/c/memory/tensors.h"

namespace tilewright::clang_c {

/// Lifts subscripts that are not affine. Each part of one that data decides becomes an unknown: a
/// variable of its index that no statement may keep.
class DataSubscripts {
 public:
  DataSubscripts(Lifting& lifting, Variables& variables, Tensors& tensors, Indices& indices)
      : lifting_(lifting), variables_(variables), tensors_(tensors), indices_(indices) {}

  /// `is_modular` asks for just the low bits, where the type wraps.
  Index subscript(const Expr& value, bool is_modular = false);

  /// The inverse, in 64 bits.
  Expr value_of(const Index& index) const;

  /// Says that `narrow` has the value of `wide`, though its type could wrap.
  void equate(const Expr& narrow, const Expr& wide) { exact_[narrow] = wide; }

  /// True where it reads memory or counts in an open loop.
  bool is_data(const Expr& value) const;
  bool is_data(const Address& place) const;

  /// Throws a located Error for a place that data picks.
  void require_affine_store(const Address& place, clang::SourceLocation at) const;

  /// A copy becomes many stores, each of which finds its source anew. This throws a located Error
  /// where they would change what picks that source.
  void require_fixed_source(const Address& from, const Address& to, clang::SourceLocation at) const;

  /// True where nothing changes what it reads, so that it may be evaluated later. With flags, that
  /// holds only within the current iteration.
  bool is_steady(const Expr& value, bool allows_flags = true);
  bool is_steady(const Address& place);

  /// Starts over where variables that `value` reads could be followed without memory.
  void follow_variables(const Expr& value);
  void follow_variable(Declaration variable);

  /// Where data picks one of two places.
  struct Choice {
    Expr condition;
    std::array<Address, 2> places;
  };
  std::optional<Choice> choice_in(const Address& place) const;

  Expr gather(const Address& place, clang::QualType type, clang::SourceLocation at);

  /// A place as one of few bins.
  struct Bins {
    std::string loop;
    Range range;
    Expr picked;
    Address place;  ///< In terms of the loop.
  };
  /// Throws a located Error where their number is not known.
  Bins bins_of(const Address& place, clang::SourceLocation at);

 private:
  struct Unknown {
    Expr value;
    std::optional<std::array<Index, 2>> arms;  ///< Where it is a choice between indices.
    std::optional<Error> obstacle;             ///< Why it is no index, where it reads no data.
  };

  Index unknown(const Expr& value, const Error& obstacle);
  Names unknowns_in(const Address& place) const;
  void require_data(const Address& place, clang::SourceLocation at) const;

  Lifting& lifting_;
  Variables& variables_;
  Tensors& tensors_;
  Indices& indices_;
  std::map<std::string, Unknown> unknowns_;
  std::map<Expr, Expr> exact_;
};

/// Throws a located Error for a statement that has kept an unknown.
void require_no_unknowns(const std::vector<Statement>& statements);

}  // namespace tilewright::clang_c
