#include "frontend/text/terms.h"

#include <utility>

#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr int kMaxTermsInStatement = 1000;

Term make(Term::Kind kind, const Token& token, std::vector<Term> parts = {}) {
  return {kind, token.text, "", std::move(parts), token.location};
}

}  // namespace

const std::vector<Names>& operator_levels() {
  static const std::vector<Names> levels = {
      {"||"},       {"&&"},     {"<", "<=", ">", ">=", "==", "!="},
      {"|"},        {"^"},      {"&"},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"}};
  return levels;
}

const Names& reduction_names() {
  static const Names names = {"sum", "product", "maximum", "minimum", "argmax", "argmin", "reduce"};
  return names;
}

bool is_exact_on_indices(const Term& term) {
  if (term.kind == Term::Kind::Operator) return contains(Names{"+", "-", "*"}, term.text);
  return term.kind == Term::Kind::Call && term.parts.size() == 2 &&
         (term.text == "min" || term.text == "max");
}

bool is_quotient(const Term& term) {
  return term.kind == Term::Kind::Operator
             ? term.text == "/" || term.text == "%"
             : term.kind == Term::Kind::Call && term.text == "ceildiv";
}

void TermParser::expected(std::string_view what) const {
  fail_at(token_.location, "expected {}, found {}", what,
          at_end() ? "the end of the file" : "'" + token_.text + "'");
}

Token TermParser::advance() {
  return std::exchange(token_, std::exchange(following_, lexer_.next()));
}

Token TermParser::take(Token::Kind kind, std::string_view what) {
  if (token_.kind != kind) expected(what);
  return advance();
}

Term TermParser::name(std::string_view what) {
  if (contains(token_.text, '.')) expected(what);
  return make(Term::Kind::Name, take(Token::Kind::Name, what));
}

bool TermParser::accept(std::string_view symbol) {
  if (!token_.is(symbol)) return false;
  advance();
  return true;
}

bool TermParser::accept_word(std::string_view word) {
  if (token_.kind != Token::Kind::Name || token_.text != word) return false;
  advance();
  return true;
}

void TermParser::expect(std::string_view symbol) {
  if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
}

Term TermParser::operation(size_t level) {
  if (level == operator_levels().size()) return primary();
  Term left = operation(level + 1);
  while (token_.kind == Token::Kind::Symbol && contains(operator_levels()[level], token_.text)) {
    Term joined = make(Term::Kind::Operator, advance());
    joined.parts.push_back(std::move(left));
    joined.parts.push_back(operation(level + 1));
    left = std::move(joined);
  }
  return left;
}

std::vector<Term> TermParser::parts_until(std::string_view closer) {
  std::vector<Term> parts;
  while (!accept(closer)) {
    std::string keyword;
    if (closer == ")" && token_.kind == Token::Kind::Name && following_.is("=")) {
      keyword = advance().text;
      advance();
    }
    parts.push_back(expression());
    parts.back().keyword = keyword;
    if (!token_.is(closer) && !accept(",")) expected(fmt::format("',' or '{}'", closer));
  }
  return parts;
}

Term TermParser::primary() {
  if (++terms_ > kMaxTermsInStatement) {
    fail_at(token_.location, "this statement has more than {} terms", kMaxTermsInStatement);
  }
  const Token first = token_;
  if (accept("-") || accept("!") || accept("~"))
    return make(Term::Kind::Operator, first, {primary()});
  if (accept("[")) return make(Term::Kind::List, first, parts_until("]"));
  if (accept("(")) {
    Term inner = expression();
    expect(")");
    return inner;
  }
  if (first.kind == Token::Kind::Number) return make(Term::Kind::Number, advance());
  if (first.kind == Token::Kind::Real) return make(Term::Kind::Real, advance());
  take(Token::Kind::Name, "a value");
  if (accept("[")) return make(Term::Kind::Element, first, parts_until("]"));
  if (!accept("(")) return make(Term::Kind::Name, first);
  Term call = make(Term::Kind::Call, first, parts_until(")"));
  if (contains(reduction_names(), call.text)) {
    call.kind = Term::Kind::Reduction;
    call.parts.push_back(expression());
  }
  return call;
}

}  // namespace tilewright::text
