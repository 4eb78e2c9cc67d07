#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "tilewright/diagnostic.h"

namespace tilewright::text {

struct Token {
  enum class Kind : std::uint8_t { Name, Number, Real, String, Symbol, End };

  Kind kind = Kind::End;
  std::string text;
  Location location;

  bool is(std::string_view symbol) const { return kind == Kind::Symbol && text == symbol; }
};

/// Splits text into tokens, dropping white space and `#` comments.
class Lexer {
 public:
  /// A text that was made from another has an origin for each line, which its tokens get.
  Lexer(std::string file, std::string_view text, std::span<const Location> origins = {});

  /// Throws Error at a byte that starts no token.
  Token next();

 private:
  void skip_blanks();
  size_t token_end(Token& token) const;

  std::string file_;
  std::string_view text_;
  std::span<const Location> origins_;
  size_t offset_ = 0;
  size_t line_start_ = 0;
  int line_ = 1;
};

}  // namespace tilewright::text
