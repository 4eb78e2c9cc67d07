#pragma once

#include "codegen/tree/unit.h"
#include "codegen/vector/vectors.h"
#include "ir/lanes/vector_body.h"

namespace tilewright::codegen {

/// The vectors that a whole body keeps from one step to the next: the parts of its sums, the totals
/// of its scans, and the best candidates of its searches.
class LaneState {
 public:
  /// `vectors` translates the body's values.
  LaneState(Unit& unit, const VectorBody& body, const Vectors& vectors);

  /// Before the first step. Empty where the body keeps nothing.
  c::Body start() const;
  /// Declares `result`, which is the scan's value in each lane.
  c::Body scan(const VectorBody::Scan& scan, const c::Expr& result, const Expr& term) const;
  /// After the values of a step.
  c::Body update() const;
  /// Several steps, whose integer sums wait for those of earlier steps only at the end.
  c::Body apart(c::Body steps) const;
  /// After the last step. `plain` is one iteration in scalar code.
  c::Body finish(const c::Body& plain) const;

 private:
  c::Expr cell(const std::string& tensor, const char* role, size_t number) const;
  c::Stmt declare(const c::Expr& cell, const std::string& type, const c::Expr& value) const;
  c::Expr parts_of(const VectorBody::Sum& sum) const;
  c::Expr total_of(const VectorBody::Scan& scan) const;
  c::Expr best_of(const VectorBody::Search& search) const;
  c::Expr places_of(const VectorBody::Search& search) const;
  c::Expr first() const { return unit_.variable(vectors_.loop + "_first"); }
  Vectors vectors_of(const VectorBody::Sum& sum) const;

  c::Stmt add_terms(const VectorBody::Sum& sum) const;
  c::Body merge(const VectorBody::Sum& sum) const;
  c::Body compare(const VectorBody::Search& search) const;
  c::Body find_winner(const VectorBody::Search& search, const c::Expr& winner) const;

  Unit& unit_;
  const VectorBody& body_;
  const Vectors& vectors_;
};

}  // namespace tilewright::codegen
