#include "transform/site.h"

#include "ir/analysis/twin_sums.h"
#include "ir/core/affine.h"
#include "ir/core/conditions.h"
#include "support/error.h"

namespace tilewright::transform {
namespace {

template <typename Predicate>
bool search(Block& block, const Predicate& matches, Site& site) {
  for (size_t index = 0; index < block.nodes.size(); ++index) {
    site.levels.push_back({&block, index});
    if (matches(block.nodes[index])) return true;
    if (TiledLoop* loop = block.nodes[index].loop()) {
      site.enclosing.push_back(loop);
      if (search(loop->body, matches, site)) return true;
      site.enclosing.pop_back();
    }
    site.levels.pop_back();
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

std::vector<TiledLoop*> Site::loops_from(size_t level) const {
  std::vector<TiledLoop*> loops;
  for (; level < levels.size(); ++level) loops.push_back(levels[level].node().loop());
  return loops;
}

Site find_op(Kernel& kernel, const OpPtr& op) {
  return find(kernel, [&](const Node& node) { return node.op() == op; });
}

Site find_loop(Kernel& kernel, int id) {
  return find(kernel,
              [&](const Node& node) { return node.loop() != nullptr && node.loop()->id == id; });
}

void insert_nodes(Block& block, size_t index, const std::vector<Node>& nodes) {
  block.nodes.insert(block.nodes.begin() + static_cast<ptrdiff_t>(index), nodes.begin(),
                     nodes.end());
}

void insert_before(Kernel& kernel, const OpPtr& op, const OpPtr& addition) {
  const auto [block, index] = find_op(kernel, op).levels.back();
  insert_nodes(*block, index, {{addition}});
}

void replace_op(Kernel& kernel, const OpPtr& op, std::vector<Node> replacements) {
  const auto [block, index] = find_op(kernel, op).levels.back();
  Block added{{}, std::move(replacements)};
  for_each_node(added, [&handles = block->nodes[index].handles](Node& node) {
    if (node.op()) node.handles = handles;
  });
  block->nodes.erase(block->nodes.begin() + static_cast<ptrdiff_t>(index));
  insert_nodes(*block, index, added.nodes);
}

void replace_op(Kernel& kernel, const OpPtr& op, const OpPtr& replacement) {
  replace_op(kernel, op, std::vector<Node>{{replacement}});
}

const Nest& as_nest(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest)
    refuse(Reason::Form, "this transform applies to loop nests only, and not to {}", op->text());
  return *nest;
}

bool is_as_written(const Nest& nest) {
  return nest.parts().box.empty() && !nest.registers().is_set() &&
         std::ranges::all_of(nest.statements(), [](const Statement& own) {
           return without(own.loops, keys_of(own.declared_ranges)).empty();
         });
}

const Statement& leading_statement(const Nest& nest) {
  return holds_twin_sums(nest) ? nest.statements().front() : only_statement(nest);
}

const Statement& only_statement(const Nest& nest) {
  if (nest.statements().size() != 1) {
    refuse(
        Reason::Form,
        "this transform needs a nest of one statement, but this one holds {}; distribute it first",
        nest.text());
  }
  return nest.statements().front();
}

void require_unconditional(const Nest& nest, const std::string& tensor) {
  const auto counts = [&](const Access& access) {
    return tensor.empty() || access.tensor == tensor;
  };
  const auto is_guarded = [&](const Expr& node) { return guard_of(node) && counts(node->access); };
  for (const Statement& statement : nest.statements()) {
    if ((statement.stores_conditionally && counts(statement.target)) ||
        std::ranges::any_of(expr::nodes(statement.value), is_guarded))
      refuse(Reason::Form, "{} may touch an element only under a condition", statement.name);
  }
}

void require_iterators(const Op& op, const Names& iterators) {
  const Names available = op.iterators();
  for (const std::string& iterator : iterators) {
    if (!contains(available, iterator)) {
      refuse(Reason::Form, "'{}' is no iterator of this op, which has {}", iterator,
             available.empty() ? "none" : joined(available));
    }
    if (std::ranges::count(iterators, iterator) > 1)
      refuse(Reason::Form, "'{}' is named twice", iterator);
  }
}

OpPtr without_initializers(Kernel& kernel, const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest || nest->has_absorbed()) return op;
  Nest::Parts first = nest->parts();
  Nest::Parts rest = nest->parts();
  std::erase_if(first.statements, std::not_fn(&Statement::is_initializer));
  std::erase_if(rest.statements, std::mem_fn(&Statement::is_initializer));
  if (first.statements.empty() || rest.statements.empty()) return op;
  // Only `align` puts anything else beside an initializer and its reduction.
  const std::vector<Statement>& all = nest->statements();
  if (all.size() > 2 || all.front().target.tensor != all.back().target.tensor) {
    for (const poly::Dependence& own : nest->dependences()) {
      if (!all[own.source.statement].is_initializer() && all[own.sink.statement].is_initializer())
        refuse(Reason::Dependence,
               "the first values cannot be set ahead: {}; distribute the op first",
               poly::describe(own));
    }
  }
  OpPtr remaining = Nest::make(rest);
  insert_before(kernel, op, Nest::make(first));
  replace_op(kernel, op, remaining);
  return remaining;
}

OpPtr with_iterators(Kernel& kernel, const OpPtr& op, const Names& iterators) {
  OpPtr result =
      without(iterators, op->iterators()).empty() ? op : without_initializers(kernel, op);
  require_iterators(*result, iterators);
  return result;
}

Statement with_box_in_part(const Nest::Parts& parts, Statement statement, const Names& kept) {
  for (const std::string& loop : without(keys_of(parts.box), kept)) {
    statement.part =
        statement.part.intersect(inside(Index::variable(loop), parts.box.at(loop).range));
    statement.declared_ranges.erase(loop);
  }
  return statement;
}

std::vector<OpPtr> untiled_writers(Kernel& kernel, const std::string& tensor) {
  std::vector<OpPtr> writers;
  for (const Node& node : kernel.body.nodes) {
    if (nest_or_null(node.op()) && contains(tensors_written(node), tensor))
      writers.push_back(node.op());
  }
  if (writers.empty()) refuse(Reason::Form, "no untiled nest writes '{}'", tensor);
  return writers;
}

Names tensors_copied(const Node& node, std::vector<Access> Origin::* accesses) {
  Names tensors;
  for (const Statement& statement : statements_in(Block{{}, {node}})) {
    for (const Access& access : statement.origin.*accesses) add_once(tensors, access.tensor);
  }
  return tensors;
}

bool outlives(const Kernel& kernel, const OpPtr& nest, const std::string& tensor) {
  if (contains(kernel.arguments, tensor)) return true;
  const std::vector<OpPtr> ops = ops_in(kernel.body);
  return std::any_of(std::ranges::find(ops, nest) + 1, ops.end(), [&](const OpPtr& later) {
    if (!nest_or_null(later) || !contains(tensors_written({later}), tensor))
      return touches({later}, tensor);
    return !poly::trace_values(as_nest(later).references(), tensor).incoming_readers.empty();
  });
}

}  // namespace tilewright::transform
