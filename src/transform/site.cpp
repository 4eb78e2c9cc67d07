#include "transform/site.h"

#include "support/error.h"

namespace tilewright::transform {
namespace {

template <typename Predicate>
bool search(Block& block, const Predicate& matches, Site& site) {
  for (size_t index = 0; index < block.nodes.size(); ++index) {
    if (matches(block.nodes[index])) {
      site.block = &block;
      site.index = index;
      return true;
    }
    if (auto* loop = std::get_if<TiledLoop>(&block.nodes[index].content)) {
      site.enclosing.push_back(loop);
      if (search(loop->body, matches, site)) return true;
      site.enclosing.pop_back();
    }
  }
  return false;
}

template <typename Predicate>
Site find(Kernel& kernel, const Predicate& matches) {
  Site site;
  if (!search(kernel.body, matches, site)) throw std::logic_error("a handle outlived its node");
  return site;
}

}  // namespace

Site find_op(Kernel& kernel, const OpPtr& op) {
  return find(kernel, [&](const Node& node) {
    const auto* candidate = std::get_if<OpPtr>(&node.content);
    return candidate != nullptr && *candidate == op;
  });
}

Site find_loop(Kernel& kernel, int id) {
  return find(kernel, [&](const Node& node) {
    const auto* loop = std::get_if<TiledLoop>(&node.content);
    return loop != nullptr && loop->id == id;
  });
}

void replace_op(Kernel& kernel, const OpPtr& op, const std::vector<OpPtr>& replacements) {
  const Site site = find_op(kernel, op);
  std::vector<Node>& nodes = site.block->nodes;
  auto place = nodes.erase(nodes.begin() + static_cast<ptrdiff_t>(site.index));
  for (const OpPtr& replacement : replacements) place = nodes.insert(place, Node{replacement}) + 1;
}

const Nest& as_nest(const OpPtr& op) {
  const auto* nest = dynamic_cast<const Nest*>(op.get());
  if (nest == nullptr) fail("this transform applies to loop nests only");
  return *nest;
}

const Statement& only_statement(const Nest& nest) {
  if (nest.statements().size() != 1) {
    fail("this transform needs a nest of one statement, but this one holds {}; distribute it first",
         joined(mapped(nest.statements(), &Statement::name)));
  }
  return nest.statements().front();
}

void require_iterators(const Op& op, const Names& iterators) {
  const Names available = op.iterators();
  for (const std::string& iterator : iterators) {
    if (!contains(available, iterator)) {
      fail("'{}' is no iterator of this op, which has {}", iterator,
           available.empty() ? "none" : joined(available));
    }
    if (std::ranges::count(iterators, iterator) > 1) fail("'{}' is named twice", iterator);
  }
}

std::vector<OpPtr> untiled_writers(Kernel& kernel, const std::string& tensor) {
  std::vector<OpPtr> writers;
  for (const Node& node : kernel.body.nodes) {
    const auto* op = std::get_if<OpPtr>(&node.content);
    if (op != nullptr && contains(mapped((*op)->writes(), &Access::tensor), tensor)) {
      writers.push_back(*op);
    }
  }
  if (writers.empty()) fail("no untiled nest writes '{}'", tensor);
  return writers;
}

bool outlives(const Kernel& kernel, const OpPtr& nest, const std::string& tensor) {
  if (contains(kernel.arguments, tensor)) return true;
  const std::vector<OpPtr> ops = ops_in(kernel.body);
  return std::any_of(std::ranges::find(ops, nest) + 1, ops.end(), [&](const OpPtr& later) {
    if (!contains(mapped(later->writes(), &Access::tensor), tensor)) return touches(*later, tensor);
    return !poly::trace_values(as_nest(later).references(), tensor).incoming_readers.empty();
  });
}

void drop_unused_buffers(Kernel& kernel) {
  const std::vector<OpPtr> ops = ops_in(kernel.body);
  std::erase_if(kernel.body.buffers, [&](const std::string& buffer) {
    return std::ranges::none_of(ops, [&](const OpPtr& op) { return touches(*op, buffer); });
  });
}

}  // namespace tilewright::transform
