#include "codegen/vector/vector_loop.h"

#include "codegen/vector/inside.h"
#include "codegen/vector/prefetch.h"
#include "codegen/vector/sliding_loop.h"
#include "codegen/vector/vectors.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "ir/core/borders.h"
#include "ir/core/irregular.h"

namespace tilewright::codegen {
namespace {

// From this many vectors on, aligned stores repay a partial first one.
constexpr int64_t kLongRow = 24;

// A gather's subscript is computed lane by lane, from memory.
bool steers_gather(const Expr& value, const std::string& tensor) {
  return std::ranges::any_of(expr::nodes(value), [&](const Expr& node) {
    return node->kind == ExprKind::Gather &&
           contains(mapped(expr::loads(node), &Access::tensor), tensor);
  });
}

// True where `writer` sets a temporary that only this same step goes on to use.
bool is_held(const Kernel& kernel, const std::vector<Instance>& instances, const Instance& writer) {
  const Statement& own = *writer.statement;
  const Access& target = own.target;
  const auto is_subscript = [&](const std::string& loop) {
    return contains(target.subscripts, Index::variable(loop));
  };
  if (contains(kernel.arguments, target.tensor) ||
      kernel.tensors.at(target.tensor).is_defined_once || own.stores_conditionally ||
      own.reads(target.tensor) || !std::ranges::all_of(own.loops, is_subscript))
    return false;
  const c::Expr element = writer.scalars.element(target);
  Names users;
  for (const auto& [statement, scalars] : instances) {
    if (!statement->touches(target.tensor)) continue;
    users.push_back(statement->name);
    const auto is_elsewhere = [&](const Access& access) {
      return access.tensor == target.tensor && scalars.element(access) != element;
    };
    if (users.front() != own.name || has_guards(statement->value) ||
        steers_gather(statement->value, target.tensor) || statement->stores_conditionally ||
        !statement->domain.is_equal(own.domain) || !statement->part.is_equal(own.part) ||
        std::ranges::any_of(statement->accesses(), is_elsewhere))
      return false;
  }
  return std::ranges::all_of(ops_in(kernel.body), [&](const OpPtr& op) {
    const NestPtr nest = nest_or_null(op);
    if (!nest) return !touches({op}, target.tensor);
    return std::ranges::all_of(nest->statements(), [&](const Statement& other) {
      return !other.touches(target.tensor) || contains(users, other.name);
    });
  });
}

// The temporaries that need no memory.
Names held_in_registers(const Kernel& kernel, const std::vector<Instance>& instances) {
  Names held;
  for (const Instance& instance : instances) {
    if (is_held(kernel, instances, instance)) held.push_back(instance.statement->target.tensor);
  }
  return held;
}

// The statements for the live lanes of one vector.
Unit::Outlined one_step(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                        const std::string& suffix) {
  const std::string& loop = nest.registers().vectorized;
  const int lanes = nest.registers().lanes;
  const c::Expr count = unit.variable("lanes");
  const Names held = held_in_registers(unit.kernel(), instances);
  std::map<std::string, std::string> latest;
  c::Body body;
  for (const auto& [statement, scalars] : instances) {
    Vectors vectors{scalars, loop, lanes, statement->target, nullptr, count};
    vectors.shares_no_product =
        instances.size() == 1 && !repeats_in_vectors(*statement, loop, lanes);
    vectors.load = [&](const Access& access) {
      return latest.contains(access.tensor) ? c::variable(latest.at(access.tensor))
                                            : vectors.read(access);
    };
    const std::string& tensor = statement->target.tensor;
    if (!contains(held, tensor)) {
      body.push_back(vectors.assignment(*statement));
      continue;
    }
    const std::string name = unit.fresh(statement->name.substr(0, statement->name.find('.')));
    body.push_back(c::declare("const " + vectors.type_name(statement->value->type),
                              c::variable(name), with_shared_parts(vectors, statement->value)));
    latest[tensor] = name;
  }
  return unit.outline(
      "TW_INLINE void", instances.front().statement->name + suffix,
      fmt::format(
          "{} for {} values of {}, up to {}.",
          joined(mapped(instances, [](const Instance& own) { return own.statement->name; })),
          count.name(), loop, lanes),
      body);
}

// True where no step of `loop` stores to `target` what any step reads.
bool is_other_row(const Access& read, const Access& target, const std::string& loop) {
  if (read.tensor != target.tensor) return true;
  for (size_t level = 0; level < read.subscripts.size(); ++level) {
    const Index& own = read.subscripts[level];
    if (!own.uses(loop) && (own - target.subscripts[level]).constant().value_or(0) != 0)
      return true;
  }
  return false;
}

// Moves the loop's variable on, to within a vector of `stop`.
c::Body run_up_to(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                  const c::Expr& stop) {
  const std::string& loop = nest.registers().vectorized;
  const int lanes = nest.registers().lanes;
  const Unit::Outlined step = one_step(unit, nest, instances, "_vector");
  const auto run = [&](const c::Expr& live) { return step.call({{unit.local("lanes"), live}}); };
  const auto stored = std::ranges::find_if(instances, [&](const Instance& own) {
    return contains(unit.kernel().arguments, own.statement->target.tensor);
  });
  const auto& [first, scalars] = stored == instances.end() ? instances.front() : *stored;
  const c::Expr at = c::variable(loop);
  const c::Expr left = c::binary("-", stop, at);
  c::Body code;
  const Span span = nest.span(*first, loop);
  if (span.capacity.constant().value_or(INT64_MAX) >= kLongRow * lanes &&
      step_of(unit.kernel(), first->target, loop) == 1 &&
      !unit.kernel().tensors.at(first->target.tensor).has_vector_padding) {
    const c::Expr head = unit.variable("head");
    const c::Expr distance =
        c::call("tw_to_boundary", {c::unary("&", scalars.element(first->target)), c::number(lanes),
                                   c::number(first->value->type.bytes())});
    code.push_back(c::declare_index(
        head,
        c::ternary(c::binary("<", left, c::number(kLongRow * lanes)), c::number(0), distance)));
    append(code, {c::if_then(c::binary(">", head, c::number(0)), {c::evaluate(run(head))}),
                  c::assign(at, head, "+=")});
  }
  append(code, sliding_loop(unit, nest, instances, stop));
  const bool can_repeat =
      instances.size() == 1 &&
      std::ranges::all_of(
          expr::loads(first->value),
          [&](const Access& read) { return is_other_row(read, first->target, loop); }) &&
      !first->stores_conditionally && !may_set_errno(first->value) && first->target.uses(loop);
  const c::Expr is_wide = unit.variable("is_wide");
  code.insert(code.begin(),
              c::declare("const int", is_wide, c::binary(">=", left, c::number(lanes))));
  c::Body whole;
  for (const Instance& own : instances)
    append(whole, prefetch_ahead(nest, *own.statement, own.scalars));
  whole.push_back(c::evaluate(run(c::number(lanes))));
  const auto loop_over = [&](int64_t steps) {
    c::Body body = whole;
    for (int64_t done = 1; done < steps; ++done) {
      body.push_back(c::assign(at, c::number(lanes), "+="));
      append(body, whole);
    }
    return c::go_on_while(at, c::binary("<=", at, c::binary("-", stop, c::number(steps * lanes))),
                          lanes, body);
  };
  if (nest.registers().steps > 1) code.push_back(loop_over(nest.registers().steps));
  code.push_back(loop_over(1));
  const c::Expr has_rest = c::binary("<", at, stop);
  c::Stmt rest = c::if_then(has_rest, {c::evaluate(run(left))});
  // To compute some elements twice costs less than to mask each load and the store.
  if (can_repeat) {
    const c::Expr last = step.call(
        {{unit.local("lanes"), c::number(lanes)}, {loop, c::binary("-", stop, c::number(lanes))}});
    rest = c::if_then(c::binary("&&", has_rest, is_wide), {c::evaluate(last)}, {rest});
  }
  code.push_back(rest);
  return code;
}

// The statements away from any border, and the values of the loop that are that far in.
struct Interiors : Inside {
  std::vector<Statement> statements;
};

std::optional<Interiors> inside_of(const std::vector<Instance>& instances,
                                   const std::string& loop) {
  Interiors inside;
  for (const auto& [statement, scalars] : instances) {
    Statement& plain = inside.statements.emplace_back(*statement);
    const auto [value, margins] = interior_of(statement->value, {loop});
    if (statement->stores_conditionally) continue;
    plain.value = value;
    for (const Index& margin : margins) {
      if (!margin.step(loop).constant()) return std::nullopt;
      inside.narrow(margin, loop, scalars);
    }
  }
  return inside.begin || inside.end || inside.exists ? std::optional(inside) : std::nullopt;
}

// The border before the interior, the interior, and the border after it.
c::Body run_in_three_parts(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                           const Interiors& inside, const c::Expr& stop) {
  const c::Expr at = c::variable(nest.registers().vectorized);
  const auto& [only, scalars] = instances.front();
  const auto loop_by = [&](int64_t step, const c::Stmt& body) -> c::Body {
    return {c::go_on_while(at, c::binary("<", at, stop), step, {body})};
  };
  const c::Expr left = c::binary("-", stop, at);
  const int lanes = nest.registers().lanes;
  // Clamped subscripts would be put together lane by lane, at more cost than scalar code. So would
  // the masks for a column or two.
  const bool is_scalar =
      instances.size() == 1 && !moves_evenly(only->value, at.name()) && !inside.exists;
  c::Body edge =
      is_scalar
          ? loop_by(1, scalars.assignment(*only))
          : loop_by(lanes, c::evaluate(one_step(unit, nest, instances, "_border_vector")
                                           .call({{unit.local("lanes"),
                                                   c::call("tw_min", {left, c::number(lanes)})}})));
  if (!is_scalar && instances.size() == 1)
    edge = {c::if_then(c::binary("<=", left, c::number(2)), loop_by(1, scalars.assignment(*only)),
                       edge)};
  const Unit::Outlined border =
      unit.outline("TW_FUNCTION __attribute__((__noinline__)) void", only->name + "_border",
                   "The part of a row that tests its bounds.", edge);

  const c::Expr first = unit.variable(at.name() + "_inside");
  const c::Expr last = unit.variable(at.name() + "_outside");
  c::Body code = inside.declare(first, last, at, stop);
  append(code, {c::evaluate(border.call({{stop.name(), first}})), c::assign(at, first)});
  std::vector<Instance> plain = instances;
  for (size_t index = 0; index < plain.size(); ++index)
    plain[index].statement = &inside.statements[index];
  append(code, run_up_to(unit, nest, plain, last));
  code.push_back(c::evaluate(border.call({{at.name(), last}})));
  return code;
}

// True where one test before the loop can stand for the masks in it.
bool skips_whole_rows(const Statement& statement, const std::string& loop) {
  if (!statement.stores_conditionally) return false;
  const Expr& condition = statement.value->operands[0];
  return !expr::uses(condition, loop) &&
         !contains(mapped(expr::loads(condition), &Access::tensor), statement.target.tensor);
}

}  // namespace

c::Stmt vector_loop(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                    const c::Expr& begin, const c::Expr& end) {
  const std::string& loop = nest.registers().vectorized;
  const c::Expr stop = unit.variable(loop + "_stop");
  c::Body code = {c::declare_index(stop, end), c::declare("tw_index", c::variable(loop), begin)};
  const auto run = [&](const std::vector<Instance>& own) {
    const auto inside = inside_of(own, loop);
    return inside ? run_in_three_parts(unit, nest, own, *inside, stop)
                  : run_up_to(unit, nest, own, stop);
  };
  const auto& [first, scalars] = instances.front();
  if (instances.size() == 1 && skips_whole_rows(*first, loop)) {
    const Expr& condition = first->value->operands[0];
    Statement taken = *first;
    taken.value = assuming(first->value, conjuncts(condition));
    taken.stores_conditionally = false;
    code.push_back(c::if_then(
        c::binary("&&", c::binary("<", c::variable(loop), stop), scalars.value(condition)),
        run({{&taken, scalars}})));
  } else {
    append(code, run(instances));
  }
  return c::block(code);
}

}  // namespace tilewright::codegen
