#include "codegen/guards.h"

#include "codegen/isl_loops.h"
#include "codegen/scalars.h"

namespace tilewright::codegen {
namespace {

// Also declares the derived sizes, once their factors are known to be small enough.
c::Body size_tests(const Kernel& kernel) {
  const Scalars scalars{kernel};
  const Names given = filtered(
      kernel.sizes, [&](const std::string& size) { return !kernel.derived_sizes.contains(size); });
  if (given.empty()) return {};
  const auto unless = [&](const char* test, const std::vector<Index>& values) {
    return give_up_if(c::unary("!", c::call(test, {scalars.index_list(values)})));
  };
  c::Body body = {unless("tw_modest", mapped(given, Index::variable))};
  for (const std::string& size : without(kernel.sizes, given)) {
    const Index& product = kernel.derived_sizes.at(size);
    body.push_back(
        unless("tw_modest_product", mapped(product.terms()[0].factors, [](const auto& factor) {
                 return Index(Index::Term{1, {factor}});
               })));
    body.push_back(c::declare("const tw_index " + size, size, scalars.index(product)));
  }
  return body;
}

c::Body overlap_tests(Unit& unit) {
  const Kernel& kernel = unit.kernel();
  const Scalars scalars{kernel};
  const std::vector<Statement> statements = statements_in(kernel.body);
  const auto memory = [&](const std::string& tensor) { return unit.local(tensor + "_memory"); };
  c::Body body;
  for (const std::string& name : kernel.arguments) {
    const Tensor& tensor = kernel.tensors.at(name);
    const std::vector<Range> box = touched_box(statements, tensor);
    const Access first{name, mapped(box, &Range::begin)};
    const Access last{name, mapped(box, [](const Range& range) { return range.end - 1; })};
    body.push_back(
        c::declare("const tw_memory " + memory(name), memory(name),
                   c::call("tw_memory_of", {c::variable(name), c::number(tensor.type.bytes()),
                                            scalars.offset(first), scalars.offset(last)})));
  }
  Names tested;
  for (const std::string& written : kernel.arguments) {
    if (!writes_to(kernel.body, written)) continue;
    tested.push_back(written);
    std::optional<c::Expr> any;
    for (const std::string& other : without(kernel.arguments, tested)) {
      const c::Expr test =
          c::call("tw_overlap", {c::variable(memory(written)), c::variable(memory(other))});
      any = any ? c::binary("||", *any, test) : test;
    }
    if (any) body.push_back(give_up_if(*any));
  }
  return body;
}

}  // namespace

c::Stmt give_up_if(const c::Expr& condition) {
  return {c::compose("if ({}) return 0;", condition)};
}

c::Body guards(Unit& unit, const Machine& machine) {
  const Kernel& kernel = unit.kernel();
  const Scalars scalars{kernel};
  c::Body body = size_tests(kernel);
  if (kernel.least_work > 0) {
    body.push_back(give_up_if(
        c::binary("<", scalars.work(work_of(kernel.body)), c::number(kernel.least_work))));
  }
  if (machine.isa != Machine::Isa::Portable) body.push_back(give_up_if({"!tw_cpu_fits()"}));
  if (!poly::always().is_subset(kernel.assumptions)) {
    body.push_back(give_up_if(c::unary("!", test_for(kernel.assumptions, poly::always()))));
  }
  append(body, overlap_tests(unit));
  return body;
}

}  // namespace tilewright::codegen
