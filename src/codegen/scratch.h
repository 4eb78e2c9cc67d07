#pragma once

#include <map>
#include <string>

#include "codegen/unit.h"

namespace tilewright::codegen {

/// Lays out all buffers in one allocation: the shared ones, then one arena for each thread.
/// Buffers of loops that run one after another share their space.
class Scratch {
 public:
  /// `threads` names the variable that bounds every parallel loop's team.
  Scratch(Unit& unit, const std::string& threads);

  /// Allocates, or returns 0 from the function.
  c::Body allocate() const;
  c::Body release() const;

  /// Declares the calling thread's arena.
  c::Stmt claim_arena() const;

  c::Body declare_buffers(const Block& block) const;

 private:
  struct Arena {
    std::string base;
    std::vector<c::Expr> ends;
  };

  void lay_out(const Block& block, Arena& arena, c::Expr offset);
  c::Expr size_of(const Arena& arena) const;

  Unit& unit_;
  std::string threads_;
  Arena shared_;
  Arena own_;
  c::Body layout_;
  std::map<std::string, c::Expr> addresses_;
};

}  // namespace tilewright::codegen
