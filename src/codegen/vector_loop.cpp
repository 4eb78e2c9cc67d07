#include "codegen/vector_loop.h"

#include "codegen/sliding_loop.h"
#include "codegen/vectors.h"

namespace tilewright::codegen {
namespace {

// From this many vectors on, aligned stores repay a partial first one.
constexpr int64_t kLongRow = 24;

}  // namespace

c::Stmt vector_loop(Unit& unit, const Nest& nest, const std::vector<Instance>& instances,
                    const c::Expr& begin, const c::Expr& end) {
  const std::string& loop = nest.registers().vectorized;
  const int lanes = nest.registers().lanes;
  const c::Expr count = c::variable(unit.local("lanes"));
  const c::Body body = mapped(instances, [&](const Instance& instance) {
    const Access& target = instance.statement->target;
    Vectors vectors{instance.scalars, loop, lanes, target, nullptr, count};
    vectors.load = [&](const Access& access) { return vectors.read(access); };
    return vectors.write(target, vectors.value(instance.statement->value));
  });
  const auto& [first, scalars] = instances.front();
  const Unit::Outlined step = unit.outline(
      "TW_INLINE void", first->name + "_vector",
      fmt::format(
          "{} for {} values of {}, up to {}.",
          joined(mapped(instances, [](const Instance& own) { return own.statement->name; })),
          count.text, loop, lanes),
      body);
  const auto run = [&](const c::Expr& live) {
    return c::evaluate(step.call({{count.text, live}}));
  };

  const c::Expr at = c::variable(loop);
  const c::Expr stop = c::variable(unit.local(loop + "_stop"));
  const c::Expr left = c::binary("-", stop, at);
  c::Body code = {c::declare("const tw_index " + stop.text, stop.text, end),
                  c::declare("tw_index " + loop, loop, begin)};
  const Span span = nest.span(*first, loop);
  if (span.capacity.constant().value_or(INT64_MAX) >= kLongRow * lanes &&
      step_of(unit.kernel(), first->target, loop) == 1 &&
      !unit.kernel().tensors.at(first->target.tensor).has_vector_padding) {
    const c::Expr head = c::variable(unit.local("head"));
    const c::Expr distance =
        c::call("tw_to_boundary", {c::unary("&", scalars.element(first->target)), c::number(lanes),
                                   c::number(first->value->type.bytes())});
    code.push_back(c::declare(
        "const tw_index " + head.text, head.text,
        c::ternary(c::binary("<", left, c::number(kLongRow * lanes)), c::number(0), distance)));
    code.push_back(
        {c::compose("if ({0} > 0) {1}, {2} += {0};", head, step.call({{count.text, head}}), at)});
  }
  append(code, sliding_loop(unit, nest, instances, stop));
  code.push_back({c::compose("for (; {0} <= {1}; {0} += {2})", at,
                             c::binary("-", stop, c::number(lanes)), c::number(lanes)),
                  "",
                  true,
                  {run(c::number(lanes))}});
  code.push_back(c::if_then(c::binary("<", at, stop), {run(left)}));
  return {{}, "", true, code};
}

}  // namespace tilewright::codegen
