#pragma once

#include "frontend/c/lift/calls.h"
#include "frontend/c/lift/fills.h"
#include "frontend/c/lift/live_outs.h"
#include "frontend/c/lift/loops.h"
#include "frontend/c/lift/rotations.h"

namespace tilewright::clang_c {

/// Follows a region's flow of control. Methods throw a located Error that says what is in the way.
class Statements final : Effects {
 public:
  Statements(Lifting& lifting, Variables& variables, Inputs& inputs, Tensors& tensors,
             Indices& indices, Stores& stores);

  void lift_region();

  Values& values() { return values_; }

 private:
  /// The statements that are still to run, the next one last.
  using Pending = std::vector<const clang::Stmt*>;

  /// A function whose statements stand for its call.
  struct Callee {
    size_t depth = 0;  ///< The loops around the call.
    std::optional<Access> result;
  };

  /// The innermost loop around here that data may end.
  struct EarlyExit {
    Access goes_on;                          ///< Its flag, unless a steady test ends it.
    std::map<Declaration, Access> counters;  ///< Where they go for the code after it.
  };

  void store(const Access& target, Expr value, clang::SourceLocation at) override;
  void count(const Address& place, clang::QualType type, const Expr& amount,
             clang::SourceLocation at) override;
  void changed(Declaration variable, clang::SourceLocation at) override;
  Known call(const clang::CallExpr* call) override;

  void run(Pending pending);
  void simple(const clang::Stmt* statement);
  void leave(const clang::ReturnStmt* exit);
  void loop(const LoopSyntax& source);
  void iterate(const LoopSyntax& source, const Loop& loop, const Index& count,
               const Knowledge& rotating = {});
  void iterate_in_turns(const LoopSyntax& source, const Loop& loop, const Rotation& rotation);
  void iterate_over_blocks(const LoopSyntax& source, const Loop& loop);
  void iterate_until_exit(const LoopSyntax& source, const Loop& loop);
  Expr steady_test(const LoopSyntax& source, const Loop& loop);
  void keep_counters(clang::SourceLocation at);
  void clear_temporaries(const LoopSyntax& source, Stores::Gap gap, size_t first_buffer);
  void set_flag(const Access& flag, const Expr& holds, clang::SourceLocation at);
  void leave_loop(const LoopSyntax& source, const Loop& loop);
  void branch(const clang::IfStmt* choice, const Pending& rest);
  bool merge_arms(const clang::IfStmt* choice, const Indices::Condition& condition);
  Indices::Condition remembered(const Indices::Condition& condition, clang::SourceLocation at);

  Lifting& lifting_;
  const Syntax& syntax_;
  Variables& variables_;
  Tensors& tensors_;
  Indices& indices_;
  Stores& stores_;
  Values values_;
  Calls calls_;
  Loops loops_;
  Fills fills_;
  LiveOuts live_outs_;
  Descent::Counters counters_;
  std::optional<Callee> callee_;
  std::optional<EarlyExit> exit_;
  std::set<Declaration> counted_;  // Their last values follow from the trips of a loop around here.
  std::optional<size_t> open_tiles_;  // The request that has more sizes than loops so far.
};

}  // namespace tilewright::clang_c
