#include "codegen/vectors.h"
#include "ir/reductions.h"

namespace tilewright::codegen {
namespace {

Type mask_type(int bits) {
  return {Type::Kind::Signed, bits};
}

Type unsigned_type(Type type) {
  return {Type::Kind::Unsigned, type.bits};
}

// "lesser" or "greater" where `node` picks one of the two values that it compares.
std::optional<std::string> extremum(const Expr& node) {
  const auto choice = as_choice(node);
  if (!choice || (node->type.is_float() && !choice->is_strict)) return std::nullopt;
  return choice->combiner == Combiner::Minimum ? "lesser" : "greater";
}

}  // namespace

std::string Vectors::type_name(Type element) const {
  return fmt::format("tw_{}x{}", element.name(), lanes);
}

std::string Vectors::helper(const std::string& name, Type element) const {
  return fmt::format("tw_{}_{}x{}", name, element.name(), lanes);
}

// The helpers are for a whole vector, for its first lanes, and for lanes that lie apart.
c::Expr Vectors::move(const std::array<const char*, 3>& helpers, const Access& access,
                      const std::vector<c::Expr>& stored) const {
  const Tensor& tensor = scalars.kernel.tensors.at(access.tensor);
  const Index across = step_of(scalars.kernel, access, loop);
  std::vector<c::Expr> arguments = {address(access)};
  if (across != 1) arguments.push_back(scalars.index(across));
  if (across != 1 || (live_lanes && !tensor.has_vector_padding)) arguments.push_back(lane_count());
  const char* name = helpers.at(arguments.size() - 1);
  append(arguments, stored);
  return c::call(helper(name, tensor.type), arguments);
}

c::Expr Vectors::read(const Access& access) const {
  return move({"load", "load_part", "gather"}, access, {});
}

c::Stmt Vectors::write(const Access& access, const c::Expr& value) const {
  return c::evaluate(move({"store", "store_part", "scatter"}, access, {value}));
}

bool Vectors::varies(const Expr& value) const {
  return expr::uses(value, loop) || contains(expr::loads(value), target);
}

// An operand of a vector operator, which broadcasts a scalar by itself.
c::Expr Vectors::mixed(const Expr& value) const {
  return varies(value) ? this->value(value) : scalars.value(value);
}

// Idle lanes and unchosen arms may overflow where the source does not, so these compute unsigned.
c::Expr Vectors::wrapping(const Expr& value) const {
  const Type type = unsigned_type(value->type);
  if (!varies(value)) return c::cast(type.c_name(), scalars.value(value));
  if (!expr::may_overflow(value)) return c::cast(type_name(type), this->value(value));
  if (value->kind == ExprKind::Unary) return c::unary(value->name, wrapping(value->operands[0]));
  return c::binary(value->name, wrapping(value->operands[0]),
                   wrapping(expr::cast(value->type, value->operands[1])));
}

// All ones in the lanes where `condition` holds.
c::Expr Vectors::mask(const Expr& condition, int bits) const {
  const std::vector<Expr>& operands = condition->operands;
  if (expr::is_logical(condition)) {
    if (operands.size() == 1) return c::unary("~", mask(operands[0], bits));
    return c::binary(condition->name.substr(1), mask(operands[0], bits), mask(operands[1], bits));
  }
  if (!expr::is_comparison(condition)) {
    return mask(expr::binary("!=", condition, expr::cast(condition->type, expr::integer(kInt, 0))),
                bits);
  }
  if (!varies(condition)) {
    return c::call(helper("splat", mask_type(bits)), {c::unary("-", scalars.value(condition))});
  }
  const int own_bits = operands[0]->type.bits;
  c::Expr own = c::cast(type_name(mask_type(own_bits)),
                        c::binary(condition->name, mixed(operands[0]), mixed(operands[1])));
  if (own_bits == bits) return own;
  return c::call("__builtin_convertvector", {own, {type_name(mask_type(bits))}});
}

c::Expr Vectors::operation(const Expr& node) const {
  if (expr::is_comparison(node) || expr::is_logical(node)) {
    return c::unary("-", mask(node, kInt.bits));
  }
  if (expr::may_overflow(node)) return c::cast(type_name(node->type), wrapping(node));
  if (node->kind == ExprKind::Unary) return c::unary(node->name, value(node->operands[0]));
  // Only a shift count can have another type than the left operand.
  return c::binary(node->name, mixed(node->operands[0]),
                   mixed(expr::cast(node->type, node->operands[1])));
}

c::Expr Vectors::select(const Expr& node) const {
  const c::Expr if_true = value(node->operands[1]);
  const c::Expr if_false = value(node->operands[2]);
  if (const auto name = extremum(node))
    return c::call(helper(*name, node->type), {if_true, if_false});
  return c::call(helper("select", node->type),
                 {mask(node->operands[0], node->type.bits), if_true, if_false});
}

c::Expr Vectors::call(const Expr& node) const {
  return c::call(helper(node->name, node->type),
                 mapped(node->operands, [&](const Expr& operand) { return value(operand); }));
}

c::Expr Vectors::value(const Expr& value) const {
  if (!varies(value)) return c::call(helper("splat", value->type), {scalars.value(value)});
  switch (value->kind) {
    case ExprKind::IndexValue:
      return c::call(helper("ramp", value->type),
                     {scalars.index(value->index), scalars.index(value->index.step(loop))});
    case ExprKind::Load:
      return load(value->access);
    case ExprKind::Cast:
      return c::call("__builtin_convertvector",
                     {this->value(value->operands[0]), {type_name(value->type)}});
    case ExprKind::Select:
      return select(value);
    case ExprKind::Call:
      return call(value);
    default:
      return operation(value);
  }
}

}  // namespace tilewright::codegen
