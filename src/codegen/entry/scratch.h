#pragma once

#include <map>
#include <optional>
#include <string>

#include "codegen/tree/unit.h"

namespace tilewright::codegen {

/// Lays out all buffers in one allocation: the shared ones, then one arena for each thread.
/// Buffers that are never in use together share their space.
class Scratch {
 public:
  /// `threads` names the variable that bounds every parallel loop's team.
  Scratch(Unit& unit, const std::string& threads);

  /// A function's caller may ask for the size, or bring the memory, through these parameters.
  /// They are null where it does neither.
  struct Workspace {
    std::string memory;
    std::string bytes;
  };

  std::optional<Workspace> workspace() const { return workspace_; }

  /// Computes the size. Returns from the function where that is all that its caller asked for.
  c::Body measure() const;

  /// Allocates, or returns from the function.
  c::Body allocate() const;
  c::Body release() const;

  /// Declares a thread's arena.
  c::Stmt claim_arena(const c::Expr& thread) const;

  /// `buffer` must be one in the unit's kernel.
  c::Expr address(const Buffer& buffer) const { return addresses_.at(&buffer); }

  /// The workspace of the kernel's parts.
  c::Expr for_parts() const { return for_parts_; }
  c::Expr bytes_for_parts() const { return unit_.variable("parts_bytes"); }

 private:
  struct Arena {
    std::string base;
    std::vector<c::Expr> ends;
  };

  void lay_out(const Block& block, Arena& arena, c::Expr offset);
  /// Gives the buffers one place at `offset`, and returns where that ends.
  c::Expr reserve(const std::vector<const Buffer*>& buffers, const Arena& arena,
                  const c::Expr& offset);
  c::Expr size_of(const Arena& arena) const;
  bool is_empty() const { return layout_.empty(); }

  Unit& unit_;
  std::string threads_;
  Arena shared_;
  Arena own_;
  c::Body layout_;
  c::Expr for_parts_;
  std::map<const Buffer*, c::Expr> addresses_;
  std::optional<Workspace> workspace_;
};

}  // namespace tilewright::codegen
