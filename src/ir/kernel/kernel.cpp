#include "ir/kernel/kernel.h"

#include <ranges>

#include "ir/core/borders.h"
#include "support/error.h"

namespace tilewright {

void require(Kernel& kernel, const Index& value, const std::string& message) {
  if (value.constant().value_or(0) < 0) throw Error(message);
  if (value.constant() || contains(mapped(kernel.requirements, &Requirement::value), value)) return;
  if (kernel.is_function && is_affine(value)) {
    const isl::set holds = at_most(0, value);
    if (kernel.assumptions.is_subset(holds)) return;
    if (kernel.assumptions.is_disjoint(holds)) throw Error(message);
    kernel.assumptions = kernel.assumptions.intersect(holds).coalesce();
  }
  kernel.requirements.push_back({value, message});
}

std::vector<Range> argument_box(const Kernel& kernel, const std::string& argument) {
  return kernel.is_function ? kernel.tensors.at(argument).ranges() : kernel.touched.at(argument);
}

Index step_of(const Kernel& kernel, const Access& access, const std::string& loop) {
  const Tensor& tensor = kernel.tensors.at(access.tensor);
  if (changes_row(tensor, access, loop)) return Index::variable("#row distance");
  return tensor.offset_of(access.subscripts).step(loop);
}

bool changes_row(const Tensor& tensor, const Access& access, const std::string& loop) {
  return std::ranges::any_of(access.subscripts | std::views::take(tensor.table_levels),
                             [&](const Index& subscript) { return subscript.uses(loop); });
}

bool is_strided(const Kernel& kernel, const Access& access, const std::string& loop) {
  const Expr inside = interior_of(expr::load(kInt, access), {loop}).value;
  return std::abs(step_of(kernel, inside->access, loop).constant().value_or(2)) > 1;
}

Tensor storage_of(const Kernel& kernel, const Buffer& buffer) {
  Tensor tensor = kernel.tensors.at(buffer.name);
  if (buffer.part) tensor.dimensions = *buffer.part;
  return tensor;
}

std::vector<Parameter> public_parameters(const Kernel& kernel) {
  return filtered(kernel.parameters,
                  [&](const Parameter& own) { return !kernel.stored.contains(own.name); });
}

size_t end_of_weights(const Kernel& kernel) {
  size_t end = 0;
  for (const auto& [name, offset] : kernel.stored)
    end = std::max<size_t>(end, (kernel.tensors.at(name).bytes() + offset).offset());
  return end;
}

std::string_view stored_bytes(const Kernel& kernel, const std::string& tensor) {
  return kernel.weights->bytes(end_of_weights(kernel))
      .substr(kernel.stored.at(tensor), kernel.tensors.at(tensor).bytes().offset());
}

Index with_derived_sizes(Kernel& kernel, const Index& index) {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product(Index::Term{1, term.factors});
    // isl then still knows which operand bounds it, or how a quotient relates to its dividend.
    const Index::Factor& first = *term.factors.front();
    if (kernel.is_function && term.factors.size() == 1 && !is_affine(product) &&
        (first.kind == Index::Kind::Min || first.kind == Index::Kind::Max ||
         first.operands[1].constant())) {
      const Index left = with_derived_sizes(kernel, first.operands[0]);
      product = Index::apply(first.kind, left, with_derived_sizes(kernel, first.operands[1]));
    }
    const Names factors = product.variables();
    if (!is_affine(product) && without(factors, kernel.sizes).empty()) {
      // A function's callers work each one out from its own sizes, in one step.
      if (kernel.is_function) product = product.substitute(kernel.derived_sizes);
      auto known = std::ranges::find(kernel.derived_sizes, product,
                                     [](const auto& entry) { return entry.second; });
      if (known == kernel.derived_sizes.end()) {
        kernel.sizes.push_back(kernel.names.fresh(joined(factors, "_by_")));
        known = kernel.derived_sizes.emplace(kernel.sizes.back(), product).first;
      }
      product = Index::variable(known->first);
    }
    sum = sum + product * term.coefficient;
  }
  return sum;
}

std::vector<Range> touched_box(const std::vector<Statement>& statements, const Tensor& tensor) {
  std::vector<Range> box;
  for (const Statement& statement : statements) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor == tensor.name) statement.widen(box, access);
    }
  }
  box.resize(tensor.dimensions.size());
  return box;
}

isl::set leaves_row(const Kernel& kernel, const Statement& statement, const Access& access) {
  const Tensor& tensor = kernel.tensors.at(access.tensor);
  if (tensor.is_strided()) return poly::never();
  isl::set in_row = poly::always();
  for (size_t level = tensor.table_levels + 1; level < access.subscripts.size(); ++level) {
    const auto& [origin, extent, stride] = tensor.dimensions[level];
    in_row = in_row.intersect(inside(access.subscripts[level] - origin, {0, extent}));
  }
  return statement.instances_with(access).subtract(in_row);
}

}  // namespace tilewright
