#include "ir/kernel.h"

namespace tilewright {

Index with_derived_sizes(Kernel& kernel, const Index& index) {
  Index sum = index.offset();
  for (const Index::Term& term : index.terms()) {
    Index product(Index::Term{1, term.factors});
    const Names factors = product.variables();
    if (!is_affine(product) && without(factors, kernel.sizes).empty()) {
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
  isl::set in_row = poly::always();
  for (size_t level = 1; level < access.subscripts.size(); ++level) {
    const auto& [origin, extent] = kernel.tensors.at(access.tensor).dimensions[level];
    in_row = in_row.intersect(inside(access.subscripts[level] - origin, {0, extent}));
  }
  return statement.domain.subtract(in_row);
}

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
