#include "ir/kernel.h"

namespace tilewright {

std::vector<OpPtr> ops_in(const Block& block) {
  std::vector<OpPtr> ops;
  for (const Node& node : block.nodes) {
    if (const auto* loop = std::get_if<TiledLoop>(&node.content)) {
      append(ops, ops_in(loop->body));
    } else {
      ops.push_back(std::get<OpPtr>(node.content));
    }
  }
  return ops;
}

std::vector<Statement> statements_in(const Block& block) {
  std::vector<Statement> statements;
  for (const OpPtr& op : ops_in(block)) {
    if (const auto* nest = dynamic_cast<const Nest*>(op.get())) {
      append(statements, nest->statements());
    }
  }
  return statements;
}

bool touches(const Op& op, const std::string& tensor) {
  return contains(mapped(op.reads(), &Access::tensor), tensor) ||
         contains(mapped(op.writes(), &Access::tensor), tensor);
}

bool writes_to(const Block& block, const std::string& tensor) {
  return std::ranges::any_of(ops_in(block), [&](const OpPtr& op) {
    return contains(mapped(op->writes(), &Access::tensor), tensor);
  });
}

bool has_parallel_loop(const Block& block) {
  return std::ranges::any_of(block.nodes, [](const Node& node) {
    const auto* loop = std::get_if<TiledLoop>(&node.content);
    return loop != nullptr && (loop->grain || has_parallel_loop(loop->body));
  });
}

std::vector<Volume> work_of(const Block& block) {
  std::vector<Volume> work;
  for (const Node& node : block.nodes) {
    const auto* loop = std::get_if<TiledLoop>(&node.content);
    append(work, loop != nullptr ? loop->work : std::get<OpPtr>(node.content)->work());
  }
  return work;
}

}  // namespace tilewright
