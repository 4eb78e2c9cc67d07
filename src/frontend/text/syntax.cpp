#include "frontend/text/syntax.h"

#include <filesystem>

#include "frontend/text/terms.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr size_t kMaxLines = 4096;
constexpr size_t kMaxParameters = 1024;
constexpr size_t kMaxLoopDepth = 8;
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
      } else if (allows_kernels && accept_word("function")) {
        syntax.functions.push_back(function());
      } else if (allows_kernels && !syntax.weights && accept_word("weights")) {
        syntax.weights = weights_file();
      } else {
        expected(allows_kernels ? "'kernel', 'function' or 'schedule'" : "'schedule'");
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
  // Its path starts from the file that names it.
  std::shared_ptr<const weights::File> weights_file() {
    const Token path = take(Token::Kind::String, "the name of a file, in quotes");
    if (!accept_word("checksum")) expected("'checksum'");
    const Token sum = take(Token::Kind::String, "a checksum in quotes");
    if (sum.text.size() != weights::Checksum().text().size() ||
        sum.text.find_first_not_of("0123456789abcdef") != std::string::npos)
      fail_at(sum.location, "a checksum has 16 hexadecimal digits, in lower case");
    return std::make_shared<const weights::File>(
        std::filesystem::path(path.location.file).parent_path() / path.text, sum.text);
  }

  std::vector<Term> ranges() {
    std::vector<Term> all;
    for (bool has_more = accept_keyword("where"); has_more; has_more = accept(","))
      all.push_back(expression());
    return all;
  }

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
      require_room(all, kMaxParameters, "parameters");
      Declaration& declared = all.emplace_back(declaration());
      declared.is_strided = accept_word("strided");
      if (declared.is_strided && token().is("[")) declared.strides = primary();
      if (!token().is(")") && !accept(",")) expected("',' or ')'");
    }
    return all;
  }

  // A tensor may have the name of a keyword.
  bool accept_keyword(std::string_view word) {
    return !following().is("[") && !following().is("=") && !following().is(",") &&
           accept_word(word);
  }

  Line line(size_t depth) {
    start_statement();
    Line line{token().location};
    if (accept_keyword("for")) {
      if (depth == kMaxLoopDepth)
        fail_at(line.location, "loops nest deeper than {}", kMaxLoopDepth);
      line.range = expression();
      line.body = lines(depth + 1);
      return line;
    }
    if (accept_keyword("assert")) {
      Claim& claim = line.claim.emplace(Claim{expression(), ranges()});
      if (following().kind == Token::Kind::String && accept_word("else"))
        claim.message = take(Token::Kind::String, "a message").text;
      return line;
    }
    Equation equation{.declares = accept_keyword("let")};
    if (equation.declares && following().is(":")) {
      line.declaration = declaration();
      if (accept("="))
        line.equation = {.targets = {line.declaration->name}, .values = {expression()}};
      return line;
    }
    if (token().is("(")) {
      if (!equation.declares) expected("a statement or '}'");
      equation.targets = names();
    } else {
      do {
        if (token().kind != Token::Kind::Name)
          expected(equation.targets.empty() && !equation.declares ? "a statement or '}'"
                                                                  : "a name");
        equation.targets.push_back(primary());
      } while (accept(","));
    }
    equation.accumulates = accept("+=");
    if (!equation.accumulates) expect("=");
    do {
      equation.values.push_back(expression());
    } while (accept(","));
    equation.ranges = ranges();
    line.equation = equation;
    return line;
  }

  std::vector<Line> lines(size_t depth) {
    expect("{");
    std::vector<Line> all;
    while (!accept("}")) {
      require_room(all, kMaxLines, "statements");
      all.push_back(line(depth));
      accept(";");
    }
    return all;
  }

  KernelSyntax kernel() {
    KernelSyntax kernel{name("the kernel's name"), parameters()};
    expect("->");
    kernel.results = parameters();
    kernel.body = lines(0);
    return kernel;
  }

  FunctionSyntax function() {
    FunctionSyntax function{name("the function's name"), parameters()};
    expect("->");
    function.type = name("a type");
    expect("{");
    for (start_statement(); accept_word("let"); start_statement()) {
      require_room(function.lets, kMaxLines, "statements");
      const Term own = name("a name");
      expect("=");
      function.lets.emplace_back(own, expression());
      accept(";");
    }
    if (!accept_word("return")) expected("'let' or 'return'");
    function.value = expression();
    accept(";");
    expect("}");
    return function;
  }
};

}  // namespace

FileSyntax parse_file(const std::string& file, std::string_view text,
                      std::span<const Location> origins) {
  return Parser(file, text, origins).file(true);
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
    if (parser.token().text == "weights") return parser.following().kind == Token::Kind::String;
    return contains(Names{"kernel", "function", "schedule"}, parser.token().text) &&
           parser.following().kind == Token::Kind::Name;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tilewright::text
