#include "support/error.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

bool may_coincide(const Statement& statement, const Access& access, const Access& element) {
  if (access.tensor != element.tensor) return false;
  isl::set instances = statement.domain;
  for (size_t index = 0; index < access.subscripts.size(); ++index) {
    const Index distance = access.subscripts[index] - element.subscripts[index];
    if (is_affine(distance)) instances = instances.intersect(equal(distance, 0));
  }
  return !instances.is_empty();
}

// `span` runs from the first statement that touches the temporary to the last, which stores it.
void require_free_element(const std::vector<Statement>& span, const std::string& temporary) {
  const Statement& first = span.front();
  const Statement& last = span.back();
  if (first.target.tensor != temporary || first.reads(temporary) || first.loops != last.loops ||
      shared_depth(first, last) != last.loops.size() || last.target.tensor == temporary ||
      last.stores_conditionally || !first.domain.is_equal(last.domain)) {
    refuse(Reason::Form, "'{}' is not set and then stored, once each, in the same iterations",
           temporary);
  }
  for (const Statement& statement : span) {
    std::vector<Access> others = expr::loads(statement.value);
    if (&statement == &first) continue;
    if (&statement != &last) others.push_back(statement.target);
    for (const Access& access : others) {
      if (access.tensor == temporary &&
          (access != first.target || !statement.domain.is_subset(last.domain)))
        refuse(Reason::Dependence, "{} uses what another iteration left in '{}'", statement.name,
               temporary);
      if (may_coincide(statement, access, last.target))
        refuse(Reason::Dependence, "{} may touch {} before it is stored", statement.name,
               last.target.text());
    }
  }
}

}  // namespace

void in_place(Kernel& kernel, const std::string& tensor) {
  const OpPtr op = untiled_writers(kernel, tensor).front();
  const Nest& nest = as_nest(op);
  if (nest.registers().is_set())
    refuse(Reason::Form, "in_place must come before unroll and vectorize");
  const auto touches_it = [&](const OpPtr& other) { return touches({other}, tensor); };
  if (contains(kernel.arguments, tensor) || filtered(ops_in(kernel.body), touches_it).size() > 1)
    refuse(Reason::Dependence, "'{}' is needed outside its nest", tensor);

  Nest::Parts parts = nest.parts();
  std::vector<Statement>& statements = parts.statements;
  const auto touching = [&](const Statement& statement) { return statement.touches(tensor); };
  const std::vector<Statement> span(
      std::ranges::find_if(statements, touching),
      std::find_if(statements.rbegin(), statements.rend(), touching).base());
  require_free_element(span, tensor);
  const Access& element = span.back().target;
  // A _Bool has the type of a byte, and would keep just one bit of it.
  const Tensor& home = kernel.tensors.at(element.tensor);
  const Tensor& temporary = kernel.tensors.at(tensor);
  if (home.type != temporary.type || (home.type.bits == 8 && home.c_type != temporary.c_type))
    refuse(Reason::Form, "'{}' and '{}' differ in type", tensor, element.tensor);

  const auto moved = [&](const Access& access) {
    return access.tensor == tensor ? element : access;
  };
  for (Statement& statement : statements) {
    statement.target = moved(statement.target);
    statement.value = expr::with_accesses(statement.value, moved);
  }
  const auto does_nothing = [](const Statement& statement) {
    return expr::same(statement.value, expr::load(statement.value->type, statement.target));
  };
  if (!std::ranges::all_of(statements, does_nothing)) {
    for (const Statement& idle : filtered(statements, does_nothing))
      kernel.dissolved.push_back(idle.origin.statement);
    std::erase_if(statements, does_nothing);
  }
  replace_op(kernel, op, Nest::make(parts));
}

}  // namespace tilewright::transform
