#include "codegen/vector/vectors.h"

#include "codegen/tree/shared_parts.h"
#include "codegen/vector/pairs.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/analysis/reductions.h"
#include "ir/core/borders.h"
#include "ir/core/irregular.h"

namespace tilewright::codegen {
namespace {

Type mask_type(int bits) {
  return {Type::Kind::Signed, bits};
}

Type unsigned_type(Type type) {
  return {Type::Kind::Unsigned, type.bits};
}

// What vectors of the type are called after.
std::string element_name(Type type) {
  return (type.is_storage() ? unsigned_type(type) : type).name();
}

// The helper's name where `node` picks one of the two values that it compares.
std::optional<std::string> extremum(const Expr& node, bool is_watched) {
  const auto choice = as_choice(node);
  if (!choice || (node->type.is_float() && !choice->is_strict)) return std::nullopt;
  const std::string name = is_maximum(choice->combiner) ? "greater" : "lesser";
  return keeps_nan(choice->combiner) ? name + (is_watched ? "_watched" : "_or_nan") : name;
}

Expr without_shield(const Expr& sum, size_t side) {
  ExprNode product = *sum->operands[side];
  product.fusing = ExprNode::Fusing::Always;
  std::vector<Expr> operands = sum->operands;
  operands[side] = std::make_shared<const ExprNode>(std::move(product));
  return expr::with_operands(sum, operands);
}

// True for an arm that takes much longer than a branch which is now and then mispredicted.
bool is_worth_skipping(const Expr& arm, const Expr& other) {
  constexpr size_t kLongArm = 30;
  const size_t divisions =
      filtered(certain_nodes(arm), [](const Expr& node) {
        return node->type.is_float() && (node->name == "/" || node->name == "sqrt");
      }).size();
  return other->operands.empty() && divisions >= (arm->size < kLongArm ? 2 : 1);
}

// Describes the lane that the runtime's macros call tw_lane.
Scalars one_lane(Scalars scalars, const std::string& loop) {
  scalars.placed = nullptr;
  scalars.indices[loop] =
      Index::variable(loop).substitute(scalars.indices) + Index::variable("tw_lane");
  scalars.bindings["tw_lane"] = c::word("tw_lane");
  return scalars;
}

}  // namespace

std::string Vectors::type_name(Type element) const {
  return fmt::format("tw_{}x{}", element_name(element), lanes);
}

std::string Vectors::helper(const std::string& name, Type element) const {
  return fmt::format("tw_{}_{}x{}", name, element_name(element), lanes);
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
  return stored.empty() ? c::load(type_name(tensor.type), helper(name, tensor.type), arguments)
                        : c::call(helper(name, tensor.type), arguments);
}

c::Expr Vectors::read(const Access& access) const {
  const Tensor& tensor = scalars.kernel.tensors.at(access.tensor);
  if (changes_row(tensor, access, loop))
    return by_lanes(tensor.type, expr::load(tensor.type, access));
  // In a function, nothing writes the elements in between meanwhile.
  if (scalars.kernel.is_function && access.tensor != target.tensor &&
      step_of(scalars.kernel, access, loop) == 2)
    return c::call(helper("load_evens", tensor.type), {address(access), lane_count()});
  return move({"load", "load_part", "gather"}, access, {});
}

c::Stmt Vectors::write(const Access& access, const c::Expr& value) const {
  return c::evaluate(move({"store", "store_part", "scatter"}, access, {value}));
}

c::Stmt Vectors::assignment(const Statement& statement) const {
  if (!statement.stores_conditionally)
    return write(statement.target, with_shared_parts(*this, statement.value));
  const std::vector<Expr>& choice = statement.value->operands;
  const Type type = statement.value->type;
  return c::evaluate(c::call(helper("store_where", type),
                             {address(statement.target), mask(parts_of(choice[0]), type.bits, true),
                              with_shared_parts(under(choice[0]), choice[1])}));
}

c::Stmt Vectors::write_where(const Access& access, const Expr& condition,
                             const Expr& stored) const {
  return c::evaluate(c::call(helper("store_where", stored->type),
                             {address(access), mask(condition, stored->type.bits), value(stored)}));
}

c::Stmt Vectors::write_changes(const Access& access, const c::Expr& value, const c::Expr& before,
                               const std::optional<Range>& live) const {
  const Type type = scalars.kernel.tensors.at(access.tensor).type;
  const std::string bits = type_name(mask_type(type.bits));
  c::Expr changed = c::cast(bits, c::binary("!=", c::cast(bits, value), c::cast(bits, before)));
  if (live || live_lanes) changed = c::binary("&", changed, mask({.lanes = live}, type.bits, true));
  return c::evaluate(c::call(helper("store_where", type), {address(access), changed, value}));
}

Vectors Vectors::under(const Expr& condition) const {
  Vectors inside = *this;
  inside.reached = conjunction(reached, condition);
  return inside;
}

c::Expr Vectors::reached_lanes(int bits) const {
  if (!reached && !live_lanes) return c::call(helper("splat", mask_type(bits)), {c::number(-1)});
  Vectors outside = *this;
  outside.reached = nullptr;
  return outside.mask(parts_of(reached), bits, true);
}

Vectors::Parts Vectors::parts_of(const Expr& condition) const {
  // A call must run under just the tests that stand before it.
  if (condition && may_set_errno(condition)) return {.rest = condition};
  Parts parts;
  for (const Expr& part : conjuncts(condition)) {
    const auto margin = as_test(part);
    const auto step = margin ? margin->step(loop).constant() : std::nullopt;
    if (!margin || !step) {
      parts.rest = conjunction(parts.rest, part);
    } else if (*step == 0) {
      parts.alike = conjunction(parts.alike, part);
    } else {
      parts.lanes = intersection(parts.lanes.value_or(Range{0, lanes}),
                                 *step > 0 ? Range{ceil_div(*margin * -1, *step), lanes}
                                           : Range{0, floor_div(*margin, -*step) + 1});
    }
  }
  return parts;
}

c::Expr Vectors::live_end(const Index& end) const {
  if (!live_lanes) return scalars.index(end);
  return end == lanes ? *live_lanes : c::call("tw_min", {scalars.index(end), *live_lanes});
}

c::Expr Vectors::mask(const Parts& condition, int bits, bool only_live) const {
  std::vector<c::Expr> masks;
  if (condition.alike) masks.push_back(mask(condition.alike, bits));
  if (condition.lanes || (only_live && live_lanes)) {
    const auto [begin, end] = condition.lanes.value_or(Range{0, lanes});
    masks.push_back(
        c::call(helper("between", mask_type(bits)),
                {scalars.index(begin), only_live ? live_end(end) : scalars.index(end)}));
  }
  if (condition.rest) masks.push_back(mask(condition.rest, bits));
  c::Expr all = masks.front();
  for (size_t index = 1; index < masks.size(); ++index) all = c::binary("&", all, masks[index]);
  return all;
}

c::Expr Vectors::by_lanes(Type type, const Expr& value) const {
  return c::call(helper("by_lanes", type), {lane_count(), one_lane(scalars, loop).value(value)});
}

// Only the vectors that reach over a border are put together lane by lane.
c::Expr Vectors::unevenly(const Expr& value) const {
  const auto [inside, margins] = interior_of(value, {loop});
  Expr is_inside;
  for (const Index& margin : margins) {
    const auto step = margin.step(loop).constant();
    if (!step) return by_lanes(value->type, value);
    is_inside = conjunction(is_inside, test_of(margin + std::min<int64_t>(*step, 0) * (lanes - 1)));
  }
  if (!is_inside || !moves_evenly(inside, loop)) return by_lanes(value->type, value);
  return c::ternary(scalars.value(is_inside), this->value(inside), by_lanes(value->type, value));
}

c::Expr Vectors::guarded_load(const Expr& node) const {
  Parts guard = parts_of(guard_of(node));
  const Expr alike = std::exchange(guard.alike, nullptr);
  const Access& access = node->access;
  const c::Expr anywhere = c::call("tw_beside", {c::variable(access.tensor), scalars.offset(access),
                                                 c::number(node->type.bytes())});
  c::Expr loaded;
  if (!guard.lanes && !guard.rest) {
    loaded = value(expr::with_operands(node, {}));
  } else if (!access.uses(loop)) {
    // One element serves all lanes, and exists if any of them reads it.
    const Type bits = mask_type(node->type.bits);
    const c::Expr reading = mask(guard, bits.bits, true);
    const c::Expr all =
        c::ternary(c::call(helper("any", bits), {reading}), value(expr::with_operands(node, {})),
                   value(expr::number(node->type, 0)));
    loaded = c::cast(type_name(node->type), c::binary("&", c::cast(type_name(bits), all), reading));
  } else if (step_of(scalars.kernel, access, loop) != 1 ||
             scalars.kernel.tensors.at(access.tensor).table_levels != 0) {
    return unevenly(node);
  } else if (guard.lanes && !guard.rest) {
    loaded = c::call(helper("load_lanes", node->type),
                     {anywhere, scalars.index(guard.lanes->begin), live_end(guard.lanes->end)});
  } else {
    loaded =
        c::call(helper("load_where", node->type), {anywhere, mask(guard, node->type.bits, true)});
  }
  return alike ? c::ternary(scalars.value(alike), loaded, value(expr::number(node->type, 0)))
               : loaded;
}

// Where data picks just the row, the lanes are neighbours.
c::Expr Vectors::gather(const Expr& node) const {
  const Gather own = Gather::of(node);
  if (own.guard || varies(own.data) || own.rest.step(loop) != 1) {
    return c::call(helper("from_lanes", node->type),
                   {lane_count(), one_lane(scalars, loop).value(node)});
  }
  std::vector<c::Expr> arguments = {c::unary("&", scalars.gathered(node))};
  if (live_lanes) arguments.push_back(*live_lanes);
  return c::load(type_name(node->type), helper(live_lanes ? "load_part" : "load", node->type),
                 arguments);
}

bool Vectors::varies(const Expr& value) const {
  return expr::uses(value, loop) || contains(expr::loads(value), target) ||
         (reached && may_set_errno(value));
}

// An operand of a vector operator, which broadcasts a scalar by itself.
c::Expr Vectors::mixed(const Expr& value) const {
  if (varies(value)) return this->value(value);
  if (value->type.bits >= 32) return scalars.value(value);
  // A narrow result is promoted, and an element may be a _Bool.
  if (value->kind == ExprKind::Load) return c::cast(value->type.c_name(), scalars.value(value));
  return value->operands.empty() ? scalars.value(value) : this->value(value);
}

// An idle lane may hold the least integer, which traps when it is divided by -1.
c::Expr Vectors::signed_division(const Expr& node) const {
  const Type type = node->type;
  const Expr is_minus_one = expr::binary("==", node->operands[1], expr::integer(type, -1));
  const Expr divisor = expr::select(is_minus_one, expr::integer(type, 1), node->operands[1]);
  c::Expr result = c::binary(node->name, value(node->operands[0]), mixed(divisor));
  if (node->name == "%") return result;
  const Expr sign = expr::select(is_minus_one, expr::integer(type, -1), expr::integer(type, 1));
  return c::cast(type_name(type),
                 c::binary("*", c::cast(type_name(unsigned_type(type)), result), wrapping(sign)));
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
    const Expr goes_on = condition->name == "&&" ? operands[0] : negation(operands[0]);
    return c::binary(condition->name.substr(1), mask(operands[0], bits),
                     under(goes_on).mask(operands[1], bits));
  }
  if (!expr::is_comparison(condition)) {
    return mask(expr::binary("!=", condition, expr::cast(condition->type, expr::integer(kInt, 0))),
                bits);
  }
  if (!varies(condition)) {
    return c::call(helper("splat", mask_type(bits)), {c::unary("-", scalars.value(condition))});
  }
  if (as_test(condition)) {
    const Parts parts = parts_of(condition);
    return parts.rest ? c::unary("-", by_lanes(mask_type(bits), condition)) : mask(parts, bits);
  }
  const int own_bits = operands[0]->type.bits;
  c::Expr own = c::cast(type_name(mask_type(own_bits)),
                        c::binary(condition->name, mixed(operands[0]), mixed(operands[1])));
  return own_bits == bits ? own : converted(own, mask_type(own_bits), mask_type(bits));
}

c::Expr Vectors::converted(const c::Expr& vector, Type from, Type to) const {
  // CPUs convert between floats and integers of 32 bits or more.
  if (from.is_float() != to.is_float() && std::min(from.bits, to.bits) < kInt.bits)
    return converted(converted(vector, from, kInt), kInt, to);
  if (from.bits == to.bits && !from.is_float() && !to.is_float())
    return c::cast(type_name(to), vector);
  if (from.bits > to.bits && !from.is_float() && !to.is_float())
    return c::call(helper("truncated", to), {vector, c::number(from.bits / to.bits)});
  const auto plainly = [&](const c::Expr& own) {
    return from.bits < to.bits ? c::call(helper("widened", to), {own})
                               : c::call("__builtin_convertvector", {own, c::word(type_name(to))});
  };
  if (from.is_float() || !to.is_float()) return plainly(vector);
  return from.kind == Type::Kind::Signed ? plainly(c::call(helper("any_sign", from), {vector}))
                                         : c::call(helper("no_sign", to), {plainly(vector)});
}

c::Expr Vectors::operation(const Expr& node) const {
  if (expr::is_comparison(node) || expr::is_logical(node)) {
    return c::unary("-", mask(node, kInt.bits));
  }
  if (expr::may_overflow(node)) return c::cast(type_name(node->type), wrapping(node));
  if (expr::may_trap(node) && node->type.kind == Type::Kind::Signed) return signed_division(node);
  if (node->kind == ExprKind::Unary) return c::unary(node->name, value(node->operands[0]));
  if (const auto side = fused_operand(node)) {
    return fused_sum(
        shares_no_product ? without_shield(node, *side) : node, *side,
        fmt::format("{}x{}", node->type.name(), lanes), may_skip_barrier,
        [&](const Expr& factor) { return unrounded(factor); },
        [&](const Expr& addend) { return value(addend); });
  }
  if (node->name == "*" && node->type.is_float()) {
    const auto factor = [&](const Expr& own) {
      return varies(own) ? unrounded(own) : scalars.unrounded(own);
    };
    return c::binary("*", factor(node->operands[0]), factor(node->operands[1]));
  }
  // Only a shift count can have another type than the left operand.
  return c::binary(node->name, mixed(node->operands[0]),
                   mixed(expr::cast(node->type, node->operands[1])));
}

c::Expr Vectors::select(const Expr& node) const {
  Parts condition = parts_of(node->operands[0]);
  const Expr alike = std::exchange(condition.alike, nullptr);
  const auto name = extremum(node, watches_nan);
  const auto arm = [&](const Expr& own, const Expr& where) {
    return name || !may_set_errno(own) ? value(own) : under(where).value(own);
  };
  const c::Expr if_false = arm(node->operands[2], negation(node->operands[0]));
  c::Expr chosen = arm(assuming(node->operands[1], conjuncts(alike)), node->operands[0]);
  if (name) {
    chosen = c::call(helper(*name, node->type), {chosen, if_false});
  } else if (condition.lanes || condition.rest) {
    const Type bits = mask_type(node->type.bits);
    const auto blend = [&](const c::Expr& taken) {
      return c::call(helper("select", node->type), {taken, chosen, if_false});
    };
    const auto if_any = [&](const c::Expr& needs_arm, const c::Expr& otherwise) {
      return c::let(type_name(bits), "tw_taken", mask(condition, bits.bits),
                    c::ternary(c::call(helper("any", bits), {needs_arm}),
                               blend(c::word("tw_taken")), otherwise));
    };
    if (condition.rest && is_worth_skipping(node->operands[1], node->operands[2])) {
      chosen = if_any(c::word("tw_taken"), if_false);
    } else if (condition.rest && is_worth_skipping(node->operands[2], node->operands[1])) {
      chosen = if_any(c::unary("~", c::word("tw_taken")), chosen);
    } else {
      chosen = blend(mask(condition, bits.bits));
    }
  }
  return alike ? c::ternary(scalars.value(alike), chosen, if_false) : chosen;
}

// The compiler must see an operand that is the same in all lanes, as it makes x * x of pow(x, 2).
c::Expr Vectors::each_lane(const Expr& call) const {
  const std::vector<Expr> operands = arguments_of(call);
  std::vector<c::Expr> arguments;
  std::vector<c::Expr> elements;
  for (size_t side = 0; side < 2; ++side) {
    // `tw_dated_sqrt` takes the root of the vector itself.
    const bool is_vector =
        side < operands.size() && (call->name == "sqrt" || varies(operands[side]));
    arguments.push_back(value(is_vector ? operands[side] : expr::number(call->type, 0)));
    if (is_vector) elements.push_back(c::word(side == 0 ? "tw_a" : "tw_b"));
    if (!is_vector && side < operands.size()) elements.push_back(scalars.value(operands[side]));
  }
  arguments.push_back(
      library_call(scalars, expr::with_operands(call, arguments_of(call)), elements));
  if (!sets_errno(call)) return c::call(helper("each_lane", call->type), arguments);
  const char* name = "call";
  if (!date_of(call).empty()) {
    arguments.push_back(library_call(one_lane(scalars, loop), call, elements));
    name = call->name == "sqrt" ? "dated_sqrt" : "dated_call";
  }
  arguments.push_back(reached_lanes(call->type.bits));
  return c::call(helper(name, call->type), arguments);
}

c::Expr Vectors::call(const Expr& node) const {
  if (const auto pair =
          joins_factors(node->name) ? neighbouring_factors(*this, node) : std::nullopt)
    return *pair;
  if (const Expr& wide = node->operands[0]; node->name == "saturated" || node->name == "fitting")
    return c::call(helper(node->name + "_" + wide->type.name(), node->type), {value(wide)});
  if (!has_helper(scalars.kernel, node) && (sets_errno(node) || node->name == "pow")) {
    if (node->name != "sqrt" || !date_of(node).empty()) return each_lane(node);
    return c::call(helper("sqrt_where", node->type),
                   {reached_lanes(node->type.bits), value(node->operands[0])});
  }
  return c::call(
      helper(helper_name(scalars.kernel, node), node->type.is_storage() ? kFloat : node->type),
      mapped(node->kind == ExprKind::Call ? arguments_of(node) : node->operands,
             [&](const Expr& operand) { return value(operand); }));
}

c::Expr Vectors::value(const Expr& value) const {
  if (!varies(value)) return c::call(helper("splat", value->type), {scalars.value(value)});
  if (!needs_rounding(scalars.kernel, value)) return unrounded(value);
  return c::call(helper("rounded", value->type), {unrounded(value)});
}

c::Expr Vectors::unrounded(const Expr& value) const {
  if (!varies(value)) return c::call(helper("splat", value->type), {scalars.unrounded(value)});
  switch (value->kind) {
    case ExprKind::IndexValue:
      if (!moves_evenly(value, loop)) return unevenly(value);
      return c::call(helper("ramp", value->type),
                     {scalars.index(value->index), scalars.index(value->index.step(loop))});
    case ExprKind::Load:
      if (guard_of(value)) return guarded_load(value);
      return moves_evenly(value, loop) ? load(value->access) : unevenly(value);
    case ExprKind::Cast:
      if (has_helper(scalars.kernel, value)) return call(value);
      return converted(this->value(value->operands[0]), value->operands[0]->type, value->type);
    case ExprKind::Select:
      return select(value);
    case ExprKind::Call:
      return call(value);
    case ExprKind::Gather:
      return gather(value);
    default:
      return operation(value);
  }
}

c::Expr with_shared_parts(const Vectors& vectors, const Expr& value) {
  Vectors own = vectors;
  own.load = [&](const Access& access) {
    return is_shared_part(access) ? c::word(access.tensor) : vectors.load(access);
  };
  return with_shared_parts(
      vectors.scalars.kernel, value, vectors.loop,
      [&](Type type) { return vectors.type_name(type); },
      [&](const Expr& part) { return own.value(part); });
}

}  // namespace tilewright::codegen
