#include "frontend/text/syntax.h"

#include "frontend/text/terms.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr size_t kMaxLines = 256;
constexpr size_t kMaxSteps = 4096;

class Parser : public TermParser {
 public:
  using TermParser::TermParser;

  FileSyntax file(bool allows_kernels) {
    FileSyntax syntax;
    while (!at_end()) {
      if (accept_word("schedule")) {
        syntax.schedules.push_back(schedule());
      } else if (allows_kernels && accept_word("kernel")) {
        syntax.kernels.push_back(kernel());
      } else {
        expected(allows_kernels ? "'kernel' or 'schedule'" : "'schedule'");
      }
    }
    return syntax;
  }

  Step step() {
    start_statement();
    Step step;
    if (accept_word("let")) {
      step.results = mapped(names(), &Term::text);
      expect("=");
    }
    if (token().kind != Token::Kind::Name) expected("a transform or '}'");
    step.call = primary();
    if (step.call.kind != Term::Kind::Call) expected("'('");
    accept(";");
    return step;
  }

 private:
  // `name`, or `(name, name)`.
  std::vector<Term> names() {
    const bool several = accept("(");
    std::vector<Term> all = {name("a name")};
    while (several && accept(",")) all.push_back(name("a name"));
    if (several) expect(")");
    return all;
  }

  template <typename Item>
  void require_room(const std::vector<Item>& items, size_t limit, const char* what) const {
    if (items.size() == limit) fail_at(token().location, "there are more than {} {}", limit, what);
  }

  Schedule schedule() {
    Schedule schedule;
    schedule.location = token().location;
    schedule.kernel = take(Token::Kind::Name, "the name of a kernel").text;
    if (accept_word("for")) schedule.target = take(Token::Kind::String, "a target in quotes").text;
    start_statement();
    if (accept_word("when")) schedule.condition = expression();
    expect("{");
    while (!accept("}")) {
      require_room(schedule.steps, kMaxSteps, "steps");
      schedule.steps.push_back(step());
    }
    return schedule;
  }

  Declaration declaration() {
    start_statement();
    Declaration declared;
    declared.is_in_place = following().kind == Token::Kind::Name && accept_word("inout");
    declared.name = name("a name");
    expect(":");
    if (token().kind != Token::Kind::Name) expected("a type");
    declared.type = primary();
    return declared;
  }

  std::vector<Declaration> parameters() {
    expect("(");
    std::vector<Declaration> all;
    while (!accept(")")) {
      require_room(all, kMaxLines, "parameters");
      Declaration& declared = all.emplace_back(declaration());
      declared.is_strided = accept_word("strided");
      if (declared.is_strided && token().is("[")) declared.strides = primary();
      if (!token().is(")") && !accept(",")) expected("',' or ')'");
    }
    return all;
  }

  KernelSyntax::Line line() {
    start_statement();
    Equation equation{.declares =
                          !following().is("[") && !following().is("=") && accept_word("let")};
    if (equation.declares && following().is(":")) return {.declaration = declaration()};
    if (equation.declares && !following().is("[")) {
      equation.targets = names();
    } else {
      do {
        if (token().kind != Token::Kind::Name)
          expected(equation.targets.empty() ? "a statement or '}'" : "a tensor");
        equation.targets.push_back(primary());
      } while (accept(","));
    }
    equation.accumulates = accept("+=");
    if (!equation.accumulates) expect("=");
    do {
      equation.values.push_back(expression());
    } while (accept(","));
    return {.equation = equation};
  }

  KernelSyntax kernel() {
    KernelSyntax kernel{name("the kernel's name"), parameters()};
    expect("->");
    kernel.results = parameters();
    expect("{");
    while (!accept("}")) {
      require_room(kernel.body, kMaxLines, "statements");
      kernel.body.push_back(line());
      accept(";");
    }
    return kernel;
  }
};

}  // namespace

FileSyntax parse_file(const std::string& file, std::string_view text) {
  return Parser(file, text).file(true);
}

std::vector<Schedule> parse_schedules(const std::string& file, std::string_view text) {
  return Parser(file, text).file(false).schedules;
}

Step parse_step(std::string_view text, const std::string& file) {
  Parser parser(file, text);
  Step step = parser.step();
  if (!parser.at_end()) parser.expected("the end of the step");
  return step;
}

Term parse_term(std::string_view text) {
  return Parser("", text).expression();
}

bool is_tensor_language(std::string_view text) {
  try {
    const TermParser parser("", text);
    return (parser.token().text == "kernel" || parser.token().text == "schedule") &&
           parser.following().kind == Token::Kind::Name;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tilewright::text
