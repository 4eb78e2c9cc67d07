#include "ir/lanes/phases.h"

#include <bit>
#include <numeric>

#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/core/conditions.h"
#include "ir/core/ranges.h"
#include "ir/lanes/vector_body.h"

namespace tilewright {
namespace {

// Stays small, where the period is too long anyway.
int64_t both(int64_t period, int64_t other) {
  return std::min(std::lcm(period, std::min(other, kMostFields + 1)), kMostFields + 1);
}

int64_t period_of(const Index& index, const std::string& loop) {
  int64_t period = 1;
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      const std::vector<Index>& operands = factor->operands;
      if (operands.empty() || !operands[0].uses(loop)) continue;
      const bool divides = factor->kind == Index::Kind::FloorDiv ||
                           factor->kind == Index::Kind::CeilDiv || factor->kind == Index::Kind::Mod;
      const int64_t divisor = divides ? operands[1].constant().value_or(1) : 1;
      period = both(period, period_of(operands[0], loop) * std::min(divisor, kMostFields + 1));
    }
  }
  return period;
}

// `node` as an index with the same low bits, where it is a sum of counters and constants.
std::optional<Index> as_index(const Expr& node) {
  if (node->kind == ExprKind::IndexValue) return node->index;
  if (node->type.is_float()) return std::nullopt;
  if (node->kind == ExprKind::Literal && fits(range_of(node), kInt)) return Index(node->integer);
  if (node->name != "+" || node->kind != ExprKind::Binary) return std::nullopt;
  const auto left = as_index(node->operands[0]);
  const auto right = as_index(node->operands[1]);
  return left && right ? std::optional(*left + *right) : std::nullopt;
}

// `counter % 3` or `counter & 7`.
struct Residue {
  Index counter;
  int64_t modulus;
};

std::optional<Residue> as_residue(const Kernel& kernel, const Expr& node,
                                  const Statement& statement, const std::string& loop) {
  if (node->kind != ExprKind::Binary || (node->name != "%" && node->name != "&"))
    return std::nullopt;
  const auto counter = as_index(node->operands[0]);
  const auto constant = as_index(node->operands[1]).value_or(0).constant();
  if (!counter || !counter->uses(loop) || !is_affine(*counter) || !counter->step(loop).constant() ||
      !constant || *constant < 1 || *constant > kMostFields)
    return std::nullopt;
  if (node->name == "&") {
    return std::has_single_bit(static_cast<uint64_t>(*constant) + 1)
               ? std::optional(Residue{*counter, *constant + 1})
               : std::nullopt;
  }
  // A remainder takes the sign of the dividend. Only C's own counters never wrap around.
  const bool may_wrap = node->operands[0]->kind != ExprKind::IndexValue ||
                        node->type.bits < (kernel.is_function ? kIndexType : kInt).bits;
  return !may_wrap && statement.domain.is_subset(at_most(0, *counter))
             ? std::optional(Residue{*counter, *constant})
             : std::nullopt;
}

Expr element_of(const Expr& factor) {
  const Expr load = load_of_factor(factor);
  return load && !guard_of(load) ? load : nullptr;
}

}  // namespace

int64_t period_of(const Kernel& kernel, std::span<const Statement> statements,
                  const std::string& loop) {
  int64_t period = 1;
  std::vector<Access> accesses;
  for (const Statement& statement : statements) {
    append(accesses, statement.accesses());
    for (const Expr& node : expr::nodes(statement.value)) {
      period = both(period, period_of(node->index, loop));
      if (const auto residue = as_residue(kernel, node, statement, loop))
        period = both(period, residue->modulus);
      // The pairs of every second iteration follow each other in memory.
      const Expr first = node->name == kPair ? element_of(node->operands[0]) : nullptr;
      if (first && step_of(kernel, first->access, loop) == 1) period = both(period, 2);
    }
  }
  for (const Access& access : accesses) {
    for (const Index& subscript : access.subscripts)
      period = both(period, period_of(subscript, loop));
  }
  const auto fits_a_record = [&](const Access& access) {
    const Access grouped = expr::substitute(access, {{loop, Index::variable(loop) * period}});
    return std::abs(step_of(kernel, grouped, loop).constant().value_or(0)) <= kMostFields;
  };
  return period > 1 && period <= kMostFields && std::ranges::all_of(accesses, fits_a_record)
             ? period
             : 1;
}

Expr in_phase(const Kernel& kernel, const Expr& value, const Statement& statement,
              const std::string& loop, int64_t period, int64_t phase) {
  if (period == 1) return value;
  const Expr reduced = expr::rewrite(value, [&](const Expr& node) -> Expr {
    const auto residue = as_residue(kernel, node, statement, loop);
    if (!residue || period % residue->modulus != 0) return nullptr;
    const Index own = mod(residue->counter.substitute({{loop, phase}}), residue->modulus);
    return own.constant() ? expr::integer(node->type, own.offset())
                          : expr::index_value(node->type, own);
  });
  return expr::substitute(reduced, {{loop, Index::variable(loop) * period + phase}});
}

bool pairs_neighbours(const Kernel& kernel, const Expr& node, const std::string& loop) {
  if (node->kind != ExprKind::Call || node->name != kPair) return false;
  const Expr first = element_of(node->operands[0]);
  const Expr second = element_of(node->operands[1]);
  if (!first || !second || !kernel.tensors.contains(first->access.tensor) ||
      !first->access.uses(loop) || !moves_evenly(first, loop))
    return false;
  const Tensor& tensor = kernel.tensors.at(first->access.tensor);
  Access next = first->access;
  next.subscripts.back() = next.subscripts.back() + 1;
  return second->access == next && tensor.table_levels == 0 &&
         tensor.offset_of(next.subscripts) == tensor.offset_of(first->access.subscripts) + 1 &&
         step_of(kernel, first->access, loop) == 2;
}

Expr with_partners(const Kernel& kernel, const Expr& value, const std::string& loop,
                   const std::vector<Access>& certain) {
  const Expr zero = expr::integer(kInt, 0);
  const auto is_single = [&](const Expr& own) {
    return own->name == kPair && expr::same(own->operands[1], zero);
  };
  if (value->name != kAddPairs || !is_single(value->operands[1]) || !is_single(value->operands[2]))
    return value;
  for (const size_t side : {1, 2}) {
    const Expr& factor = value->operands[side]->operands[0];
    const Expr element = element_of(factor);
    if (!element || !element->access.uses(loop)) continue;
    Access before = element->access;
    before.subscripts.back() = before.subscripts.back() - 1;
    const Expr pair =
        expr::call(kInt, kPair, {expr::cast(kInt, expr::load(element->type, before)), factor});
    if (!contains(certain, before) || !pairs_neighbours(kernel, pair, loop)) continue;
    const Expr weights = expr::call(kInt, kPair, {zero, value->operands[3 - side]->operands[0]});
    return expr::with_operands(value, {value->operands[0], pair, weights});
  }
  return value;
}

}  // namespace tilewright
