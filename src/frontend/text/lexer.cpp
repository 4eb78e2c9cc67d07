#include "frontend/text/lexer.h"

#include <array>

#include "support/error.h"
#include "support/lists.h"
#include "support/names.h"
#include "support/text.h"

namespace tilewright::text {
namespace {

constexpr std::string_view kSymbols = "(){}[],=+-*/%:;<>!&|^~";
constexpr std::array<std::string_view, 10> kPairs = {
    "<<", ">>", "->", "+=", "<=", ">=", "==", "!=", "&&", "||"};
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr size_t kMaxLineBytes = 4096;

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

size_t number_end(std::string_view text, size_t at) {
  const auto after_digits = [&](size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  at = after_digits(at);
  if (text.substr(at).starts_with('.')) at = after_digits(at + 1);
  if (at == text.size() || (text[at] != 'e' && text[at] != 'E')) return at;
  const bool has_sign =
      text.substr(at + 1).starts_with('-') || text.substr(at + 1).starts_with('+');
  const size_t exponent = at + (has_sign ? 2 : 1);
  return after_digits(exponent) > exponent ? after_digits(exponent) : at;
}

// The first sign such as a times or a minus, which C would not take for a letter.
std::optional<std::string> sign_in(std::string_view name) {
  for (size_t at = 0; at < name.size(); ++at) {
    const std::string_view rest = name.substr(at);
    for (const std::string_view sign : {"¬", "°", "±", "«", "»", "§", "©", "®", "×", "÷"}) {
      if (rest.starts_with(sign)) return std::string(sign);
    }
    const std::string_view wide = rest.substr(0, 3);
    if ((wide >= "‐" && wide <= "‧") || (wide >= "←" && wide <= "⑟")) return std::string(wide);
  }
  return std::nullopt;
}

}  // namespace

Lexer::Lexer(std::string file, std::string_view text, std::span<const Location> origins)
    : file_(std::move(file)), text_(without_byte_order_mark(text)), origins_(origins) {
  if (text_.find('\0') != std::string_view::npos) {
    fail_at({.file = file_}, "the file holds NUL bytes; save it as UTF-8 text");
  }
}

void Lexer::skip_blanks() {
  bool in_comment = false;
  for (; offset_ < text_.size(); ++offset_) {
    const char byte = text_[offset_];
    if (byte == '\n' || byte == '\r') {
      if (!text_.substr(offset_).starts_with("\r\n")) ++line_;
      line_start_ = offset_ + 1;
      in_comment = false;
    } else if (byte == '#') {
      in_comment = true;
    } else if (text_.substr(offset_).starts_with(kNoBreakSpace)) {
      ++offset_;
    } else if (!in_comment && byte != ' ' && byte != '\t') {
      return;
    }
  }
}

size_t Lexer::token_end(Token& token) const {
  const char first = text_[offset_];
  size_t end = offset_ + 1;
  if (is_digit(first)) {
    end = number_end(text_, offset_);
    const bool is_whole = std::ranges::all_of(text_.substr(offset_, end - offset_), is_digit);
    token.kind = is_whole ? Token::Kind::Number : Token::Kind::Real;
  } else if (starts_identifier(first)) {
    token.kind = Token::Kind::Name;
    while (end < text_.size() && (continues_identifier(text_[end]) || text_[end] == '.') &&
           !text_.substr(end).starts_with(kNoBreakSpace))
      ++end;
    if (const auto sign = sign_in(text_.substr(offset_, end - offset_)))
      fail_at(token.location, "'{}' cannot stand in a name; write operators in ASCII", *sign);
  } else if (first == '"') {
    token.kind = Token::Kind::String;
    end = text_.find_first_of("\"\r\n", end);
    if (end == std::string_view::npos || text_[end] != '"') {
      fail_at(token.location, "this string has no closing quote");
    }
    ++end;
  } else if (contains(kPairs, text_.substr(offset_, 2))) {
    token.kind = Token::Kind::Symbol;
    ++end;
  } else if (kSymbols.find(first) != std::string_view::npos) {
    token.kind = Token::Kind::Symbol;
  } else {
    fail_at(token.location, "unexpected character '{}'", first);
  }
  return end;
}

Token Lexer::next() {
  skip_blanks();
  std::string_view line = text_.substr(line_start_, kMaxLineBytes + 1);
  line = line.substr(0, line.find_first_of("\r\n"));
  if (line.size() > kMaxLineBytes) {
    fail_at({file_, line_, 1, ""}, "this line is longer than {} bytes", kMaxLineBytes);
  }
  Token token;
  token.location = {file_, line_, static_cast<int>(offset_ - line_start_) + 1, std::string(line)};
  if (line_ <= std::ssize(origins_)) token.location = origins_[line_ - 1];
  if (offset_ == text_.size()) return token;
  const size_t end = token_end(token);
  const size_t quote = token.kind == Token::Kind::String ? 1 : 0;
  token.text = text_.substr(offset_ + quote, end - offset_ - (2 * quote));
  offset_ = end;
  return token;
}

}  // namespace tilewright::text
