#pragma once

#include "ir/kernel/kernel.h"

namespace tilewright {

/// Gives each statement of the kernel the value that `change(nest, statement)` returns.
template <typename Change>
void change_values(Kernel& kernel, const Change& change) {
  for_each_node(kernel.body, [&](Node& node) {
    const NestPtr nest = nest_or_null(node.op());
    if (!nest) return;
    const std::vector<Expr> values =
        mapped(nest->statements(), [&](const Statement& own) { return change(*nest, own); });
    if (values == mapped(nest->statements(), &Statement::value)) return;
    Nest::Parts parts = nest->parts();
    for (size_t index = 0; index < values.size(); ++index)
      parts.statements[index].value = values[index];
    node.content = Nest::make(parts);
  });
}

}  // namespace tilewright
