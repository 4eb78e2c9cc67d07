#include "codegen/tree/c_tree.h"

#include "support/text.h"

namespace tilewright::c {
namespace {

constexpr size_t kPageWidth = 100;
constexpr int kProduct = 2;
constexpr int kSum = 3;
constexpr int kComparison = 4;
constexpr int kBitwise = 5;
constexpr int kAnd = 6;
constexpr int kOr = 7;
constexpr int kTernary = 8;

int precedence_of(const std::string& op) {
  static const std::map<std::string, int> table = {
      {"*", kProduct},     {"/", kProduct},     {"%", kProduct},     {"+", kSum},
      {"-", kSum},         {"<", kComparison},  {"<=", kComparison}, {">", kComparison},
      {">=", kComparison}, {"==", kComparison}, {"!=", kComparison}, {"&&", kAnd},
      {"||", kOr}};
  const auto found = table.find(op);
  return found == table.end() ? kBitwise : found->second;
}

Expr with_precedence(Expr expression, int precedence) {
  expression.precedence = precedence;
  return expression;
}

Expr no_looser_than(int precedence, const Expr& operand) {
  return operand.precedence <= precedence ? operand : compose("({})", operand);
}

void print_body(const Body& body, const std::string& indent, std::string& out) {
  for (const Stmt& statement : body) {
    const std::string& head = statement.head.text;
    if (head.starts_with('#')) {
      out += head + "\n";
    } else if (!statement.is_compound) {
      out += wrapped(head, indent);
    } else {
      out += wrapped(head.empty() ? "{" : head + " {", indent);
      print_body(statement.body, indent + "  ", out);
      if (!statement.otherwise.empty()) {
        out += indent + "} else {\n";
        print_body(statement.otherwise, indent + "  ", out);
      }
      out += indent + "}\n";
    }
  }
}

std::string print_head(const Function& function, const char* ending) {
  const std::string parameters = function.parameters.empty() ? "void" : joined(function.parameters);
  return wrapped("/* " + replaced(replaced(function.comment, "*/", "* /"), "/*", "/ *") + " */",
                 "") +
         wrapped(fmt::format("{}({}){}", function.head, parameters, ending), "");
}

// The space at which to break `line` within `room` columns: the last of the least nested.
size_t best_break(const std::string& line, size_t room) {
  size_t best = std::string::npos;
  int best_depth = INT32_MAX;
  int depth = 0;
  for (size_t at = 1; at < line.size() && (at <= room || best == std::string::npos); ++at) {
    const char before = line[at - 1];
    if (before == '"') break;
    if (before == '(' || before == '[') ++depth;
    if (before == ')' || before == ']') --depth;
    const bool breakable = line[at] == ' ' && contains(std::string_view(",+-&|=;?:"), before);
    if (breakable && (depth <= best_depth || best < room / 2)) {
      best = at;
      best_depth = depth;
    }
  }
  return best;
}

}  // namespace

Expr variable(const std::string& name) {
  return {name, Expr::kPostfix, {name}};
}

Expr number(int64_t value) {
  return {std::to_string(value), value < 0 ? Expr::kUnary : Expr::kPostfix, {}};
}

Expr unary(const std::string& op, const Expr& operand) {
  return with_precedence(compose(op + "{}", no_looser_than(Expr::kPostfix, operand)), Expr::kUnary);
}

Expr binary(const std::string& op, const Expr& left, const Expr& right) {
  const int precedence = precedence_of(op);
  // Add the parentheses that compilers ask for, besides those that C needs.
  int loosest = precedence - 1;
  if (precedence == kBitwise) loosest = Expr::kUnary;
  if (precedence >= kAnd) loosest = kComparison;
  const bool chains = precedence != kBitwise && precedence != kComparison;
  const bool is_negation = precedence < kAnd && left.text.starts_with('!');
  Expr first = chains && left.precedence == precedence ? left : no_looser_than(loosest, left);
  if (is_negation) first = compose("({})", left);
  return with_precedence(compose("{} " + op + " {}", first, no_looser_than(loosest, right)),
                         precedence);
}

Expr ternary(const Expr& condition, const Expr& if_true, const Expr& if_false) {
  return with_precedence(compose("{} ? {} : {}", no_looser_than(kOr, condition),
                                 no_looser_than(kOr, if_true), no_looser_than(kOr, if_false)),
                         kTernary);
}

Expr cast(const std::string& type, const Expr& operand) {
  return with_precedence(compose("(" + type + "){}", no_looser_than(Expr::kUnary, operand)),
                         Expr::kUnary);
}

Expr subscript(const Expr& array, const Expr& index) {
  return with_precedence(compose("{}[{}]", array, index), Expr::kPostfix);
}

Expr list(const std::vector<Expr>& items) {
  Expr result{joined(mapped(items, &Expr::text)), Expr::kLoosest, {}};
  for (const Expr& item : items) result.uses.insert(item.uses.begin(), item.uses.end());
  return result;
}

Expr call(const std::string& function, const std::vector<Expr>& arguments) {
  return with_precedence(compose(function + "({})", list(arguments)), Expr::kPostfix);
}

Stmt evaluate(const Expr& expression) {
  return {.head = compose("{};", expression)};
}

Stmt assign(const Expr& target, const Expr& value) {
  return {.head = compose("{} = {};", target, value)};
}

Stmt declare(const std::string& declarator, const std::string& name, const Expr& value) {
  return {.head = compose(declarator + " = {};", value), .declares = name};
}

Stmt if_then(const Expr& condition, Body body, Body otherwise) {
  return {compose("if ({})", condition), "", true, std::move(body), std::move(otherwise)};
}

Stmt for_while(const std::string& name, const Expr& first, const Expr& condition, const Expr& step,
               Body body) {
  const Expr counter{name};
  const Expr advance =
      step.text == "1" ? compose("{}++", counter) : compose("{} += {}", counter, step);
  return {compose("for (tw_index {} = {}; {}; {})", counter, first, condition, advance),
          name,
          true,
          std::move(body),
          {}};
}

Stmt for_range(const std::string& name, const Expr& begin, const Expr& end, Body body,
               int64_t step) {
  return for_while(name, begin, binary("<", variable(name), end), number(step), std::move(body));
}

Stmt unrolled(const std::string& name, const Expr& count, Body body) {
  Stmt loop = for_range(name, number(0), count, std::move(body));
  loop.head.text = "TW_UNROLL " + loop.head.text;
  return loop;
}

std::set<std::string> close_over(Body& body) {
  std::set<std::string> needed;
  for (size_t index = body.size(); index-- > 0;) {
    Stmt& statement = body[index];
    std::set<std::string> uses = statement.head.uses;
    if (statement.is_compound) {
      uses.merge(close_over(statement.body));
      uses.merge(close_over(statement.otherwise));
      uses.erase(statement.declares);
    } else if (!statement.declares.empty() && needed.erase(statement.declares) == 0) {
      body.erase(body.begin() + static_cast<ptrdiff_t>(index));
      continue;
    }
    needed.merge(uses);
  }
  return needed;
}

std::string wrapped(const std::string& line, const std::string& indent) {
  std::string out;
  std::string rest = line;
  std::string margin = indent;
  while (margin.size() + rest.size() > kPageWidth) {
    const size_t at = best_break(rest, kPageWidth - std::min(margin.size(), kPageWidth / 2));
    if (at == std::string::npos) break;
    out += margin + rest.substr(0, at) + "\n";
    rest.erase(0, at + 1);
    margin = indent + "    ";
  }
  return out + margin + rest + "\n";
}

std::string print(const Function& function) {
  std::string out = print_head(function, " {");
  print_body(function.body, "  ", out);
  return out + "}\n";
}

std::string print_prototype(const Function& function) {
  return print_head(function, ";");
}

}  // namespace tilewright::c
