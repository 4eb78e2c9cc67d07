#pragma once

#include <array>
#include <functional>
#include <string>

#include "codegen/tree/scalars.h"

namespace tilewright::codegen {

/// Translates values to GNU C vectors whose lanes are consecutive iterations of one loop.
struct Vectors {
  const Scalars& scalars;  ///< Describes the first lane.
  std::string loop;
  int lanes = 0;
  Access target;  ///< Counts as varying, since it is held in a vector.
  std::function<c::Expr(const Access&)> load;
  std::optional<c::Expr> live_lanes;  ///< Absent where every vector is whole.
  bool watches_nan = false;           ///< See nan_watch.h.
  bool may_skip_barrier = false;      ///< As in Scalars.
  bool shares_no_product = false;     ///< See repeats_in_vectors().
  Expr reached;  ///< The lanes in which the source evaluates the value, or null for all.

  /// The runtime's name for the vector type, or for one of its helpers.
  std::string type_name(Type element) const;
  std::string helper(const std::string& name, Type element) const;

  c::Expr value(const Expr& value) const;

  c::Expr lane_count() const { return live_lanes.value_or(c::number(lanes)); }
  c::Expr address(const Access& access) const { return c::unary("&", scalars.element(access)); }
  /// These move the live lanes from and to memory.
  c::Expr read(const Access& access) const;
  c::Stmt write(const Access& access, const c::Expr& value) const;
  c::Stmt write_where(const Access& access, const Expr& condition, const Expr& stored) const;
  c::Stmt assignment(const Statement& statement) const;
  /// Stores those of the lanes `live` whose bits differ from what they were `before`.
  c::Stmt write_changes(const Access& access, const c::Expr& value, const c::Expr& before,
                        const std::optional<Range>& live) const;

 private:
  /// A condition, in three parts that must all hold.
  struct Parts {
    Expr alike;                  ///< Tests that are the same in every lane, or null.
    std::optional<Range> lanes;  ///< Where the tests that vary hold.
    Expr rest;
  };

  Parts parts_of(const Expr& condition) const;
  c::Expr mask(const Parts& condition, int bits, bool only_live = false) const;
  c::Expr live_end(const Index& end) const;
  c::Expr by_lanes(Type type, const Expr& value) const;
  c::Expr unevenly(const Expr& value) const;
  c::Expr gather(const Expr& node) const;
  c::Expr guarded_load(const Expr& node) const;
  c::Expr move(const std::array<const char*, 3>& helpers, const Access& access,
               const std::vector<c::Expr>& stored) const;
  bool varies(const Expr& value) const;
  c::Expr mixed(const Expr& value) const;
  c::Expr signed_division(const Expr& node) const;
  c::Expr wrapping(const Expr& value) const;
  c::Expr mask(const Expr& condition, int bits) const;
  c::Expr converted(const c::Expr& vector, Type from, Type to) const;
  c::Expr operation(const Expr& node) const;
  c::Expr select(const Expr& node) const;
  c::Expr call(const Expr& node) const;
  c::Expr each_lane(const Expr& call) const;
  c::Expr reached_lanes(int bits) const;
  c::Expr unrounded(const Expr& value) const;
  Vectors under(const Expr& condition) const;
};

/// See codegen/tree/shared_parts.h.
c::Expr with_shared_parts(const Vectors& vectors, const Expr& value);

}  // namespace tilewright::codegen
