#include "ir/lanes/iteration.h"

#include "ir/analysis/borders.h"
#include "ir/analysis/errors.h"
#include "ir/analysis/operands.h"
#include "support/error.h"

namespace tilewright {
namespace {

using Id = ValueGraph::Id;
using Statements = std::span<const Statement>;

// Enough for a window of 7 by 7 on four channels.
constexpr size_t kMostInstances = 256;

// A statement, with a number for each short loop.
struct Instance {
  Access target;
  Expr value;
  bool stores_conditionally;
  const Statement* sum = nullptr;  // For a reduction over the loop, whose term is the value.
};

// Those that the statements touch only to add their terms.
Names summed_tensors(Statements statements, const std::string& loop) {
  Names tensors;
  for (const Statement& own : statements) {
    const auto reduction = sums_over(own, loop) ? as_reduction(own) : std::nullopt;
    if (!reduction) continue;
    const std::string& tensor = own.target.tensor;
    const auto is_apart = [&](const Statement& other) {
      return &other == &own || !other.touches(tensor);
    };
    if (std::ranges::all_of(statements, is_apart) &&
        !contains(mapped(expr::loads(reduction->term), &Access::tensor), tensor))
      tensors.push_back(tensor);
  }
  return tensors;
}

class Execution {
 public:
  Execution(const Kernel& kernel, const Nest& nest, const std::string& loop, const Names& locals)
      : kernel_(kernel), nest_(nest), loop_(loop), locals_(locals), result_{ValueGraph(loop)} {}

  Iteration run(Statements statements) {
    sums_ = summed_tensors(statements, loop_);
    write_out(statements, position_of(statements.front().loops, loop_) + 1, {});
    for (Instance& own : instances_) {
      leave_borders(own);
      if (!own.stores_conditionally && own.sum == nullptr) add_once(result_.certain, own.target);
      for (const Expr& node : expr::nodes(own.value)) {
        if (node->kind == ExprKind::Load && !guard_of(node) &&
            !(own.stores_conditionally && node->access == own.target))
          add_once(result_.certain, node->access);
      }
      // Its test reads the element, or else would have a guard.
      for (const Expr& node :
           own.stores_conditionally ? expr::nodes(own.value->operands[0]) : std::vector<Expr>{}) {
        if (node->kind == ExprKind::Load && !guard_of(node))
          add_once(result_.certain, node->access);
      }
      add_once(written_, own.target.tensor);
    }
    for (const Instance& own : instances_) execute(own);
    std::erase_if(result_.stores,
                  [&](const Iteration::Store& own) { return is_local(own.target); });
    if (result_.stores.empty() && result_.sums.empty())
      refuse(Reason::Form, "'{}' stores nothing", loop_);
    return std::move(result_);
  }

 private:
  void write_out(Statements statements, size_t level, IndexValues at) {
    for (size_t count = 1; !statements.empty();
         statements = statements.subspan(std::exchange(count, 1))) {
      const Statement& first = statements.front();
      if (first.loops.size() == level) {
        if (instances_.size() == kMostInstances)
          refuse(Reason::Limit, "at most {} statements can be written out", kMostInstances);
        const auto reduction =
            contains(sums_, first.target.tensor) ? as_reduction(first) : std::nullopt;
        instances_.push_back({expr::substitute(first.target, at),
                              expr::substitute(reduction ? reduction->term : first.value, at),
                              first.stores_conditionally && !reduction,
                              reduction ? &first : nullptr});
        continue;
      }
      while (count < statements.size() && shared_depth(first, statements[count]) > level) ++count;
      const std::string& loop = first.loops[level];
      const Range range = nest_.span(first, loop).range;
      const auto trips = range.extent().constant();
      if (!trips)
        refuse(Reason::Form, "'{}' lies in '{}', and has no constant length", loop, loop_);
      for (int64_t step = 0; step < *trips; ++step) {
        at[loop] = range.begin + step;
        write_out(statements.first(count), level + 1, at);
      }
    }
  }

  bool is_local(const Access& access) const { return contains(locals_, access.tensor); }

  void leave_borders(Instance& own) {
    const auto inside = [&](const Expr& value) {
      const Interior interior = interior_of(value, {loop_});
      for (const Index& margin : interior.margins) {
        if (!margin.step(loop_).constant())
          refuse(Reason::Form, "a bounds test does not move evenly along '{}'", loop_);
        add_once(result_.margins, margin);
      }
      return interior.value;
    };
    // A temporary keeps its old value instead.
    own.stores_conditionally = own.stores_conditionally && !is_local(own.target);
    if (!own.stores_conditionally) {
      own.value = inside(own.value);
      return;
    }
    const std::vector<Expr> choice = own.value->operands;
    own.value = expr::select(choice[0], inside(choice[1]), choice[2]);
  }

  Iteration::Store* latest_store(const Access& access) {
    Iteration::Store* found = nullptr;
    for (Iteration::Store& store : result_.stores) {
      if (store.target == access) {
        found = &store;
      } else if (!are_apart(store.target, access)) {
        refuse(Reason::Dependence, "{} and {} may be the same element", store.target.text(),
               access.text());
      }
    }
    return found;
  }

  void require_lanes(const Access& access, bool is_masked) const {
    const Tensor& tensor = kernel_.tensors.at(access.tensor);
    if (!moves_evenly(expr::load(tensor.type, access), loop_) || changes_row(tensor, access, loop_))
      refuse(Reason::Form, "the elements of {} are not evenly spaced", access.text());
    if (is_masked && (step_of(kernel_, access, loop_) != 1 || tensor.table_levels != 0)) {
      refuse(Reason::Form, "{} is touched only under a condition, and does not run along '{}'",
             access.text(), loop_);
    }
  }

  Id load(const Expr& node) {
    ValueGraph& graph = result_.graph;
    const Access& access = node->access;
    const Expr guard = guard_of(node);
    const Iteration::Store* store = latest_store(access);
    if (store != nullptr && store->condition)
      refuse(Reason::Form, "{} is read after a store under a condition", access.text());
    const auto or_zero = [&](Id loaded) {
      if (!guard_of(assuming(node, facts_))) return loaded;
      const Expr zero = expr::number(node->type, 0);
      return graph.apply(expr::select(guard, zero, zero), {value(guard), loaded, graph.leaf(zero)});
    };
    if (store != nullptr) return or_zero(store->value);
    if (is_local(access) && contains(written_, access.tensor))
      return graph.leaf(expr::number(node->type, 0));
    if (is_local(access) && access.uses(loop_))
      refuse(Reason::Form, "'{}' is set outside '{}'", access.tensor, loop_);
    add_once(result_.loads, access);
    if (!guard || contains(result_.certain, access)) {
      require_lanes(access, false);
      return or_zero(graph.leaf(expr::with_operands(node, {})));
    }
    const Id test = value(guard);
    require_lanes(access, graph[test].varies);
    if (!graph[test].varies && access.uses(loop_) && !has_only_tests(guard))
      refuse(Reason::Form, "a test on data skips all of '{}'", loop_);
    return graph.apply(node, {test});
  }

  Id value(const Expr& node) {
    if (node->type.is_storage() || sets_errno(node))
      refuse(Reason::Form, "{} needs a vector loop of its own", expr::text(node));
    if (node->kind == ExprKind::Load) return load(node);
    if (node->operands.empty() || as_test(node)) {
      if (!moves_evenly(node, loop_))
        refuse(Reason::Form, "{} does not move evenly along '{}'", expr::text(node), loop_);
      const auto number = node->index.constant();
      return node->kind == ExprKind::IndexValue && number
                 ? result_.graph.integer(node->type, *number)
                 : result_.graph.leaf(node);
    }
    std::vector<Id> operands;
    operands.reserve(node->operands.size());
    for (size_t at = 0; at < node->operands.size(); ++at) operands.push_back(operand(node, at));
    return result_.graph.apply(node, operands);
  }

  Id operand(const Expr& node, size_t at) {
    const size_t known = facts_.size();
    if (is_conditional(node, at)) {
      const Expr& test = node->operands.front();
      append(facts_, conjuncts(at == 2 || node->name == "||" ? negation(test) : test));
    }
    const Id id = value(node->operands[at]);
    facts_.resize(known);
    return id;
  }

  void add_term(const Instance& own) {
    const Combiner combiner = as_reduction(*own.sum).value_or(Reduction{}).combiner;
    const Id term = value(own.value);
    const auto known = std::ranges::find(result_.sums, own.target, &Iteration::Sum::target);
    if (known == result_.sums.end() || combiner != Combiner::Sum) {
      result_.sums.push_back({own.sum, own.target, combiner, term});
    } else {
      known->term = result_.graph.binary("+", own.value->type, known->term, term);
    }
  }

  void execute(const Instance& own) {
    ValueGraph& graph = result_.graph;
    if (own.sum != nullptr) return add_term(own);
    if (!own.target.uses(loop_) && !is_local(own.target))
      refuse(Reason::Dependence, "all iterations of '{}' store to {}", loop_, own.target.text());
    Iteration::Store store{own.target};
    if (own.stores_conditionally) store.condition = value(own.value->operands[0]);
    store.value = own.stores_conditionally ? operand(own.value, 1) : value(own.value);
    Iteration::Store* before = latest_store(own.target);
    if (before != nullptr && store.condition) {
      const Id holds = *store.condition;
      store.value = graph.apply(own.value, {holds, store.value, before->value});
      store.condition.reset();
      if (before->condition) store.condition = graph.binary("||", kInt, holds, *before->condition);
    }
    if (store.condition && !graph[*store.condition].varies)
      refuse(Reason::Form, "a test skips all of '{}'", loop_);
    if (is_local(own.target)) {
      result_.names.emplace(store.value,
                            own.target.tensor.substr(0, own.target.tensor.find("_expanded")));
    } else {
      require_lanes(own.target, store.condition.has_value());
    }
    (before != nullptr ? *before : result_.stores.emplace_back()) = store;
  }

  const Kernel& kernel_;
  const Nest& nest_;
  const std::string& loop_;
  const Names& locals_;
  std::vector<Instance> instances_;
  Names sums_;
  Names written_;
  std::vector<Expr> facts_;  // What holds wherever the current value is used.
  Iteration result_;
};

}  // namespace

bool sums_over(const Statement& statement, const std::string& loop) {
  if (statement.target.uses(loop) || statement.value->type.is_float()) return false;
  const auto reduction = as_reduction(statement);
  return reduction && reduction->combiner != Combiner::Product;
}

bool are_apart(const Access& first, const Access& second) {
  if (first.tensor != second.tensor) return true;
  for (size_t level = 0; level < first.subscripts.size(); ++level) {
    if ((first.subscripts[level] - second.subscripts[level]).constant().value_or(0) != 0)
      return true;
  }
  return false;
}

Iteration iteration_of(const Kernel& kernel, const Nest& nest, Statements statements,
                       const std::string& loop, const Names& locals) {
  // A temporary gets no memory, so no other statement may need it.
  const Names temporaries = without(locals, summed_tensors(statements, loop));
  for (const Statement& other : nest.statements()) {
    const auto is_other = [&](const Statement& own) { return own.name == other.name; };
    for (const Statement& own : statements) {
      if (contains(temporaries, own.target.tensor) && other.touches(own.target.tensor) &&
          std::ranges::none_of(statements, is_other))
        refuse(Reason::Form, "'{}' is used outside '{}'", own.target.tensor, loop);
    }
  }
  return Execution(kernel, nest, loop, locals).run(statements);
}

}  // namespace tilewright
