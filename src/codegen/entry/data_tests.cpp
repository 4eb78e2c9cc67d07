#include "codegen/entry/data_tests.h"

#include <ranges>

#include "codegen/entry/guards.h"
#include "codegen/tree/scalars.h"
#include "ir/analysis/operands.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

constexpr int64_t kSamples = 50;

Names loops_read(const DataTest& test) {
  return filtered(keys_of(test.loops),
                  [&](const std::string& loop) { return expr::uses(test.condition, loop); });
}

// The source reads the data only where its statement has instances.
c::Expr has_instances(const Scalars& scalars, const std::map<std::string, Range>& loops) {
  Index least = 0;
  for (const auto& [loop, range] : loops) least = min(least, range.extent() - 1);
  return scalars.value(test_of(least));
}

c::Expr holds(const Scalars& scalars, const DataTest& test) {
  return c::binary("!=", scalars.value(test.condition), c::number(0));
}

c::Body witness_test(Unit& unit, const DataTest& test, const Names& shared) {
  const Scalars scalars{unit.kernel()};
  const c::Expr found = unit.variable("is_touched");
  c::Body body = {c::assign(found, holds(scalars, test))};
  for (const std::string& loop : without(loops_read(test), shared)) {
    const Range& range = test.loops.at(loop);
    const c::Expr goes_on = c::binary("&&", c::unary("!", found),
                                      c::binary("<", c::variable(loop), scalars.index(range.end)));
    body = {c::for_while(loop, scalars.index(range.begin), goes_on, c::number(1), body)};
  }
  body.insert(body.begin(), c::declare("int", found, c::number(0)));
  body.push_back(give_up_if(c::unary("!", found), Status::WrongData));
  const Names loops = in_memory_order(shared, test.condition);
  for (const std::string& loop : std::views::reverse(loops))
    body = {scalars.loop(loop, test.loops.at(loop), body)};
  return {c::if_then(has_instances(scalars, test.loops), body)};
}

}  // namespace

c::Body sample_density(Unit& unit) {
  const c::Expr density = unit.variable("density");
  const std::vector<DataTest>& tests = unit.kernel().data_tests;
  c::Body code = {c::declare("tw_index", density, c::number(tests.empty() ? 100 : 0))};
  if (tests.empty()) return code;
  const Scalars scalars{unit.kernel()};
  const std::string sample = unit.local("sample");
  c::Body body;
  for (const std::string& loop : loops_read(tests.front())) {
    const Range& range = tests.front().loops.at(loop);
    body.push_back(c::declare_index(
        c::variable(loop),
        c::call("tw_sample", {c::variable(sample), c::number(std::ssize(body)),
                              scalars.index(range.begin), scalars.index(range.end)})));
  }
  body.push_back(
      c::if_then(holds(scalars, tests.front()),
                 {c::assign(density, c::binary("+", density, c::number(100 / kSamples)))}));
  code.push_back(c::if_then(has_instances(scalars, tests.front().loops),
                            {scalars.loop(sample, {0, kSamples}, body)}));
  return code;
}

c::Body table_tests(const Kernel& kernel) {
  c::Body code;
  const Scalars scalars{kernel};
  for (const auto& [name, tensor] : kernel.tensors) {
    for (const auto& [at, value] : tensor.contents) {
      const Expr element = expr::load(tensor.type, {name, {at.begin(), at.end()}});
      code.push_back(
          give_up_if(scalars.value(expr::binary("!=", element, expr::integer(tensor.type, value))),
                     Status::WrongData));
    }
  }
  return code;
}

c::Body quad_tests(const Kernel& kernel) {
  c::Body code;
  const Scalars scalars{kernel};
  for (const auto& [access, row, loops] : kernel.quad_factors) {
    const Range& along = loops.at(row);
    const c::Expr first =
        c::unary("&", scalars.element(expr::substitute(access, {{row, along.begin}})));
    c::Body body = {
        give_up_if(c::unary("!", c::call("tw_fits_quads", {first, scalars.index(along.extent())})),
                   Status::WrongCpu)};
    Names outer = filtered(without(keys_of(loops), {row}),
                           [&](const std::string& loop) { return access.uses(loop); });
    // The loop of the first subscript goes outside.
    for (const Index& subscript : std::views::reverse(access.subscripts)) {
      for (const std::string& loop :
           filtered(outer, [&](const std::string& own) { return subscript.uses(own); })) {
        body = {scalars.loop(loop, loops.at(loop), body)};
        outer = without(outer, {loop});
      }
    }
    code.push_back(c::if_then(has_instances(scalars, loops), body));
  }
  return code;
}

c::Body witness_tests(Unit& unit) {
  c::Body code;
  for (const DataTest& test : unit.kernel().data_tests) {
    for (const Names& shared : test.witnesses) append(code, witness_test(unit, test, shared));
  }
  return code;
}

}  // namespace tilewright::codegen
