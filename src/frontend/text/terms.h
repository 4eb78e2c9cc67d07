#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/text/lexer.h"
#include "ir/core/schedule.h"

namespace tilewright::text {

/// The words that start a reduction. The first four are in the order of Combiner.
const Names& reduction_names();

/// The binary operators, loosest first.
const std::vector<Names>& operator_levels();

/// True for the operators and functions that mean the same on indices as on values.
bool is_exact_on_indices(const Term& term);
/// True for those that round otherwise on indices.
bool is_quotient(const Term& term);

/// Reads tokens, and the expressions that kernels and schedules share. Throws a located Error.
class TermParser {
 public:
  TermParser(const std::string& file, std::string_view text, std::span<const Location> origins = {})
      : lexer_(file, text, origins), token_(lexer_.next()), following_(lexer_.next()) {}

  const Token& token() const { return token_; }
  const Token& following() const { return following_; }
  bool at_end() const { return token_.kind == Token::Kind::End; }

  [[noreturn]] void expected(std::string_view what) const;
  Token take(Token::Kind kind, std::string_view what);
  Term name(std::string_view what);
  bool accept(std::string_view symbol);
  bool accept_word(std::string_view word);
  void expect(std::string_view symbol);

  /// Starts the count of terms, which is limited for each statement, anew.
  void start_statement() { terms_ = 0; }

  Term expression() { return operation(0); }
  Term primary();

 private:
  Token advance();
  Term operation(size_t level);
  std::vector<Term> parts_until(std::string_view closer);

  Lexer lexer_;
  Token token_;
  Token following_;
  int terms_ = 0;
};

}  // namespace tilewright::text
