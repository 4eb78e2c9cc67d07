#include "ir/lanes/iteration.h"

#include "ir/analysis/errors.h"
#include "ir/analysis/locals.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/pairs.h"
#include "ir/core/borders.h"
#include "ir/core/irregular.h"
#include "ir/lanes/phases.h"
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
  bool stores_conditionally = false;
  const Statement* sum = nullptr;  // For a reduction over the loop, whose term is the value.
  std::optional<Access> carried;   // For a scan.
  const Search* search = nullptr;  // For a search, whose candidate is the value.
};

class Execution {
 public:
  Execution(const Kernel& kernel, const Nest& nest, const std::string& loop,
            const Names& temporaries)
      : kernel_(kernel),
        nest_(nest),
        loop_(loop),
        temporaries_(temporaries),
        result_{ValueGraph(loop)} {}

  Iteration run(Statements statements) {
    for (const Statement& own : statements) {
      if (!contains(own.loops, loop_) ||
          position_of(own.loops, loop_) != position_of(statements.front().loops, loop_))
        refuse(Reason::Form, "{} does not lie in '{}'", own.name, loop_);
    }
    sums_ = summed_tensors(statements, loop_);
    scans_ = scans_in(statements, loop_);
    searches_ = searches_in(statements, loop_);
    if (scans_.empty() && searches_.empty()) result_.period = period_of(kernel_, statements, loop_);
    for (; phase_ < result_.period; ++phase_)
      write_out(statements, position_of(statements.front().loops, loop_) + 1, {});
    for (Instance& own : instances_) {
      leave_borders(own);
      own.value = with_partners(kernel_, own.value, loop_, result_.certain);
      if (!own.stores_conditionally && own.sum == nullptr && own.search == nullptr)
        add_once(result_.certain, own.target);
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
                  [&](const Iteration::Store& own) { return is_temporary(own.target); });
    const bool has_effects = !result_.stores.empty() || !result_.sums.empty() || !scans_.empty();
    if (!has_effects && searches_.empty()) refuse(Reason::Form, "'{}' stores nothing", loop_);
    // The winning iterations run a second time.
    if (!searches_.empty() && (has_effects || searches_.size() > 2))
      refuse(Reason::Form, "'{}' may hold two searches, and then nothing else", loop_);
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
        add_instance(first, at);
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

  void add_instance(const Statement& statement, const IndexValues& at) {
    for (const Search& search : searches_) {
      // A lane knows only its own best, so it cannot tell which iterations found a new one.
      if (contains(search.statements, &statement) && !statement.is_update() &&
          !is_temporary(statement.target))
        refuse(Reason::Form, "the outcomes in '{}' are needed outside the search",
               statement.target.tensor);
      if (search.statements.front() == &statement)
        instances_.push_back({.target = search.best, .value = search.candidate, .search = &search});
      if (contains(search.statements, &statement)) return;
    }
    const auto reduction =
        contains(sums_, statement.target.tensor) ? as_reduction(statement) : std::nullopt;
    const auto scan = std::ranges::find(scans_, &statement, &Scan::statement);
    const auto placed = [&](const Expr& value) {
      return expr::substitute(in_phase(kernel_, value, statement, loop_, result_.period, phase_),
                              at);
    };
    const Expr old = placed(expr::load(statement.value->type, statement.target));
    const Expr written = placed(reduction ? reduction->term : statement.value);
    Instance own{old->access, without_settled_tests(written), false,
                 reduction ? &statement : nullptr};
    if (statement.stores_conditionally && !reduction) {
      const auto holds = outcome_of(written->operands[0]);
      if (holds == false) return;
      own.stores_conditionally = !holds;
    }
    instances_.push_back(own);
    if (scan != scans_.end()) instances_.back().carried = expr::substitute(scan->carried, at);
  }

  bool is_temporary(const Access& access) const { return contains(temporaries_, access.tensor); }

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
    own.stores_conditionally = own.stores_conditionally && !is_temporary(own.target);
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

  // The scan whose one element holds each iteration's total in turn. Else null.
  const Instance* running_total(const Access& access) const {
    const Instance* found = nullptr;
    for (const Instance& own : instances_) {
      if (own.carried != own.target || are_apart(own.target, access)) continue;
      if (own.target != access || found != nullptr)
        refuse(Reason::Dependence, "{} takes several terms in one iteration", access.text());
      found = &own;
    }
    return found;
  }

  Id converted(Id id, Type type) {
    const ValueGraph::Node node = result_.graph[id];
    return node.shape->type == type
               ? id
               : result_.graph.apply(expr::cast(type, expr::scalar(node.shape->type, "")), {id});
  }

  // A scan's term, and its total with that. A read of the total before it asks early.
  std::pair<Id, Id> totals_of(const Instance& scan) {
    const Access carried = scan.carried.value_or(scan.target);
    if (&scan < current_) return totals_.at(&scan);
    const Expr term = term_of(scan.value, carried);
    if (!term || std::exchange(is_in_term_, true))
      refuse(Reason::Form, "the terms of {} depend on a later total", scan.target.text());
    const std::vector<Expr> outside = std::exchange(facts_, {});
    const Id id = value(term);
    facts_ = outside;
    is_in_term_ = false;
    const Type lane{Type::Kind::Unsigned, term->type.bits};
    ExprNode shape = *expr::call(lane, kScan, {expr::integer(lane, 0)});
    shape.access = carried;
    const Id sums =
        result_.graph.add(std::make_shared<const ExprNode>(shape), {id}, range_of(lane));
    result_.names[sums] = carried.tensor.substr(0, carried.tensor.find("_expanded"));
    const std::pair own(id, converted(sums, term->type));
    if (totals_.emplace(&scan, own).first->second != own)
      refuse(Reason::Form, "{} is read before its term is known", scan.target.text());
    add_once(result_.scans, sums);
    return own;
  }

  Id load(const Expr& node) {
    ValueGraph& graph = result_.graph;
    const Access& access = node->access;
    const Expr guard = guard_of(node);
    if (const Instance* scan = running_total(access)) {
      if (guard) refuse(Reason::Form, "{} is read under a condition", access.text());
      const auto [term, total] = totals_of(*scan);
      if (scan < current_) return total;
      const Type wide{Type::Kind::Unsigned, std::max(node->type.bits, kInt.bits)};
      const Id before = graph.binary("-", wide, converted(total, wide), converted(term, wide));
      return converted(before, node->type);
    }
    const Iteration::Store* store = latest_store(access);
    if (store != nullptr && store->condition)
      refuse(Reason::Form, "{} is read after a store under a condition", access.text());
    const auto or_zero = [&](Id loaded) {
      if (!guard_of(assuming(node, facts_))) return loaded;
      const Expr zero = expr::number(node->type, 0);
      return graph.apply(expr::select(guard, zero, zero), {value(guard), loaded, graph.leaf(zero)});
    };
    if (store != nullptr) return or_zero(store->value);
    if (const auto known = kernel_.tensors.at(access.tensor).content_at(access.subscripts))
      return or_zero(graph.integer(node->type, *known));
    if (is_temporary(access) && contains(written_, access.tensor))
      return graph.leaf(expr::number(node->type, 0));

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
    if (node->type.is_storage() || sets_errno(node) || node->name == kQuad)
      refuse(Reason::Form, "{} needs a vector loop of its own", expr::text(node));
    if (node->kind == ExprKind::Load) return load(node);
    if (pairs_neighbours(kernel_, node, loop_) &&
        !contains(written_, tensor_of_factor(node->operands[0])) &&
        !contains(temporaries_, tensor_of_factor(node->operands[0])))
      return result_.graph.leaf(node);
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
    current_ = &own;
    if (own.sum != nullptr) return add_term(own);
    if (own.search != nullptr) {
      result_.searches.emplace_back(*own.search, value(own.value));
      return;
    }
    if (own.carried == own.target) {
      totals_of(*running_total(own.target));
      return;
    }

    if (!own.target.uses(loop_) && !is_temporary(own.target))
      refuse(Reason::Dependence, "all iterations of '{}' store to {}", loop_, own.target.text());
    Iteration::Store store{own.target};
    if (own.stores_conditionally) store.condition = value(own.value->operands[0]);
    if (own.carried) {
      store.value = totals_of(own).second;
    } else {
      store.value = own.stores_conditionally ? operand(own.value, 1) : value(own.value);
    }
    Iteration::Store* before = latest_store(own.target);
    if (before != nullptr && own.carried)
      refuse(Reason::Dependence, "{} takes several terms in one iteration", own.target.text());
    if (before != nullptr && store.condition) {
      const Id holds = *store.condition;
      store.value = graph.apply(own.value, {holds, store.value, before->value});
      store.condition.reset();
      if (before->condition) store.condition = graph.binary("||", kInt, holds, *before->condition);
    }
    if (store.condition && !graph[*store.condition].varies)
      refuse(Reason::Form, "a test skips all of '{}'", loop_);
    if (is_temporary(own.target)) {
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
  const Names& temporaries_;
  std::vector<Instance> instances_;
  Names sums_;
  std::vector<Scan> scans_;
  std::vector<Search> searches_;
  std::map<const Instance*, std::pair<Id, Id>> totals_;
  const Instance* current_ = nullptr;
  int64_t phase_ = 0;
  bool is_in_term_ = false;
  Names written_;
  std::vector<Expr> facts_;  // What holds wherever the current value is used.
  Iteration result_;
};

}  // namespace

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
  if (kernel.is_irregular && std::ranges::any_of(statements, is_irregular))
    refuse(Reason::Form, "data picks an element or ends a loop in this body");
  Names temporaries = temporaries_in(kernel, nest, loop, locals);
  for (const std::vector<Access>& kept : handed_on(statements, loop))
    temporaries = without(temporaries, mapped(kept, &Access::tensor));
  return Execution(kernel, nest, loop, temporaries).run(statements);
}

}  // namespace tilewright
