#include "codegen/tree/naming.h"

#include "codegen/tree/printer.h"

namespace tilewright::c {
namespace {

using Kind = Expr::Kind;
using Test = std::function<bool(const Expr&)>;

// More named vectors than this would make a wall of names, and tempt a compiler to hold them all.
constexpr size_t kMostNamedLoads = 12;
constexpr size_t kShortStatement = 80;

// The distinct nodes that pass `is_wanted`, and that are evaluated whatever the data is.
void add_certain(const Expr& node, const Test& is_wanted, std::vector<Expr>& found) {
  if (is_wanted(node)) return add_once(found, node);
  const bool may_skip =
      node.kind() == Kind::Ternary || node.is(Kind::Binary, "&&") || node.is(Kind::Binary, "||");
  for (size_t at = 0; at < (may_skip ? 1 : node.operands().size()); ++at)
    add_certain(node[at], is_wanted, found);
}

bool is_load(const Expr& node) {
  return node.kind() == Kind::Call && !node.type().empty();
}

bool has_call(const Expr& node) {
  return node.kind() == Kind::Call || std::ranges::any_of(node.operands(), has_call);
}

std::string array_of(const Expr& node) {
  return node.operands().empty() ? node.name() : array_of(node[0]);
}

bool is_long(const Stmt& statement) {
  size_t length = 0;
  for (const Expr& own : statement.operands) length += print(own).size();
  return length > kShortStatement;
}

class Naming {
 public:
  Naming(const Stmt& statement, NameTable& names) : statement_(statement), names_(names) {}

  Body run() {
    const Names arrays = mapped(certain(is_load), array_of);
    name_row_pointers();
    name_row_offsets();
    const std::vector<Expr> loads = certain(is_load);
    const bool names_loads =
        is_long(statement_) && loads.size() > 1 && loads.size() <= kMostNamedLoads;
    for (size_t at = 0; names_loads && at < loads.size(); ++at) {
      const std::string name = fmt::format("{}_{}", arrays[at], at + 1);
      replace(loads[at], define("const " + loads[at].type(), name, loads[at]));
    }
    code_.push_back(statement_);
    return code_;
  }

 private:
  using Exprs = std::vector<Expr>;

  Exprs certain(const Test& is_wanted) const {
    Exprs found;
    for (const Expr& own : statement_.operands) add_certain(own, is_wanted, found);
    return found;
  }

  Expr define(const std::string& type, const std::string& wanted, const Expr& value) {
    Expr name = variable(names_.fresh(wanted));
    code_.push_back(declare(type, name, value));
    return name;
  }

  void replace(const Expr& old, const Expr& replacement) {
    for (Expr& operand : statement_.operands)
      operand = rewritten(operand, [&](const Expr& own) { return own == old ? replacement : own; });
  }

  // The pointer is one that the statement reads through, so it lies in its array.
  void name_row_pointers() {
    Exprs addresses;
    for (const Expr& own : certain(is_load)) {
      if (own[0].is(Kind::Unary, "&") && !own[0][0].type().empty()) add_once(addresses, own[0]);
    }
    while (!addresses.empty()) {
      const Expr element = addresses.front()[0];
      const Sum first(element[1]);
      const auto is_near = [&](const Expr& own) {
        return own[0][0] == element[0] && Sum(own[0][1]).addends == first.addends;
      };
      const Exprs row = filtered(addresses, is_near);
      std::erase_if(addresses, is_near);
      if (row.size() == 1 || first.addends.size() < 2) continue;
      const Expr pointer =
          define("const " + element.type() + " *const", array_of(element) + "_row", row.front());
      for (const Expr& own : row) {
        Sum moved(pointer);
        moved.constant = Sum(own[0][1]).constant - first.constant;
        replace(own, moved.value());
      }
    }
  }

  // For the rows that take some computing, as clamped ones do.
  void name_row_offsets() {
    const Exprs elements = certain([](const Expr& own) { return own.kind() == Kind::Subscript; });
    const Exprs rows = mapped(elements, [](const Expr& own) {
      const Sum sum(own[1]);
      return sum.addends.empty() ? Expr() : sum.addends.front().value;
    });
    for (size_t at = 0; at < rows.size(); ++at) {
      const Expr& row = rows[at];
      if (row.is(Kind::Binary, "*") && has_call(row) && position_of(rows, row) == at &&
          std::ranges::count(rows, row) > 1)
        replace(row, define("const tw_index", array_of(elements[at]) + "_row", row));
    }
  }

  Stmt statement_;
  NameTable& names_;
  Body code_;
};

bool has_lazy_part(const Expr& node) {
  return node.is(Kind::Word, "tw_lane") || node.is(Kind::Call, "TW_DATED") ||
         std::ranges::any_of(node.operands(), has_lazy_part);
}

}  // namespace

Body with_named_parts(const Body& body, NameTable& names) {
  Body result;
  for (Stmt own : body) {
    if (own.kind != Stmt::Kind::Case) own.body = with_named_parts(own.body, names);
    own.otherwise = with_named_parts(own.otherwise, names);
    // Some macros evaluate an argument once for each lane, or for none.
    const bool may_name = own.is_simple() && std::ranges::none_of(own.operands, has_lazy_part);
    append(result, may_name && is_long(own) ? Naming(own, names).run() : Body{own});
  }
  return result;
}

}  // namespace tilewright::c
