#pragma once

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Keeps what belongs to the calling thread: its floating-point modes, `errno` and signal mask.
class Caller {
 public:
  explicit Caller(Unit& unit);

  /// These stand around all of a kernel's work.
  c::Body enter() const;
  c::Body leave() const;

  /// A parallel region of `team` threads, each of which runs `share` as the caller would.
  c::Body on_team(const c::Expr& team, const c::Body& share) const;

  const c::Expr& address() const { return address_; }

 private:
  c::Body report_errors() const;

  Unit& unit_;
  bool is_needed_;
  c::Expr address_;
};

/// True for a kernel that does any floating-point arithmetic.
bool computes_floats(const Kernel& kernel);

}  // namespace tilewright::codegen
