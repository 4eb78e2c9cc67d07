// `for` loops around statements.
#include "frontend/text/bounds.h"
#include "frontend/text/ranges.h"
#include "frontend/text/statements.h"
#include "frontend/text/targets.h"
#include "ir/analysis/outline.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

// The tensors from outside that the body writes carry values from one iteration to the next.
Scope scope_of_body(Scope& scope, const std::vector<Line>& body, const Location& at) {
  Names state;
  for (const std::string& name : targets_in(body)) {
    const auto found = scope.tensors().find(name);
    if (found == scope.tensors().end() ||
        found->second.state < Scope::TensorSymbol::State::Declared)
      continue;
    start_at_zero(scope, found->second, at);
    scope.kernel().tensors.at(found->second.operand.tensor()).is_defined_once = false;
    state.push_back(name);
  }
  for (auto& [name, symbol] : scope.tensors()) symbol.continued.clear();
  Scope inner = scope;
  for (const std::string& name : state) {
    inner.tensors().at(name).is_variable = true;
    mark_written(scope.tensors().at(name));
  }
  return inner;
}

// A condition that only the smallest tensors meet is a mistake.
bool nearly_always_fails(const Kernel& kernel, const Index& margin, const Loop& counter) {
  if (!is_affine(margin) || !margin.uses(counter.name)) return false;
  isl::set usual = kernel.assumptions;
  for (const Parameter& own : kernel.parameters) {
    if (own.role == Parameter::Role::Size)
      usual = usual.intersect(at_most(2, Index::variable(own.name)));
  }
  return !usual.is_empty() && usual.is_subset(poly::exists(
                                  domain_of({counter}).intersect(less(margin, 0)), {counter.name}));
}

// What the body has found out about the sizes, apart from its counter, holds for the kernel.
void leave_loop(Kernel& kernel, const Loop& counter, size_t first_requirement) {
  IndexValues moving;
  for (const std::string& size : kernel.sizes) {
    if (!kernel.derived_sizes.contains(size)) continue;
    const Index value = kernel.derived_sizes.at(size).substitute(moving);
    if (value.uses(counter.name)) moving[size] = value;
  }
  kernel.sizes = without(without(kernel.sizes, keys_of(moving)), {counter.name});
  for (const std::string& size : keys_of(moving)) kernel.derived_sizes.erase(size);
  const std::vector<Requirement> inner(
      kernel.requirements.begin() + static_cast<ptrdiff_t>(first_requirement),
      kernel.requirements.end());
  kernel.requirements.resize(first_requirement);
  for (const Requirement& requirement : inner) {
    const Index value = requirement.value.substitute(moving);
    if (nearly_always_fails(kernel, value, counter)) throw Error(requirement.message);
    require_signs(kernel, value, {counter}, "in this loop");
    require_throughout(kernel, value, {counter}, requirement.message);
  }
}

}  // namespace

void add_loop(Scope& scope, const Term& range, const std::vector<Line>& body) {
  if (!is_range(range)) fail_at(range.location, "a loop needs a range, as in 'for t < steps'");
  Kernel& kernel = scope.kernel();
  const Loop counter = loop_for(scope, range, {}, {});
  Scope inner = scope_of_body(scope, body, range.location);
  inner.bind(counter.spelling, counter.value());

  Block outer = std::exchange(kernel.body, {});
  const size_t requirements = kernel.requirements.size();
  const isl::set assumptions = kernel.assumptions;
  kernel.sizes.push_back(counter.name);
  kernel.assumptions = assumptions.intersect(domain_of({counter}));
  const bool ever_runs = !kernel.assumptions.is_empty();
  add_lines(inner, body);

  const Names temporaries = kernel.body.buffer_names();
  const std::string name = kernel.names.fresh(kernel.name + "." + counter.name);
  const auto part = std::make_shared<const Kernel>(
      outlined(kernel, name, std::exchange(kernel.body, std::move(outer))));
  for (const std::string& temporary : temporaries) kernel.tensors.erase(temporary);
  kernel.assumptions = assumptions;
  leave_loop(kernel, counter, requirements);
  if (!ever_runs || part->body.nodes.empty()) return;
  kernel.body.nodes.push_back({std::make_shared<CallOp>(
      kernel, name.substr(kernel.name.size() + 1), part, mapped(part->parameters, &Parameter::name),
      Piece::Loop{counter.name, {0, counter.extent}})});
}

}  // namespace tilewright::text
