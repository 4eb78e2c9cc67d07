#include "frontend/c/memory/planes.h"

namespace tilewright::clang_c {
namespace {

constexpr size_t kMostPlanes = 4;

// Empty where a loop moves any access from plane to plane, or where none is written.
std::vector<Index> planes_of(const std::vector<Statement>& statements, const std::string& tensor) {
  std::vector<Index> planes;
  bool is_written = false;
  for (const Statement& statement : statements) {
    is_written = is_written || statement.target.tensor == tensor;
    for (const Access& access : statement.accesses()) {
      if (access.tensor != tensor) continue;
      if (access.subscripts.size() < 2 || moves(access.subscripts.front(), statement.loops))
        return {};
      add_once(planes, access.subscripts.front());
    }
  }
  return is_written ? planes : std::vector<Index>{};
}

}  // namespace

Names split_planes(const Kernel& kernel, Tensors& tensors, std::vector<Statement>& statements,
                   const std::string& tensor) {
  const Tensor& whole = kernel.tensors.at(tensor);
  const std::vector<Index> planes = planes_of(statements, tensor);
  const auto is_known_apart = [&](const Index& own) {
    return (own - planes.front()).constant().has_value();
  };
  if (whole.table_levels != 0 || !whole.record.empty() || planes.size() > kMostPlanes ||
      std::ranges::all_of(planes, is_known_apart))
    return {};
  Names names = {tensor};
  while (names.size() < planes.size()) names.push_back(tensors.twin_of(tensor));
  const auto renamed = [&](Access access) {
    if (access.tensor == tensor)
      access.tensor = names[position_of(planes, access.subscripts.front())];
    return access;
  };
  for (Statement& statement : statements) {
    statement.target = renamed(statement.target);
    statement.value = expr::with_accesses(statement.value, renamed);
  }
  return without(names, {tensor});
}

}  // namespace tilewright::clang_c
