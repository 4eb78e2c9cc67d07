#include "codegen/tree/scalars.h"

#include <cmath>

#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/locals.h"
#include "ir/analysis/pairs.h"
#include "ir/analysis/reductions.h"
#include "ir/analysis/roundings.h"
#include "ir/core/conditions.h"
#include "ir/core/index_text.h"
#include "ir/core/intervals.h"
#include "ir/core/irregular.h"
#include "ir/core/math_functions.h"
#include "ir/core/ranges.h"
#include "support/error.h"

namespace tilewright::codegen {
namespace {

using Kind = Index::Kind;

c::Expr folded_index(const Scalars& scalars, const Index& index);

c::Expr factor(const Scalars& scalars, const Index::Factor& factor) {
  if (factor.kind == Kind::Variable) {
    const auto bound = scalars.bindings.find(factor.text);
    return bound == scalars.bindings.end() ? c::variable(factor.text) : bound->second;
  }
  static const std::map<Kind, std::string> helpers = {
      {Kind::FloorDiv, "tw_floor_div"}, {Kind::CeilDiv, "tw_ceil_div"}, {Kind::Mod, "tw_mod"},
      {Kind::Gate, "tw_gate"},          {Kind::Min, "tw_min"},          {Kind::Max, "tw_max"}};
  return c::call(helpers.at(factor.kind), mapped(factor.operands, [&](const Index& operand) {
                   return folded_index(scalars, operand);
                 }));
}

// Adds the terms of `index` to `sum`, which may be absent.
std::optional<c::Expr> add_terms(const Scalars& scalars, std::optional<c::Expr> sum,
                                 const Index& index) {
  for (const Index::Term& term : terms_for_reading(index)) {
    const int64_t coefficient = sum ? std::abs(term.coefficient) : term.coefficient;
    std::optional<c::Expr> product;
    if (coefficient != 1 || term.factors.empty()) product = c::number(coefficient);
    for (const auto& part : term.factors) {
      product = product ? c::binary("*", *product, factor(scalars, *part)) : factor(scalars, *part);
    }
    sum = sum ? c::binary(term.coefficient < 0 ? "-" : "+", *sum, product.value_or(c::Expr{}))
              : product;
  }
  return sum;
}

c::Expr folded_index(const Scalars& scalars, const Index& index) {
  return add_terms(scalars, std::nullopt, index).value_or(c::number(0));
}

c::Expr literal(const ExprNode& node) {
  std::string text = expr::literal_text(node);
  if (node.type.is_float()) {
    if (std::isinf(node.real)) text = node.real < 0 ? "-__builtin_inff()" : "__builtin_inff()";
    if (std::isnan(node.real)) text = "__builtin_nanf(\"\")";
    if (!std::isfinite(node.real) && node.type.bits == 64) return c::cast("double", c::word(text));
    if (node.type.bits == 32 && std::isfinite(node.real)) text += "f";
  } else if (node.type.bits < 32) {
    return c::cast(node.type.c_name(), c::number(node.integer));
  } else {
    const bool is_signed = node.type.kind == Type::Kind::Signed;
    const std::string suffix =
        std::string(is_signed ? "" : "u") + (node.type.bits == 64 ? "ll" : "");
    // The least value has no literal: its magnitude does not fit the type.
    const bool is_least =
        is_signed && node.integer == (node.type.bits == 64 ? INT64_MIN : INT32_MIN);
    text = is_least ? fmt::format("({}{} - 1)", node.integer + 1, suffix) : text + suffix;
  }
  return c::word(text);
}

// `a >= b`, for a margin of `a - b`.
c::Expr test(const Scalars& scalars, const Index& margin) {
  Index taken;
  for (const Index::Term& term : terms_for_reading(margin)) {
    if (term.coefficient < 0) taken = taken - Index(term);
  }
  return c::binary(">=", folded_index(scalars, margin + taken), folded_index(scalars, taken));
}

c::Expr operation(const Scalars& scalars, const Expr& node) {
  if (expr::steers_loop(node))
    fail("data steers a loop whose bounds or tests also depend on other loops");
  if (const auto margin = as_test(node)) return test(scalars, margin->substitute(scalars.indices));

  const auto factor = [&](const Expr& operand) { return scalars.unrounded(operand); };
  if (const auto side = scalars.kernel.compiler_fuses ? std::nullopt : fused_operand(node)) {
    return fused_sum(node, *side, node->type.name(), scalars.may_skip_barrier, factor,
                     [&](const Expr& operand) { return scalars.value(operand); });
  }
  std::vector<c::Expr> operands = mapped(node->operands, [&](const Expr& operand) {
    if (node->name == "*") return factor(operand);
    return expr::is_logical(node) ? scalars.truth(operand) : scalars.value(operand);
  });
  // Integers wrap, which C promises only for unsigned ones that are at least as wide as int.
  const bool is_narrow = node->type.bits < 32;
  const bool may_wrap = !scalars.wraps_only || contains(expr::loads(node), *scalars.wraps_only);
  const bool is_widened =
      is_narrow || (may_wrap && expr::may_overflow(node) && !never_overflows(node));
  const bool keeps_sign = node->name == "/" || node->name == "%" || node->name == ">>";
  const Type wide{Type::Kind::Unsigned, std::max(node->type.bits, 32)};
  for (size_t index = 0; is_widened && !keeps_sign && index < operands.size(); ++index) {
    operands[index] = c::cast(wide.bits == 32 ? "unsigned" : wide.c_name(), operands[index]);
  }
  const c::Expr result = operands.size() == 1 ? c::unary(node->name, operands[0])
                                              : c::binary(node->name, operands[0], operands[1]);
  return is_widened ? c::cast(node->type.c_name(), result) : result;
}

// `x < 0 ? -x : x`, which gcc does not always see through.
bool is_absolute_value(const Expr& choice) {
  const Expr& value = choice->operands[2];
  return value->type.kind == Type::Kind::Signed && value->type.bits >= 32 &&
         expr::same(choice->operands[1], expr::unary("-", value)) &&
         expr::same(choice->operands[0], expr::binary("<", value, expr::number(value->type, 0)));
}

// A value must not depend on whether its tile runs in vectors.
c::Expr in_one_lane(const Scalars& scalars, const Expr& node) {
  const Type from = node->operands[0]->type;
  const int lanes = from.bits == 64 ? 2 : 4;
  return c::call(fmt::format("tw_scalar_{}_{}x{}", helper_name(scalars.kernel, node),
                             (node->type.is_storage() ? from : node->type).name(), lanes),
                 {scalars.value(node->operands[0])});
}

}  // namespace

bool has_helper(const Kernel& kernel, const Expr& node) {
  if (node->kind == ExprKind::Cast)
    return node->type.is_storage() || node->operands[0]->type.is_storage();
  return node->kind == ExprKind::Call && kernel.approximates &&
         has_approximation(node->name, node->type);
}

c::Expr library_call(const Scalars& scalars, const Expr& node,
                     const std::vector<c::Expr>& arguments) {
  if (joins_factors(node->name) || adds_products(node->name))
    return c::call("tw_" + node->name, arguments);
  if (is_complex_product(node->name) && scalars.kernel.compiler_fuses)
    return c::unary(
        node->name == kRealOfProduct ? "__real__ " : "__imag__ ",
        c::call("tw_plain_product_" + node->type.name(), {arguments.begin() + 1, arguments.end()}));
  if (is_complex_product(node->name) || is_complex_quotient(node->name))
    return c::call(fmt::format("tw_{}_{}", node->name, node->type.name()), arguments);
  c::Expr call = c::call("__builtin_" + library_function(node->name, node->type), arguments);
  std::vector<c::Expr> dated =
      mapped(date_of(node), [&](const Index& own) { return scalars.index(own); });
  if (dated.empty()) return call;
  dated.insert(dated.begin(), call);
  return c::call("TW_DATED", dated);
}

bool has_branch(const c::Expr& value) {
  return value.name().starts_with("tw_load_part_") || value.name().starts_with("tw_gather_") ||
         std::ranges::any_of(value.operands(), has_branch);
}

bool has_arms(const c::Expr& value) {
  if (value.kind() == c::Expr::Kind::Ternary || value.name().starts_with("tw_load_lanes_") ||
      value.name().starts_with(kChosenPart))
    return true;
  const bool is_load = value.kind() == c::Expr::Kind::Subscript ||
                       value.name().starts_with("tw_load_") ||
                       value.name().starts_with("tw_gather_");
  return !is_load && std::ranges::any_of(value.operands(), has_arms);
}

c::Expr fused_sum(const Expr& sum, size_t side, const std::string& type, bool may_skip_barrier,
                  const std::function<c::Expr(const Expr&)>& factor,
                  const std::function<c::Expr(const Expr&)>& addend) {
  const Expr& product = sum->operands[side];
  std::vector<Expr> factors = product->operands;
  // The shield copies the second factor, which costs least for one that is used only here.
  if (expr::loads(factors[1]).size() < expr::loads(factors[0]).size())
    std::swap(factors[0], factors[1]);
  std::vector<c::Expr> arguments = mapped(factors, factor);
  const bool is_shielded =
      product->fusing == ExprNode::Fusing::Shielded || std::ranges::any_of(arguments, has_arms);
  const bool is_first = sum->name == "-" && side == 0;
  arguments.insert(is_first ? arguments.end() : arguments.begin(), addend(sum->operands[1 - side]));
  const char* second = sum->name == "+" ? "add_product" : "subtract_product";
  const char* form = "";
  if (may_skip_barrier) form = std::ranges::any_of(arguments, has_branch) ? "branching_" : "block_";
  if (is_shielded) form = "shielded_";
  return c::call(fmt::format("tw_{}{}_{}", form, is_first ? "product_minus" : second, type),
                 arguments);
}

bool needs_rounding(const Kernel& kernel, const Expr& node) {
  return acts_as_product(node) || (node->kind == ExprKind::Call && has_helper(kernel, node));
}

std::string helper_name(const Kernel& kernel, const Expr& node) {
  if (node->kind == ExprKind::Call) return (has_helper(kernel, node) ? "near_" : "") + node->name;
  return node->type.is_storage() ? "to_" + node->type.name()
                                 : "from_" + node->operands[0]->type.name();
}

c::Expr Scalars::index(const Index& index) const {
  return folded_index(*this, index.substitute(indices));
}

c::Expr Scalars::offset(const Access& access) const {
  if (const auto known = placed ? placed(access) : std::nullopt) return *known;
  const Tensor& tensor = kernel.tensors.at(access.tensor);
  if (tensor.is_strided()) return index(tensor.offset_of(access.subscripts));
  std::optional<c::Expr> sum;
  for (size_t at = tensor.table_levels; at < access.subscripts.size(); ++at) {
    const auto& [origin, extent, stride] = tensor.dimensions[at];
    if (sum && extent != 1) sum = c::binary("*", *sum, index(extent));
    sum = add_terms(*this, sum, (access.subscripts[at] - origin).substitute(indices));
  }
  return sum.value_or(c::number(0));
}

c::Expr Scalars::row(const Access& access, size_t levels) const {
  c::Expr pointer = c::variable(access.tensor);
  for (size_t level = 0; level < levels; ++level)
    pointer = c::subscript(
        pointer, index(kernel.tensors.at(access.tensor).slot_of(level, access.subscripts[level])));
  return pointer;
}

c::Expr Scalars::element(const Access& access) const {
  const Tensor& tensor = kernel.tensors.at(access.tensor);
  if (is_variable(tensor)) return c::variable(access.tensor);
  return c::subscript(row(access, tensor.table_levels), offset(access), tensor.c_type);
}

c::Expr Scalars::gathered(const Expr& gather) const {
  const Gather own = Gather::of(gather);
  const c::Expr data = value(own.data);
  return c::subscript(c::variable(own.tensor()),
                      add_terms(*this, data, own.rest.substitute(indices)).value_or(data),
                      kernel.tensors.at(own.tensor()).c_type);
}

// Compilers warn about arithmetic that is used as a truth value.
c::Expr Scalars::truth(const Expr& value) const {
  c::Expr text = this->value(value);
  if (expr::is_comparison(value) || expr::is_logical(value)) return text;
  return c::binary("!=", text, c::number(0));
}

c::Expr Scalars::value(const Expr& value) const {
  if (kernel.compiler_fuses || !needs_rounding(kernel, value)) return unrounded(value);
  return c::call("tw_rounded_" + value->type.name(), {unrounded(value)});
}

c::Expr Scalars::unrounded(const Expr& value) const {
  const std::vector<Expr>& operands = value->operands;
  if (has_helper(kernel, value)) return in_one_lane(*this, value);
  switch (value->kind) {
    case ExprKind::Literal:
      return literal(*value);
    case ExprKind::Scalar:
      if (!contains(kernel.sizes, value->name)) return c::variable(value->name);
      return c::cast(value->type.c_name(), c::variable(value->name));
    case ExprKind::IndexValue:
      return c::cast(value->type.c_name(), index(value->index));
    case ExprKind::Load:
      if (guard_of(value)) {
        return this->value(expr::select(operands[0], expr::with_operands(value, {}),
                                        expr::number(value->type, 0)));
      }
      if (const auto known = held ? held(value->access) : std::nullopt) return *known;
      return element(value->access);
    case ExprKind::Unary:
    case ExprKind::Binary:
      return operation(*this, value);
    case ExprKind::Cast:
      if (widens_rounded_double(kernel, value))
        return c::call("tw_double_again", {this->value(operands[0])});
      return c::cast(value->type.c_name(), this->value(operands[0]));
    case ExprKind::Select:
      if (wraps_only && !contains(expr::loads(value), *wraps_only) && is_absolute_value(value))
        return c::call(value->type.bits == 32 ? "__builtin_abs" : "__builtin_llabs",
                       {this->value(operands[2])});
      // A branch on NaN is easy to predict, and leaves one instruction for the rest.
      if (const auto choice = as_choice(value); choice && keeps_nan(choice->combiner)) {
        const std::vector<Expr>& tests = operands[0]->operands;
        return this->value(
            expr::select(tests[1], operands[1], expr::select(tests[0], operands[1], operands[2])));
      }
      return c::ternary(truth(operands[0]),
                        this->value(assuming(operands[1], conjuncts(operands[0]))),
                        this->value(operands[2]));
    case ExprKind::Gather:
      if (const Expr guard = Gather::of(value).guard) {
        return c::ternary(truth(guard), gathered(assuming(value, conjuncts(guard))),
                          literal(*expr::number(value->type, 0)));
      }
      return gathered(value);
    case ExprKind::Call:
      if (const Expr plain = as_products(value)) return this->value(plain);
      return library_call(*this, value, mapped(arguments_of(value), [&](const Expr& operand) {
        return this->value(operand);
      }));
  }
  throw std::logic_error("unknown kind of expression");
}

c::Stmt Scalars::store_if_changed(const Access& target, const c::Expr& value,
                                  const c::Expr& before) const {
  const c::Expr order = c::call("__builtin_memcmp", {c::unary("&", value), c::unary("&", before),
                                                     c::call("sizeof", {value})});
  return c::if_then(c::binary("!=", order, c::number(0)), {c::assign(element(target), value)});
}

c::Stmt Scalars::loop(const std::string& variable, const Range& range, c::Body body,
                      int64_t step) const {
  return c::for_range(variable, index(range.begin), index(range.end), std::move(body), step);
}

c::Expr Scalars::index_list(const std::vector<Index>& indices) const {
  return c::call("TW_LIST", mapped(indices, [&](const Index& item) { return index(item); }));
}

c::Expr Scalars::work(const std::vector<Volume>& volumes) const {
  std::optional<c::Expr> sum;
  std::vector<Volume> distinct;
  for (const Volume& volume : volumes) add_once(distinct, volume);
  for (Volume volume : distinct) {
    if (const int64_t count = std::ranges::count(volumes, volume); count > 1)
      volume.emplace_back(count);
    const c::Expr term = volume.empty() ? c::number(1) : c::call("tw_volume", {index_list(volume)});
    sum = sum ? c::binary("+", *sum, term) : term;
  }
  return sum.value_or(c::number(0));
}

}  // namespace tilewright::codegen
