#include "ir/analysis/locals.h"

namespace tilewright {
namespace {

constexpr int64_t kMostBytes = 2048;

// How many of the first subscripts of each access are just the loops that all users share.
size_t private_levels(const Nest& nest, const Tensor& tensor) {
  size_t levels = tensor.dimensions.size();
  const Statement* first = nullptr;
  for (const Statement& statement : nest.statements()) {
    for (const Access& access : statement.accesses()) {
      if (access.tensor != tensor.name) continue;
      if (first == nullptr) first = &statement;
      const size_t most = std::min(levels, shared_depth(*first, statement));
      for (levels = 0;
           levels < most && access.subscripts[levels] == Index::variable(statement.loops[levels]);)
        ++levels;
    }
  }
  return levels;
}

}  // namespace

std::optional<Tensor> as_local(const Kernel& kernel, const Block& block, const Buffer& buffer) {
  NestPtr user;
  for (const Node& node : block.nodes) {
    if (!touches(node, buffer.name)) continue;
    if (user || !nest_or_null(node.op())) return std::nullopt;
    user = nest_or_null(node.op());
  }
  Tensor storage = storage_of(kernel, buffer);
  if (!user || (user->registers().is_set() && !user->registers().is_outer) || buffer.alias ||
      storage.is_defined_once)
    return std::nullopt;
  const size_t levels = private_levels(*user, storage);
  int64_t elements = 1;
  for (size_t level = storage.dimensions.size(); level-- > 0;) {
    Tensor::Dimension& dimension = storage.dimensions[level];
    if (level < levels) dimension.extent = 1;
    dimension.stride = level < levels ? 0 : elements;
    elements *=
        std::clamp<int64_t>(dimension.extent.constant().value_or(INT64_MAX), 1, kMostBytes + 1);
    if (elements * storage.type.bytes() > kMostBytes) return std::nullopt;
  }
  storage.is_local = true;
  return storage;
}

bool is_variable(const Tensor& tensor) {
  return tensor.is_local && std::ranges::all_of(tensor.shape(), [](const Index& extent) {
           return max(extent, 1) == 1;
         });
}

Names locals_of(const Kernel& kernel, const Block& block) {
  return mapped(
      filtered(block.buffers,
               [&](const Buffer& own) { return as_local(kernel, block, own).has_value(); }),
      &Buffer::name);
}

Names temporaries_in(const Kernel& kernel, const Nest& nest, const std::string& loop,
                     const Names& locals) {
  return filtered(locals, [&](const std::string& name) {
    const Tensor& tensor = kernel.tensors.at(name);
    const size_t levels = private_levels(nest, tensor);
    return std::ranges::all_of(nest.statements(), [&](const Statement& own) {
      const size_t level = position_of(own.loops, loop);
      // A scalar is such a one in the source's loops. Elsewhere its dependences rule vectors out.
      return !own.touches(name) ||
             (level < own.loops.size() && (level < levels || tensor.dimensions.empty()));
    });
  });
}

}  // namespace tilewright
