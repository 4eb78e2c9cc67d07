#pragma once

#include "ir/ops/named.h"

namespace tilewright {

/// Ends the kernel with a status if data meets a condition in any iteration of some loops.
class Assertion final : public WholeOp {
 public:
  /// What it tests: a subscript from data, or what the program asserts.
  enum class Subject : std::uint8_t { Index, Claim };

  /// `message` says what is wrong where `fails` holds.
  Assertion(std::vector<Piece::Loop> loops, Expr fails, std::string message, Subject subject)
      : WholeOp("assertion"),
        loops_(std::move(loops)),
        fails_(std::move(fails)),
        message_(std::move(message)),
        subject_(subject) {}

  const std::vector<Piece::Loop>& loops() const { return loops_; }
  const Expr& fails() const { return fails_; }
  const std::string& message() const { return message_; }

  Subject subject() const { return subject_; }

  std::string text() const override;
  std::vector<Slice> results() const override { return {}; }
  std::vector<Slice> operands() const override;

 private:
  std::vector<Piece::Loop> loops_;
  Expr fails_;
  std::string message_;
  Subject subject_;
};

}  // namespace tilewright
