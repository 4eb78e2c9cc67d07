#include "codegen/tree/printer.h"

#include <map>

#include "support/text.h"

namespace tilewright::c {
namespace {

using Kind = Expr::Kind;

constexpr int kPostfix = 0;
constexpr int kUnary = 1;
constexpr int kProduct = 2;
constexpr int kSum = 3;
constexpr int kComparison = 4;
constexpr int kBitwise = 5;
constexpr int kAnd = 6;
constexpr int kOr = 7;
constexpr int kTernary = 8;

int precedence_of(const Expr& node) {
  static const std::map<std::string, int> table = {
      {"*", kProduct},     {"/", kProduct},     {"%", kProduct},     {"+", kSum},
      {"-", kSum},         {"<", kComparison},  {"<=", kComparison}, {">", kComparison},
      {">=", kComparison}, {"==", kComparison}, {"!=", kComparison}, {"&&", kAnd},
      {"||", kOr}};
  if (node.kind() == Kind::Binary)
    return table.contains(node.name()) ? table.at(node.name()) : kBitwise;
  if (node.kind() == Kind::Ternary) return kTernary;
  const bool is_unary = node.kind() == Kind::Unary || node.kind() == Kind::Cast ||
                        node.kind() == Kind::Let || node.name().starts_with('-');
  return is_unary ? kUnary : kPostfix;
}

// The loosest that may stand bare as an operand. Compilers ask for more parentheses than C needs.
int loosest_in(const Expr& node, size_t side) {
  const int own = precedence_of(node);
  if (side == 0 && own < kAnd && node[0].is(Kind::Unary, "!")) return kPostfix;
  if (side == 0 && own != kBitwise && own != kComparison && precedence_of(node[0]) == own)
    return own;
  if (own == kBitwise) return kUnary;
  return own >= kAnd ? kComparison : own - 1;
}

std::string typed(const std::string& type, const std::string& name) {
  return type + (type.ends_with('*') ? "" : " ") + name;
}

// Writes one line of code, and breaks it before an operand that has no room. A subscript stays
// whole.
class Line {
 public:
  Line(const std::string& indent, size_t width)
      : text_(indent), margin_(indent + "    "), width_(width) {}

  const std::string& text() const { return text_; }
  bool is_broken() const { return start_ != 0; }

  Line& add(const std::string& more) {
    text_ += more;
    return *this;
  }

  Line& add(const Expr& node, int loosest = kTernary) {
    if (precedence_of(node) > loosest) return add("(").add(node).add(")");
    switch (node.kind()) {
      case Kind::Unary:
        return add(node.name()).add(node[0], kPostfix);
      case Kind::Binary:
        return add(node[0], loosest_in(node, 0))
            .next(" " + node.name(), node[1], loosest_in(node, 1));
      case Kind::Ternary:
        return add(node[0], kOr).next(" ?", node[1], kOr).next(" :", node[2], kOr);
      case Kind::Cast:
        return add("(" + node.type() + ")").add(node[0], kUnary);
      case Kind::Subscript:
        return add(node[0], kPostfix).add("[" + print(node[1]) + "]");
      case Kind::Member:
        return add(node[0], kPostfix).add("." + node.name());
      case Kind::Call:
        return add(node.name() + "(").list(node.operands()).add(")");
      case Kind::Braces:
        return add(node.type().empty() ? "{" : "(" + node.type() + "){")
            .list(node.operands())
            .add("}");
      case Kind::Let:
        return add("__extension__({").definitions(node);
      default:
        return add(node.name());
    }
  }

  // `node` follows after a space, or on the next line where that keeps it whole or the line is
  // full.
  Line& next(const std::string& before, const Expr& node, int loosest = kTernary) {
    add(before);
    if (!make_room(node)) add(" ");
    return add(node, loosest);
  }

 private:
  bool make_room(const Expr& node) {
    constexpr size_t kClosing = 4;
    if (width_ == SIZE_MAX) return false;
    const size_t column = text_.size() - start_;
    const size_t length = print(node).size() + kClosing;
    const bool fits_below = margin_.size() + length <= width_;
    if (column + length <= width_ || column <= margin_.size() ||
        (!fits_below && 2 * column < width_ + margin_.size()))
      return false;
    start_ = text_.size() + 1;
    add("\n" + margin_);
    return true;
  }

  Line& list(const std::vector<Expr>& items) {
    if (!items.empty()) make_room(items[0]), add(items[0]);
    for (size_t at = 1; at < items.size(); ++at) next(",", items[at]);
    return *this;
  }

  Line& definitions(const Expr& node) {
    next(" const " + typed(node.type(), node.name()) + " =", node[0]);
    return node[1].kind() == Kind::Let ? add(";").definitions(node[1])
                                       : next(";", node[1]).add("; })");
  }

  std::string text_;
  std::string margin_;
  size_t width_;
  size_t start_ = 0;  // Of the last line.
};

Line& add_simple(Line& line, const Stmt& statement) {
  const std::vector<Expr>& operands = statement.operands;
  if (statement.kind == Stmt::Kind::Assign) {
    line.add(operands[0]).next(" " + statement.label, operands[1]);
  } else if (statement.kind == Stmt::Kind::Declare) {
    line.add(typed(statement.label, statement.declares));
    for (size_t at = 0; at + (statement.is_unset ? 0 : 1) < operands.size(); ++at)
      line.add("[" + print(operands[at]) + "]");
    if (!statement.is_unset) line.next(" =", operands.back());
  } else {
    line.add(statement.kind == Stmt::Kind::Return ? "return " : "").add(operands[0]);
  }
  return line.add(";");
}

void add_head(Line& line, const Stmt& statement) {
  const std::vector<Expr>& operands = statement.operands;
  if (statement.kind != Stmt::Kind::For) {
    line.add(statement.kind == Stmt::Kind::If ? "if (" : "switch (").add(operands[0]).add(")");
    return;
  }
  line.add(statement.label.empty() ? "for (" : statement.label + " for (");
  if (!statement.declares.empty())
    line.add("tw_index " + statement.declares).next(" =", operands[3]);
  line.next(";", operands[1]).add("; ").add(operands[0]);
  (operands[2].constant() == 1 ? line.add("++") : line.add(" += ").add(operands[2])).add(")");
}

std::string print_body(const Body& body, const std::string& indent);

std::string print_compound(const Stmt& statement, const std::string& indent,
                           const std::string& before = "") {
  Line line(indent, kPageWidth);
  line.add(before);
  if (statement.kind != Stmt::Kind::Block) add_head(line, statement), line.add(" ");
  const Body& body = statement.body;
  if (statement.kind != Stmt::Kind::Block && before.empty() && statement.otherwise.empty() &&
      body.size() == 1 && body[0].is_simple() && body[0].kind != Stmt::Kind::Declare) {
    Line whole = line;
    if (!add_simple(whole, body[0]).is_broken() && whole.text().size() <= kPageWidth)
      return whole.text() + "\n";
  }
  std::string out = line.text() + "{\n" + print_body(body, indent + "  ");
  if (statement.otherwise.size() == 1 && statement.otherwise[0].kind == Stmt::Kind::If)
    return out + print_compound(statement.otherwise[0], indent, "} else ");
  if (!statement.otherwise.empty())
    out += indent + "} else {\n" + print_body(statement.otherwise, indent + "  ");
  return out + indent + "}\n";
}

std::string print_body(const Body& body, const std::string& indent) {
  std::string out;
  for (const Stmt& own : body) {
    Line line(indent, kPageWidth);
    if (own.kind == Stmt::Kind::OpenMp) {
      const std::string operand = own.operands.empty() ? "" : print(own.operands[0]);
      out += "#ifdef _OPENMP\n#pragma omp " + replaced(own.label, "{}", operand) + "\n#endif\n";
    } else if (own.kind == Stmt::Kind::Case) {
      add_simple(line.add("case ").add(own.operands[0]).add(": "), own.body.front());
      out += line.text() + " break;\n";
    } else {
      out += own.is_simple() ? add_simple(line, own).text() + "\n" : print_compound(own, indent);
    }
  }
  return out;
}

std::string print_head(const Function& function, const char* ending) {
  const std::string parameters = function.parameters.empty() ? "void" : joined(function.parameters);
  return wrapped("/* " + replaced(replaced(function.comment, "*/", "* /"), "/*", "/ *") + " */",
                 "") +
         wrapped(fmt::format("{} {}({}){}", function.specifiers, function.name, parameters, ending),
                 "");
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

std::string print(const Expr& expression) {
  return Line("", SIZE_MAX).add(expression).text();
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

std::string print_function(const Function& function) {
  return print_head(function, " {") + print_body(function.body, "  ") + "}\n";
}

std::string print_prototype(const Function& function) {
  return print_head(function, ";");
}

}  // namespace tilewright::c
