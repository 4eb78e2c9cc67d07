#include "ir/analysis/contraction.h"

#include <cmath>

#include "ir/analysis/operands.h"
#include "ir/kernel/values.h"

namespace tilewright {
namespace {

using Fusing = ExprNode::Fusing;

bool is_product(const Expr& node) {
  return node->kind == ExprKind::Binary && node->type.is_float() && node->name == "*";
}

bool is_sum(const Expr& node) {
  return node->kind == ExprKind::Binary && (node->name == "+" || node->name == "-");
}

Expr with_fusing(const Expr& product, Fusing fusing) {
  ExprNode node = *product;
  node.fusing = fusing;
  return std::make_shared<const ExprNode>(std::move(node));
}

// Operands first.
Expr rebuilt(const Expr& node, const std::function<Expr(const Expr&)>& change) {
  return change(expr::with_operands(
      node, mapped(node->operands, [&](const Expr& own) { return rebuilt(own, change); })));
}

// Any other product is better computed once, outside a loop or as its operand is packed.
bool changes_in_each_step(const Statement& statement, const Expr& product) {
  return loops_used(statement, product) == loops_used(statement, statement.value) ||
         std::ranges::any_of(expr::loads(product), [&](const Access& access) {
           return access.subscripts.empty() || access.tensor == statement.target.tensor;
         });
}

// Equal for two products that could have the same operands, in any two iterations.
std::string shape_of(const Expr& product, const Names& loops) {
  Names leaves;
  for (const Expr& node : expr::nodes(product)) {
    if (node->kind == ExprKind::Scalar || node->kind == ExprKind::Literal)
      add_once(leaves, expr::text(node));
    if (node->kind != ExprKind::Load) continue;
    Access access = node->access;
    for (Index& subscript : access.subscripts) {
      if (moves(subscript, loops)) subscript = -1;
    }
    add_once(leaves, access.text());
  }
  std::ranges::sort(leaves);
  return joined(leaves);
}

// True where each step of `loop` sweeps over what the last one wrote, so that the product is new.
bool is_time(const Nest& nest, const Statement& statement, const Expr& product,
             const std::string& loop) {
  if (expr::uses(statement.value, loop) || statement.target.uses(loop)) return false;
  const std::vector<Access> read = expr::loads(product);
  if (contains(read, statement.target)) return true;
  // Without a sweep in between, a compiler may see that the elements differ.
  const Names used = loops_used(statement, product);
  const bool is_block = nest.registers().is_set() && !nest.registers().is_loop;
  return !is_block && !used.empty() &&
         position_of(statement.loops, used.back()) > position_of(statement.loops, loop) &&
         std::ranges::any_of(nest.statements(), [&](const Statement& writer) {
           return contains(mapped(read, &Access::tensor), writer.target.tensor);
         });
}

bool may_repeat(const Nest& nest, const Statement& statement, const Expr& product) {
  const bool is_invariant = std::ranges::any_of(statement.loops, [&](const std::string& loop) {
    return !expr::uses(product, loop) && !is_time(nest, statement, product, loop) &&
           nest.span(statement, loop).capacity != 1;
  });
  if (is_invariant) return true;
  const std::string shape = shape_of(product, statement.loops);
  size_t twins = 0;
  for (const Statement& other : nest.statements()) {
    twins += std::ranges::count_if(expr::nodes(other.value), [&](const Expr& node) {
      return is_product(node) && shape_of(node, other.loops) == shape;
    });
  }
  return twins > 1;
}

// True where `product` stands in two sums that differ.
bool has_other_sum(const Expr& value, const Expr& product) {
  const std::vector<Expr> sums = filtered(expr::nodes(value), [&](const Expr& node) {
    const auto side = fused_operand(node);
    return side && expr::same(node->operands[*side], product);
  });
  return std::ranges::any_of(sums, [&](const Expr& sum) { return !expr::same(sum, sums.front()); });
}

}  // namespace

bool is_all_plain_loops(const Kernel& kernel) {
  bool is_plain = kernel.may_fuse && kernel.has_original_loops && !kernel.approximates &&
                  !kernel.applies.uses(kThreads);
  for_each_node(kernel.body, [&](const Node& node) {
    const NestPtr nest = nest_or_null(node.op());
    if ((nest && nest->registers().is_set()) ||
        (node.loop() != nullptr && node.loop()->is_wavefront()))
      is_plain = false;
  });
  return is_plain;
}

bool acts_as_product(const Expr& node) {
  if (!node->type.is_float()) return false;
  if (node->kind == ExprKind::Call) return node->name == "pow";
  if (node->name != "/") return is_product(node);
  // A division by a power of two becomes one.
  const Expr& divisor = node->operands[1];
  int exponent = 0;
  return divisor->kind == ExprKind::Literal ? std::abs(std::frexp(divisor->real, &exponent)) == 0.5
                                            : expr::loads(divisor).empty();
}

bool has_products(const Kernel& kernel) {
  return std::ranges::any_of(statements_in(kernel.body), [](const Statement& statement) {
    return std::ranges::any_of(expr::nodes(statement.value), acts_as_product);
  });
}

std::optional<size_t> fused_operand(const Expr& node) {
  for (size_t side = 0; is_sum(node) && side < 2; ++side) {
    if (node->operands[side]->fusing != Fusing::Never) return side;
  }
  return std::nullopt;
}

void choose_fused_products(Kernel& kernel) {
  if (!kernel.may_fuse) return;
  change_values(kernel, [](const Nest& /*nest*/, const Statement& statement) {
    return rebuilt(statement.value, [&](const Expr& node) {
      if (!is_sum(node) || fused_operand(node)) return node;
      std::vector<Expr> operands = node->operands;
      std::vector<size_t> sides = filtered(std::vector<size_t>{1, 0}, [&](size_t side) {
        return is_product(operands[side]) && changes_in_each_step(statement, operands[side]);
      });
      // A recurrence waits for the product that reads its own results.
      std::ranges::stable_partition(sides, [&](size_t side) {
        return contains(mapped(expr::loads(operands[side]), &Access::tensor),
                        statement.target.tensor);
      });
      if (!sides.empty()) operands[sides[0]] = with_fusing(operands[sides[0]], Fusing::Always);
      return expr::with_operands(node, operands);
    });
  });
}

bool repeats_in_vectors(const Statement& statement, const std::string& loop, int lanes) {
  const std::vector<Expr> products = filtered(expr::nodes(statement.value), is_product);
  return std::ranges::any_of(products, [&](const Expr& product) {
    const auto is_twin = [&](const Expr& other) {
      return std::ranges::is_permutation(other->operands, product->operands, expr::same);
    };
    const auto reaches_far = [&](const Access& access) {
      return std::ranges::any_of(access.subscripts, [&](const Index& subscript) {
        return subscript.uses(loop) && 2 * std::abs(subscript.offset()) >= lanes;
      });
    };
    return product->fusing == Fusing::Shielded &&
           (loops_used(statement, product) != statement.loops ||
            std::ranges::any_of(expr::loads(product), reaches_far) ||
            std::ranges::any_of(
                products,
                [&](const Expr& other) { return is_twin(other) && !expr::same(other, product); }) ||
            has_other_sum(statement.value, product));
  });
}

void settle_contraction(Kernel& kernel) {
  kernel.compiler_fuses = has_products(kernel) && is_all_plain_loops(kernel);
  if (kernel.compiler_fuses) return;
  change_values(kernel, [](const Nest& nest, const Statement& statement) {
    return rebuilt(statement.value, [&](const Expr& node) {
      return node->fusing == Fusing::Always && may_repeat(nest, statement, node)
                 ? with_fusing(node, Fusing::Shielded)
                 : node;
    });
  });
}

}  // namespace tilewright
