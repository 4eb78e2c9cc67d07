#include "ir/analysis/flat_reads.h"

#include "ir/kernel/values.h"

namespace tilewright {
namespace {

// What `subscript` is the remainder of, in rows of this length. With empty rows, nothing is read.
const Index::Factor* remainder_in(const Index& subscript, const Index& row) {
  if (subscript.terms().size() != 1) return nullptr;
  const auto& factor = subscript.terms().front().factors.front();
  const bool is_remainder = factor->kind == Index::Kind::Mod &&
                            subscript == Index(Index::Term{1, {factor}}) &&
                            max(factor->operands[1], 1) == max(row, 1);
  return is_remainder ? factor.get() : nullptr;
}

Access flattened(const Tensor& tensor, Access access) {
  for (size_t index = 1; index < access.subscripts.size(); ++index) {
    const Index::Factor* remainder =
        remainder_in(access.subscripts[index], tensor.dimensions[index].extent);
    if (remainder == nullptr) continue;
    const Index position = remainder->operands[0];
    const Index rest = access.subscripts[index - 1] - floor_div(position, remainder->operands[1]);
    if (rest.terms().size() >= access.subscripts[index - 1].terms().size()) continue;
    access.subscripts[index - 1] = rest;
    access.subscripts[index] = position;
  }
  return access;
}

}  // namespace

void flatten_reads(Kernel& kernel) {
  Names inputs;
  for (const Parameter& parameter : kernel.parameters) {
    if (parameter.role == Parameter::Role::Input && !kernel.tensors.at(parameter.name).is_strided())
      inputs.push_back(parameter.name);
  }
  change_values(kernel, [&](const Nest&, const Statement& statement) {
    return expr::with_accesses(statement.value, [&](const Access& access) {
      return contains(inputs, access.tensor) ? flattened(kernel.tensors.at(access.tensor), access)
                                             : access;
    });
  });
}

}  // namespace tilewright
