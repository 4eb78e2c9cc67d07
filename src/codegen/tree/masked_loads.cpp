#include "codegen/tree/masked_loads.h"

namespace tilewright::c {
namespace {

// The elements that an innermost loop reads.
class Reads {
 public:
  void add(const Body& body, bool is_conditional) {
    for (const Stmt& own : body) {
      const bool stores = own.kind == Stmt::Kind::Assign && own.label == "=";
      for (const Expr& operand : own.operands) {
        if (!stores || &operand != own.operands.data()) add(operand, is_conditional);
      }
      add(own.body, is_conditional || own.kind != Stmt::Kind::Block);
      add(own.otherwise, true);
    }
  }

  bool need_masks() const {
    return !has_vectors_ && std::ranges::any_of(conditional_, [&](const Expr& element) {
      return !contains(certain_, element);
    });
  }

 private:
  void add(const Expr& value, bool is_conditional) {
    using Kind = Expr::Kind;
    has_vectors_ = has_vectors_ || (value.kind() == Kind::Call && !value.type().empty());
    if (value.is(Kind::Unary, "&")) return;
    if (value.kind() == Kind::Subscript)
      (is_conditional ? conditional_ : certain_).push_back(value);
    const bool branches = value.kind() == Kind::Ternary || value.is(Kind::Binary, "&&") ||
                          value.is(Kind::Binary, "||");
    for (const Expr& operand : value.operands()) {
      add(operand, is_conditional);
      is_conditional = is_conditional || branches;
    }
  }

  std::vector<Expr> certain_;
  std::vector<Expr> conditional_;
  bool has_vectors_ = false;
};

// Returns true where `body` has a loop.
bool add_barriers(Body& body, bool is_in_loop, bool is_conditional) {
  bool has_loop = false;
  for (auto own = body.begin(); own != body.end(); ++own) {
    // Collapsed loops must be perfectly nested, and their body is a call.
    if (own->kind == Stmt::Kind::OpenMp && own->label.starts_with("for")) {
      ++own;
      has_loop = true;
      continue;
    }
    const bool is_loop = own->kind == Stmt::Kind::For;
    const bool branches = is_conditional || (is_in_loop && own->kind == Stmt::Kind::If);
    const bool has_inner = add_barriers(own->body, is_in_loop || is_loop, branches);
    has_loop =
        add_barriers(own->otherwise, is_in_loop, branches) || has_loop || has_inner || is_loop;
    if (!is_loop || has_inner || !is_in_loop) continue;
    Reads reads;
    reads.add(own->body, is_conditional);
    if (reads.need_masks()) own = body.insert(own + 1, evaluate(word("TW_END_MASKS")));
  }
  return has_loop;
}

}  // namespace

Body with_ungrouped_masked_loads(Body body) {
  add_barriers(body, false, false);
  return body;
}

}  // namespace tilewright::c
