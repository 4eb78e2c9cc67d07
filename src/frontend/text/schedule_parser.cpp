#include "frontend/text/schedule_parser.h"

#include <utility>

#include "frontend/text/lexer.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr int kMaxTermsInStep = 1000;

class Parser {
 public:
  Parser(const std::string& file, std::string_view text)
      : lexer_(file, text), token_(lexer_.next()), following_(lexer_.next()) {}

  bool at_end() const { return token_.kind == Token::Kind::End; }

  Schedule schedule() {
    if (!accept_word("schedule")) expected("'schedule'");
    Schedule schedule;
    schedule.location = token_.location;
    schedule.kernel = take(Token::Kind::Name, "the name of a kernel").text;
    if (accept_word("for")) schedule.target = take(Token::Kind::String, "a target in quotes").text;
    expect("{");
    while (!accept("}")) schedule.steps.push_back(step());
    return schedule;
  }

  Step step() {
    terms_ = 0;
    Step step;
    if (accept_word("let")) {
      const bool several = accept("(");
      step.results.push_back(take(Token::Kind::Name, "a name").text);
      while (several && accept(",")) step.results.push_back(take(Token::Kind::Name, "a name").text);
      if (several) expect(")");
      expect("=");
    }
    if (token_.kind != Token::Kind::Name) expected("a transform or '}'");
    step.call = primary();
    if (step.call.kind != Term::Kind::Call) expected("'('");
    return step;
  }

 private:
  [[noreturn]] void expected(std::string_view what) const {
    fail_at(token_.location, "expected {}, found {}", what,
            at_end() ? "the end of the file" : "'" + token_.text + "'");
  }

  Token advance() { return std::exchange(token_, std::exchange(following_, lexer_.next())); }

  Token take(Token::Kind kind, std::string_view what) {
    if (token_.kind != kind) expected(what);
    return advance();
  }

  bool accept(std::string_view symbol) {
    if (!token_.is(symbol)) return false;
    advance();
    return true;
  }

  bool accept_word(std::string_view word) {
    if (token_.kind != Token::Kind::Name || token_.text != word) return false;
    advance();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(fmt::format("'{}'", symbol));
  }

  static Term make(Term::Kind kind, const Token& token, std::vector<Term> parts = {}) {
    return {kind, token.text, "", std::move(parts), token.location};
  }

  Term sum() {
    Term left = product();
    while (token_.is("+") || token_.is("-")) {
      const Token op = advance();
      left = make(Term::Kind::Operator, op, {std::move(left), product()});
    }
    return left;
  }

  Term product() {
    Term left = primary();
    while (token_.is("*") || token_.is("/") || token_.is("%")) {
      const Token op = advance();
      left = make(Term::Kind::Operator, op, {std::move(left), primary()});
    }
    return left;
  }

  std::vector<Term> parts_until(std::string_view closer) {
    std::vector<Term> parts;
    while (!accept(closer)) {
      std::string keyword;
      if (closer == ")" && token_.kind == Token::Kind::Name && following_.is("=")) {
        keyword = advance().text;
        advance();
      }
      parts.push_back(sum());
      parts.back().keyword = keyword;
      if (!token_.is(closer) && !accept(",")) expected(fmt::format("',' or '{}'", closer));
    }
    return parts;
  }

  Term primary() {
    if (++terms_ > kMaxTermsInStep) {
      fail_at(token_.location, "this step has more than {} terms", kMaxTermsInStep);
    }
    const Token first = token_;
    if (accept("-")) return make(Term::Kind::Operator, first, {primary()});
    if (accept("[")) return make(Term::Kind::List, first, parts_until("]"));
    if (accept("(")) {
      Term inner = sum();
      expect(")");
      return inner;
    }
    if (first.kind == Token::Kind::Number) return make(Term::Kind::Number, advance());
    take(Token::Kind::Name, "a value");
    if (accept("(")) return make(Term::Kind::Call, first, parts_until(")"));
    return make(Term::Kind::Name, first);
  }

  Lexer lexer_;
  Token token_;
  Token following_;
  int terms_ = 0;
};

}  // namespace

std::vector<Schedule> parse_schedules(const std::string& file, std::string_view text) {
  Parser parser(file, text);
  std::vector<Schedule> schedules;
  while (!parser.at_end()) schedules.push_back(parser.schedule());
  return schedules;
}

Step parse_step(std::string_view text) {
  return Parser("", text).step();
}

}  // namespace tilewright::text
