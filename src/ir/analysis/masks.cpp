#include "ir/analysis/masks.h"

#include <cmath>

#include "ir/analysis/reductions.h"
#include "ir/core/conditions.h"
#include "ir/kernel/values.h"

namespace tilewright {
namespace {

// A value that is `outside` wherever one of the margins is negative.
struct Masked {
  std::vector<Index> margins;
  Expr outside;

  bool is_zero() const { return outside->real == 0 && outside->integer == 0; }
  bool is_least() const { return outside->real == -HUGE_VAL; }
};

class Finder {
 public:
  explicit Finder(const Kernel& kernel) : kernel_(kernel) {}

  std::optional<Masked> mask_of(const Expr& value) const {
    if (value->kind == ExprKind::Load)
      return guard_of(value) ? std::nullopt : of_element(value->access);
    if (value->kind == ExprKind::Select) {
      for (const bool holds : {true, false}) {
        const Expr& other = value->operands[holds ? 2 : 1];
        const std::vector<Index> margins = margins_where(value->operands[0], holds);
        if (other->kind == ExprKind::Literal && !margins.empty()) return Masked{margins, other};
      }
      return std::nullopt;
    }
    // What follows takes the other operands to be finite.
    if (value->type.is_float() && !kernel_.reassociates) return std::nullopt;
    for (size_t side = 0; side < value->operands.size(); ++side) {
      auto masked = mask_of(value->operands[side]);
      if (!masked) continue;
      masked->outside = outcome(value, side, *masked);
      if (masked->outside) return masked;
    }
    return std::nullopt;
  }

  // Remembers the mask of a tensor that one equation defines element by element.
  void define(const Statement& statement) {
    const Access& target = statement.target;
    if (!kernel_.tensors.at(target.tensor).is_defined_once ||
        target.subscripts != mapped(statement.loops, Index::variable) || statement.is_initializer())
      return;
    if (const auto masked = mask_of(statement.value))
      defined_.emplace(target.tensor, std::pair(statement.loops, *masked));
  }

 private:
  static Expr outcome(const Expr& node, size_t side, const Masked& operand) {
    const std::string& op = node->name;
    if (node->kind == ExprKind::Call)
      return op == "exp" && operand.is_least() ? expr::number(node->type, 0) : nullptr;
    if (node->kind != ExprKind::Binary) return nullptr;
    const Expr& other = node->operands[1 - side];
    const bool scales = op == "*" || (op == "/" && side == 0);
    const bool stays = operand.is_zero()
                           ? scales
                           : operand.is_least() && (op == "+" || (op == "-" && side == 0) ||
                                                    (scales && other->real > 0));
    return stays ? operand.outside : nullptr;
  }

  std::optional<Masked> of_element(const Access& element) const {
    const auto found = defined_.find(element.tensor);
    if (found == defined_.end()) return std::nullopt;
    auto [loops, masked] = found->second;
    IndexValues at;
    for (const std::string& loop : loops) at.emplace(loop, element.subscripts[at.size()]);
    for (Index& margin : masked.margins) margin = margin.substitute(at);
    return masked;
  }

  const Kernel& kernel_;
  std::map<std::string, std::pair<Names, Masked>> defined_;
};

}  // namespace

void make_index_tests(Kernel& kernel) {
  const auto as_tests = [](const Expr& node) -> Expr {
    Expr all;
    for (const Index& margin :
         expr::is_comparison(node) ? margins_where(node, true) : std::vector<Index>{}) {
      if (!is_linear(margin)) return nullptr;
      all = conjunction(all, test_of(margin));
    }
    return all;
  };
  change_values(kernel, [&](const Nest&, const Statement& own) {
    return expr::rewrite(own.value, as_tests);
  });
}

void find_masks(Kernel& kernel) {
  Finder finder(kernel);
  for (Node& node : kernel.body.nodes) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest || nest->statements().size() > 2) continue;
    if (nest->statements().size() == 1) finder.define(nest->statements().front());
    Nest::Parts parts = nest->parts();
    const Statement& first = parts.statements.front();
    Statement& update = parts.statements.back();
    const auto reduction = first.is_initializer() ? as_reduction(update) : std::nullopt;
    const auto masked = reduction ? finder.mask_of(reduction->term) : std::nullopt;
    if (!reduction || !masked) continue;
    // `a > b ? a : b` forgets a NaN in `a`, even where `b` is the identity.
    if (keeping_nan(reduction->combiner, update.value->type) != reduction->combiner) continue;
    // A sum that starts at +0 is never -0, which adding +0 would change.
    const Expr identity = identity_of(reduction->combiner, update.value->type);
    if (!expr::same(masked->outside, identity) || !expr::same(first.value, identity)) continue;
    update.mask = filtered(masked->margins, is_affine);
    node.content = Nest::make(parts);
  }
}

}  // namespace tilewright
