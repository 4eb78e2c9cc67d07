#include "plan/cost/operations.h"

#include <cmath>
#include <span>

#include "ir/analysis/pairs.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"
#include "ir/core/math_functions.h"
#include "ir/core/ranges.h"
#include "ir/lanes/lane_types.h"

namespace tilewright::plan {
namespace {

bool divides(const Expr& node) {
  return node->kind == ExprKind::Binary && (node->name == "/" || node->name == "%");
}

bool has_constant_divisor(const Expr& node) {
  return node->operands[1]->kind == ExprKind::Literal;
}

bool divides_by_power_of_two(const Expr& node) {
  const Expr& divisor = node->operands[1];
  int exponent = 0;
  return has_constant_divisor(node) &&
         std::frexp(node->type.is_float() ? divisor->real : static_cast<double>(divisor->integer),
                    &exponent) == 0.5;
}

// A product that fuses is part of its sum.
bool is_free(const Expr& node) {
  return node->kind == ExprKind::Literal || node->kind == ExprKind::Scalar ||
         expr::steers_loop(node) || node->fusing != ExprNode::Fusing::Never;
}

// The lanes in which a C compiler computes a node.
int width_of(const Expr& node) {
  if (node->kind == ExprKind::Load || node->kind == ExprKind::Gather) return node->type.bytes();
  int bytes = expr::is_comparison(node) || expr::is_logical(node) ? 1 : bytes_needed(node);
  if (node->kind == ExprKind::Cast) return bytes;
  for (size_t index = node->kind == ExprKind::Select ? 1 : 0; index < node->operands.size();
       ++index)
    bytes = std::max(bytes, bytes_needed(node->operands[index]));
  return bytes;
}

// As a multiple of the table's figure.
double weight_of_call(const Expr& node) {
  static const Names plain = {"exp", "exp2", "log", "log2", "sin", "cos"};
  static const Names by_expm1 = {"expm1", "sinh", "tanh", "asinh", "acosh", "atanh"};
  double weight = contains(plain, node->name) ? 1 : 2;
  if (contains(by_expm1, node->name)) weight = 5;
  if (is_complex_quotient(node->name)) weight = 0.5;
  return node->type.bytes() > 4 ? 1.7 * weight : weight;
}

double dividing(const Expr& node) {
  if (!node->type.is_float()) return 0;
  const double weight = node->type.bytes() > 4 ? 1.6 : 1;
  if (node->name == "sqrt") return 1.7 * weight;
  return divides(node) && !divides_by_power_of_two(node) ? weight : 0;
}

// The cycles of a cast whose result fills this many vectors.
double converting(const Surroundings& around, const Expr& node, double lanes, double vectors) {
  const Costs& costs = around.machine.costs();
  const Type from = node->operands[0]->type;
  const Type to = node->type;
  if (from.bytes() > to.bytes())
    return lanes * from.bytes() / around.machine.vector_bytes * 1.5 * costs.shuffle;
  if (from.bytes() == to.bytes() && from.is_float() == to.is_float()) return 0;
  double each = node->operands[0]->kind == ExprKind::Load ? costs.shuffle : costs.widening;
  if (from.bytes() == to.bytes()) each = costs.vector_operation;
  // Few CPUs convert between floats and 64-bit integers in vectors.
  const bool is_slow = from.is_float() != to.is_float() && (to.is_float() ? from : to).bytes() == 8;
  return vectors * each * (is_slow ? 4 : 1);
}

// For one vector, in lanes of `bytes`.
double instructions_of(const Surroundings& around, const Expr& node, int bytes) {
  constexpr double kApproximation = 20;
  if (node->kind == ExprKind::IndexValue) return 4;
  if (adds_products(node->name)) return node->name == kAddPairs ? 1.1 : 1.6;
  if (node->name == kScan) return 2 + (1.5 * std::log2(around.machine.vector_bytes / bytes));
  if (node->kind == ExprKind::Call && !is_lane_function(node->name))
    return is_exact_function(node->name) ? 2 : kApproximation;
  if (node->type.is_float()) return 1;
  if (divides(node)) return divides_by_power_of_two(node) || bytes <= 2 ? 3 : 8;
  // More units add and compare integers than floats.
  if (node->name != "*") return 0.7;
  // Compilers know the instruction for a product of two 32-bit values.
  const bool widens = around.is_source && std::ranges::all_of(node->operands, [](const Expr& own) {
                        return bytes_needed(own) <= 4;
                      });
  return bytes == 1 || (bytes == 8 && !widens) ? 4 : 1;
}

}  // namespace

void Slots::add(const Slots& other, const Amounts& times) {
  for (const auto unit :
       {&Slots::arithmetic, &Slots::loads, &Slots::stores, &Slots::divider, &Slots::calls}) {
    if (!(other.*unit).is_zero()) this->*unit += other.*unit * times;
  }
}

Amounts Slots::cycles(double friction) const {
  const Amounts busiest = max(max(arithmetic, loads), stores);
  return max(blend(friction, arithmetic + loads + stores, busiest), divider) + calls;
}

Names Operations::loops_of(const Statement& statement, const Access& access) const {
  size_t shared = 0;
  for (const Statement* writer : statements_) {
    if (writer->target.tensor != access.tensor) continue;
    const size_t depth = shared_depth(*writer, statement);
    // Each iteration of the shared loops fills such an array anew.
    const bool is_scratch =
        std::ranges::none_of(std::span(writer->loops).first(depth),
                             [&](const std::string& loop) { return writer->target.uses(loop); });
    if (writer->target == access || is_scratch) shared = std::max(shared, depth);
  }
  return filtered(statement.loops, [&](const std::string& loop) {
    return access.uses(loop) || position_of(statement.loops, loop) < shared;
  });
}

Names Operations::loops_of(const Statement& statement, const Expr& value) const {
  Names loops;
  for (const Access& access : expr::loads(value)) append(loops, loops_of(statement, access));
  return filtered(statement.loops, [&](const std::string& loop) {
    return contains(loops, loop) || expr::uses(value, loop);
  });
}

Operations::Known Operations::visit(const Statement& statement, const Expr& node,
                                    bool is_conditional, std::vector<Operation>& found) {
  const bool is_choice = node->kind == ExprKind::Select && !has_only_tests(node->operands[0]);
  std::string key = fmt::format("{} {} {}", static_cast<int>(node->kind), node->type.bits,
                                // One call gives both.
                                node->name == "cos" ? "sin" : node->name);
  Names loops;
  const int bytes = width_of(node);
  int converted = 0;
  // A gather's subscript is computed in scalars, and is part of its cost.
  std::vector<Operation> in_subscript;
  for (const Expr& operand : node->operands) {
    const bool is_arm = is_choice && &operand != node->operands.data();
    const Known own = visit(statement, operand, is_conditional || is_arm,
                            node->kind == ExprKind::Gather ? in_subscript : found);
    key += fmt::format(" {}", own.number);
    append(loops, own.loops);
    if (!own.loops.empty() && own.bytes != bytes && conversions_.emplace(own.number, bytes).second)
      converted += std::max(own.bytes, bytes);
  }
  if (node->kind == ExprKind::Load) {
    key += node->access.text();
    append(loops, loops_of(statement, node->access));
  } else if (node->operands.empty()) {
    key += expr::text(node);
    append(loops, node->index.variables());
  }
  if (const auto old = known_.find(key); old != known_.end()) return old->second;

  loops = filtered(statement.loops, [&](const std::string& loop) { return contains(loops, loop); });
  if (!is_free(node)) found.push_back({node, loops, bytes, converted, is_conditional});
  const size_t number = known_.size();
  return known_[key] = {number, loops, bytes};
}

std::vector<Operation> Operations::of(const Statement& statement, const Expr& value) {
  std::vector<Operation> found;
  visit(statement, value, false, found);
  // What reads the target from now on reads another value.
  const std::string element = statement.target.text();
  for (auto& [key, known] : known_) {
    if (key.ends_with(element)) known.number += SIZE_MAX / 1024;
  }
  return found;
}

Expr skip_test(const Statement& statement) {
  return statement.stores_conditionally && !steers_loops(statement.value)
             ? data_test(statement.value, statement.target)
             : nullptr;
}

Expr row_test(const Statement& statement, const std::string& loop) {
  return statement.stores_conditionally && !steers_loops(statement.value)
             ? data_test_outside(statement.value, statement.target, {loop})
             : nullptr;
}

bool is_library_call(const Surroundings& around, const Expr& node) {
  return node->kind == ExprKind::Call && !is_lane_function(node->name) &&
         (!is_exact_function(node->name) || node->name == "fmod" || node->name == "remainder") &&
         !(around.kernel.approximates && has_approximation(node->name, node->type));
}

Slots scalar_cost(const Surroundings& around, const Expr& node) {
  const Costs& costs = around.machine.costs();
  if (node->kind == ExprKind::Gather) {
    Slots slots{.loads = 2 * costs.load};
    for (const Expr& own : expr::nodes(Gather::of(node).data)) {
      if (own->kind == ExprKind::Load) slots.loads += costs.load;
      if (own->kind != ExprKind::Load && own->kind != ExprKind::Gather && !is_free(own))
        slots.add(scalar_cost(around, own), 1);
    }
    return slots;
  }
  if (node->kind == ExprKind::Call && !is_exact_function(node->name) &&
      !is_lane_function(node->name))
    return {.calls = costs.library_call * weight_of_call(node)};
  if (is_complex_product(node->name)) return {.arithmetic = 4 * costs.operation};
  if (adds_products(node->name)) return {.arithmetic = 5 * costs.operation};
  if (dividing(node) > 0) return {.divider = costs.divide * dividing(node)};
  if (divides(node) && !has_constant_divisor(node) && !node->type.is_float())
    return {.divider = costs.integer_divide};
  if (divides(node) && !node->type.is_float()) return {.arithmetic = 3 * costs.operation};
  const bool has_floats =
      node->type.is_float() || (!node->operands.empty() && node->operands[0]->type.is_float());
  if (node->kind == ExprKind::Cast) return {.arithmetic = has_floats ? 3 * costs.operation : 0};
  return {.arithmetic = costs.operation * (has_floats || node->name == "*" ? 1.5 : 1)};
}

Slots vector_cost(const Surroundings& around, const Expr& node, double lanes, int bytes) {
  const Costs& costs = around.machine.costs();
  const double vectors = lanes * bytes / around.machine.vector_bytes;
  const bool is_integer = !node->type.is_float();
  Slots slots;
  if (node->kind == ExprKind::Gather) {
    slots.add(scalar_cost(around, node), lanes);
    slots.arithmetic += lanes * costs.shuffle * 1.3;
    return slots;
  }
  if (is_library_call(around, node) ||
      (is_integer && divides(node) && !has_constant_divisor(node))) {
    slots.add(scalar_cost(around, node), lanes);
    // Every vector register is saved around a call.
    slots.calls += lanes * costs.lane_move * (is_integer ? 1 : 2);
    return slots;
  }
  if (dividing(node) > 0) return {.divider = vectors * costs.vector_divide * dividing(node)};
  if (node->kind == ExprKind::Cast) return {.arithmetic = converting(around, node, lanes, vectors)};
  return {.arithmetic = vectors * instructions_of(around, node, bytes) * costs.vector_operation};
}

double latency_of(const Surroundings& around, const Expr& node) {
  const Costs& costs = around.machine.costs();
  if (node->operands.empty() || node->kind == ExprKind::Load) return 0;
  if (node->kind == ExprKind::Call && !is_exact_function(node->name) &&
      !is_lane_function(node->name))
    return 3 * costs.library_call * weight_of_call(node);
  if (dividing(node) > 0) return costs.divide_latency * std::sqrt(dividing(node));
  if (node->fusing != ExprNode::Fusing::Never) return 0;
  if (divides(node)) return has_constant_divisor(node) ? 4 : costs.divide_latency;
  if (node->kind == ExprKind::Cast)
    return node->type.is_float() || node->operands[0]->type.is_float() ? costs.multiply_latency : 0;
  if (!node->type.is_float() || node->kind == ExprKind::Select) return node->name == "*" ? 3 : 1;
  const bool fuses = std::ranges::any_of(node->operands, [](const Expr& operand) {
    return operand->fusing != ExprNode::Fusing::Never;
  });
  return fuses ? costs.multiply_latency : costs.add_latency;
}

}  // namespace tilewright::plan
