#include "frontend/text/nests.h"

#include "frontend/text/bounds.h"
#include "frontend/text/ranges.h"
#include "frontend/text/terms.h"
#include "frontend/text/values.h"
#include "ir/analysis/reductions.h"
#include "ir/core/conditions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

constexpr const char* kRunning = "#running";

// A value as steps from a first one. Without a reduction there is one step, and no first value.
struct Fold {
  Loops loops;  // Those of the target, and then those of the reduction.
  Expr first;
  Expr step;  // In terms of the running value.
};

Expr running(Type type) {
  return expr::scalar(stored_type(type), kRunning);
}

Expr with_running(const Expr& step, const Expr& value) {
  return expr::rewrite(step,
                       [&](const Expr& node) { return node->name == kRunning ? value : nullptr; });
}

Expr with_guards(const Expr& value, const Expr& test) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->kind != ExprKind::Load) return nullptr;
    return expr::with_operands(node, {conjunction(test, guard_of(node))});
  });
}

Statement statement_of(const std::string& name, const Loops& loops, const Assignment& assignment,
                       const Location& at) {
  Statement made{name,
                 at,
                 mapped(loops, &Loop::name),
                 std::vector<int>(loops.size() + 1),
                 domain_of(loops),
                 assignment.target,
                 assignment.value};
  for (const Loop& loop : loops) {
    if (loop.margins.empty()) made.declared_ranges[loop.name] = {0, loop.extent};
    append(made.written_margins, loop.margins);
  }
  return made;
}

// A range that gains one step with each iteration of a loop of the target. `lag` is 1 where it
// starts out empty, and else 0.
struct Growth {
  std::string loop;
  int64_t lag = 0;
};

std::optional<Growth> growth_of(const Fold& fold, const Loops& outer) {
  const Loop& inner = fold.loops.back();
  if (fold.loops.size() != outer.size() + 1 || inner.margins.size() != 1 ||
      !std::ranges::all_of(outer, [](const Loop& own) { return own.margins.empty(); }))
    return std::nullopt;
  for (const Loop& loop : outer) {
    const auto lag = (loop.variable() - inner.variable() - inner.margins.front()).constant();
    if (lag && (*lag == 0 || *lag == 1) && !expr::uses(fold.step, loop.name) &&
        !expr::uses(fold.first, loop.name))
      return Growth{loop.name, *lag};
  }
  return std::nullopt;
}

// Each result takes one step from the one before it, in the order that the reduction has. The first
// ones are the initializer.
OpPtr scan_of(const Fold& fold, const Growth& growth, const Output& output, Loops loops,
              const Location& at) {
  const auto place = std::ranges::find(loops, growth.loop, &Loop::name);
  const Index position = place->variable();
  const Index extent = place->extent;
  const std::string& inner = fold.loops.back().name;
  const Access& target = output.target;
  const Expr before =
      expr::load(fold.step->type, expr::substitute(target, {{growth.loop, position - 1}}));
  const Expr next =
      with_running(expr::substitute(fold.step, {{inner, position - growth.lag}}), before);
  Statement rest =
      statement_of(output.name, loops, {target, assuming(next, {test_of(position - 1)})}, at);
  rest.declared_ranges[growth.loop].begin = 1;
  rest.domain = rest.domain.intersect(less(0, position));
  const auto shared = static_cast<size_t>(place - loops.begin());
  loops.erase(place);
  const Expr value =
      growth.lag == 1
          ? fold.first
          : with_running(without_settled_tests(expr::substitute(fold.step, {{inner, 0}})),
                         fold.first);
  Statement first = statement_of(output.name + std::string(kInitializerSuffix), loops,
                                 {expr::substitute(target, {{growth.loop, 0}}), value}, at);
  first.domain = first.domain.intersect(less(0, extent));
  first.written_margins.push_back(extent - 1);
  std::vector<Statement> statements = {first, rest};
  assign_ranks(statements, {0, shared});
  return Nest::make({.statements = statements});
}

bool has_gather(const Values& values, const Term& term) {
  return values.has_data_subscript(term) || std::ranges::any_of(term.parts, [&](const Term& part) {
           return has_gather(values, part);
         });
}

bool have_same_loops(const Fold& left, const Fold& right) {
  return mapped(left.loops, &Loop::name) == mapped(right.loops, &Loop::name) &&
         mapped(left.loops, &Loop::extent) == mapped(right.loops, &Loop::extent) &&
         mapped(left.loops, &Loop::margins) == mapped(right.loops, &Loop::margins);
}

class NestBuilder {
 public:
  NestBuilder(Scope& scope, Loops loops, Use use, Location at)
      : scope_(scope), loops_(std::move(loops)), use_(std::move(use)), at_(std::move(at)) {}

  void add(const std::vector<Output>& outputs) {
    std::vector<Fold> folds =
        mapped(outputs, [&](const Output& own) { return fold_of(own, outputs.size()); });
    for (size_t index = 0; index < outputs.size(); ++index) {
      const std::vector<Expr> loads = loads_of_results(folds[index], outputs[index], outputs);
      if (loads.empty()) continue;
      const bool are_slices =
          !folds[index].first && std::ranges::all_of(loads, [&](const Expr& own) {
            return loops_of_slice(own).has_value();
          });
      folds[index] = are_slices ? with_saved_slices(folds[index], loads)
                                : by_temporary(folds[index], outputs[index]);
    }
    emit(outputs, folds);
  }

 private:
  Values values_in(const Loops& loops, const Output& output) const {
    return {scope_, loops, output.target.tensor, use_};
  }

  Fold fold_of(const Output& output, size_t outputs) {
    const Term& term = *output.value;
    // A reduction runs in an f32 temporary, and is rounded once.
    if (output.type.is_storage() && (output.accumulates || outputs > 1)) {
      fail_at(at_,
              "an f16 or bf16 tensor needs an equation of its own, with '='; compute in an f32 "
              "temporary, and then assign that");
    }
    const bool reduces = term.kind == Term::Kind::Reduction && !output.type.is_storage();
    if (output.accumulates && (output.type == kBool || (reduces && term.text != "sum")))
      fail_at(term.location, "'+=' can only continue a sum");
    if (!reduces) return {loops_, nullptr, values_in(loops_, output).of_type(output.type, term)};
    const Loops all = with_reduction_loops(term);
    if (term.text == "reduce") return users_fold(term, all, output);
    if (term.text.starts_with("arg")) return search(term, all, output);
    const Combiner combiner =
        keeping_nan(static_cast<Combiner>(position_of(reduction_names(), term.text)), output.type);
    const Expr next = values_in(all, output).of_type(output.type, term.parts.back());
    warn_of_stray_terms(term);
    if (output.type != kBool)
      return {all, identity_of(combiner, output.type),
              combine(combiner, running(output.type), next)};
    if (combiner != Combiner::Maximum && combiner != Combiner::Minimum)
      fail_at(term.location,
              "a bool has a maximum and a minimum; to count, write sum(...) i32(...)");
    return {all, expr::number(kByte, combiner == Combiner::Minimum ? 1 : 0),
            combine(combiner == Combiner::Minimum ? Combiner::And : Combiner::Or, running(kByte),
                    next)};
  }

  Loops with_reduction_loops(const Term& reduction) const {
    Loops loops = loops_;
    for (size_t index = 0; index + 1 < reduction.parts.size(); ++index) {
      const Term& part = reduction.parts[index];
      if (part.keyword.empty()) {
        loops.push_back(loop_for(scope_, part, {reduction.parts.back()}, loops));
      } else if (reduction.text != "reduce") {
        fail_at(part.location, "{} has no use for the argument '{}'", reduction.text, part.keyword);
      }
    }
    if (loops.size() == loops_.size())
      fail_at(reduction.location, "{0} needs its iterators, as in '{0}(k) a[k]'", reduction.text);
    return loops;
  }

  Fold users_fold(const Term& term, const Loops& all, const Output& output) const {
    const std::vector<Term> named =
        filtered(term.parts, [](const Term& part) { return !part.keyword.empty(); });
    if (named.size() != 1) {
      fail_at(term.location,
              "reduce needs one running value, as in 'reduce(k, total = 0) total + a[k]'");
    }
    const std::string& name = named.front().keyword;
    if (scope_.has(name) || contains(mapped(all, &Loop::spelling), name))
      fail_at(named.front().location, "'{}' is declared already", name);
    const Expr first = values_in(loops_, output).of_type(output.type, named.front());
    Values body = values_in(all, output);
    body.bind(name, {output.type, running(output.type)});
    return {all, first, body.of_type(output.type, term.parts.back())};
  }

  // First the extreme value, and then where it is: both are plain reductions, or plain scans.
  Fold search(const Term& term, const Loops& all, const Output& output) {
    if (output.type != kIndexType)
      fail_at(term.location, "this is i64, where {0} is needed; write {0}(...)",
              output.type.name());
    if (all.size() != loops_.size() + 1) fail_at(term.location, "{} takes one iterator", term.text);
    const Loop& inner = all.back();
    require_steps(term, inner);
    Values values = values_in(all, output);
    const Type natural = values.common_type({term.parts.back()});
    const Type type = stored_type(natural);
    Expr next = values.of_type(natural, term.parts.back());
    const std::string& owner = output.target.tensor;
    if (next->kind != ExprKind::Load) next = add_copy(scope_, owner + "_terms", all, next, at_);
    const bool is_greatest = term.text == "argmax";
    const Combiner combiner =
        keeping_nan(is_greatest ? Combiner::Maximum : Combiner::Minimum, type);
    const Fold extreme{all, identity_of(combiner, type), combine(combiner, running(type), next)};
    const Expr best = into_temporary(owner + (is_greatest ? "_maximum" : "_minimum"), extreme);
    const Expr position = expr::index_value(kIndexType, inner.value());
    const auto or_nan = [&](const Expr& test, const Expr& value) {
      return type.is_float() ? expr::binary("||", test, expr::binary("!=", value, value)) : test;
    };
    if (const auto growth = growth_of(extreme, loops_)) {
      const Expr is_later = test_of(inner.variable() - 1);
      const Expr before =
          with_guards(expr::substitute(best, {{growth->loop, inner.variable() - 1}}), is_later);
      const Expr stays = or_nan(expr::binary(is_greatest ? ">=" : "<=", before, next), before);
      return {all, expr::number(kIndexType, 0),
              expr::select(conjunction(is_later, stays), running(kIndexType), position)};
    }
    const Expr none = identity_of(Combiner::Minimum, kIndexType);
    const Expr found = expr::select(or_nan(expr::binary("==", next, best), next), position, none);
    return {all, none, combine(Combiner::Minimum, running(kIndexType), found)};
  }

  void require_steps(const Term& term, const Loop& inner) const {
    Range range{0, inner.extent};
    for (const Index& margin : inner.margins) {
      if (margin.step(inner.name) == 1) range.begin = inner.variable() - margin;
      if (margin.step(inner.name) == -1) range.end = inner.variable() + margin + 1;
    }
    at_place(term.location, [&] {
      require_throughout(scope_.kernel(), range.extent() - 1, loops_,
                         fmt::format("the range of {} is empty", term.text));
    });
  }

  // Values are those from before the equation, which holds in place only element by element.
  std::vector<Expr> loads_of_results(const Fold& fold, const Output& own,
                                     const std::vector<Output>& outputs) const {
    std::vector<Expr> nodes = expr::nodes(fold.step);
    if (fold.first) append(nodes, expr::nodes(fold.first));
    const Kernel& kernel = scope_.kernel();
    const auto may_change = [&](const Access& read) {
      return std::ranges::any_of(outputs, [&](const Output& output) {
        // Steps rely on it that neither a tensor's one definition nor a reduction reads its tensor.
        return read.tensor == output.target.tensor &&
               (kernel.tensors.at(read.tensor).is_defined_once || fold.first ||
                may_meet(kernel, read, output.target, fold.loops));
      });
    };
    return filtered(nodes, [&](const Expr& node) {
      return node->kind == ExprKind::Load && (node->access != own.target || fold.first) &&
             may_change(node->access);
    });
  }

  // The loops of a read that leaves some out, as a pivot row does. It must stay inside even where
  // the equation does not run.
  std::optional<Loops> loops_of_slice(const Expr& load) const {
    const Kernel& kernel = scope_.kernel();
    const Access& access = load->access;
    Loops used = filtered(loops_, [&](const Loop& loop) { return access.uses(loop.name); });
    for (Loop& loop : used) loop.margins.clear();
    const std::vector<Index> shape = kernel.tensors.at(access.tensor).shape();
    if (guard_of(load) || used.size() == loops_.size() ||
        !std::ranges::all_of(access.subscripts, is_affine) ||
        !std::ranges::all_of(shape, is_affine) ||
        !std::ranges::all_of(used, is_affine, &Loop::extent))
      return std::nullopt;
    const isl::set runs = kernel.assumptions.intersect(domain_of(used));
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (!runs.is_subset(inside(access.subscripts[axis], {0, shape[axis]}))) return std::nullopt;
    }
    return used;
  }

  // With copies of just those, the target can change in place.
  Fold with_saved_slices(Fold fold, const std::vector<Expr>& loads) {
    std::vector<Access> saved;
    std::vector<Expr> copies;
    for (const Expr& load : loads) {
      if (contains(saved, load->access)) continue;
      saved.push_back(load->access);
      copies.push_back(add_copy(scope_, load->access.tensor + "_before",
                                loops_of_slice(load).value_or(loops_), load, at_));
    }
    fold.step = expr::rewrite(fold.step, [&](const Expr& node) -> Expr {
      return node->kind == ExprKind::Load && contains(saved, node->access)
                 ? copies[position_of(saved, node->access)]
                 : nullptr;
    });
    return fold;
  }

  Expr into_temporary(const std::string& wanted, const Fold& fold) {
    const Type type = fold.step->type;
    const Operand temporary = scope_.add_temporary(wanted, type, mapped(loops_, &Loop::extent));
    const Access element = temporary.at(mapped(loops_, &Loop::variable));
    emit({{temporary.tensor(), element, type}}, {fold});
    return expr::load(type, element);
  }

  Fold by_temporary(const Fold& fold, const Output& output) {
    return {loops_, nullptr, into_temporary(output.target.tensor + "_next", fold)};
  }

  void emit(const std::vector<Output>& outputs, const std::vector<Fold>& folds) {
    const auto is_apart = [&](const Fold& own) {
      return !have_same_loops(own, folds.front()) || (own.first && growth_of(own, loops_));
    };
    if (outputs.size() > 1 && std::ranges::any_of(folds, is_apart)) {
      for (size_t index = 0; index < outputs.size(); ++index)
        emit({outputs[index]}, {folds[index]});
      return;
    }
    std::vector<Statement> initializers;
    std::vector<Statement> updates;
    for (const Output& output : outputs) {
      const Fold& fold = folds[updates.size()];
      const Expr old = expr::load(fold.step->type, output.target);
      const bool starts = fold.first && !output.accumulates;
      const auto growth = starts ? growth_of(fold, loops_) : std::nullopt;
      if (growth && is_injective(output.target, loops_))
        return scope_.kernel().body.nodes.push_back({scan_of(fold, *growth, output, loops_, at_)});
      if (starts) {
        initializers.push_back(statement_of(output.name + std::string(kInitializerSuffix), loops_,
                                            {output.target, fold.first}, at_));
      }
      const Expr value = output.accumulates && !fold.first ? combine(Combiner::Sum, old, fold.step)
                                                           : with_running(fold.step, old);
      updates.push_back(statement_of(output.name, fold.loops, {output.target, value}, at_));
    }
    for (size_t index = 0; index < updates.size(); ++index) {
      if (index < initializers.size()) initializers[index].ranks.back() = static_cast<int>(index);
      updates[index].ranks.back() = static_cast<int>(index);
      if (!initializers.empty())
        updates[index].ranks[loops_.size()] = static_cast<int>(initializers.size());
    }
    append(initializers, updates);
    scope_.kernel().body.nodes.push_back({Nest::make({.statements = initializers})});
  }

  void warn_of_stray_terms(const Term& reduction) const {
    const Term& body = reduction.parts.back();
    if (reduction.text != "sum" || body.kind != Term::Kind::Operator || body.parts.size() != 2 ||
        (body.text != "+" && body.text != "-") || scope_.build().callers.size() > 1)
      return;
    for (size_t index = 0; index + 1 < reduction.parts.size(); ++index) {
      if (mentions(body.parts[1], iterator_of(reduction.parts[index]).text)) return;
    }
    scope_.build().warnings.push_back(
        {Severity::Warning, body.parts[1].location,
         "this term is inside the sum, and counts in every step; to add it once, put the sum in "
         "parentheses"});
  }

  Scope& scope_;
  Loops loops_;
  Use use_;
  Location at_;
};

}  // namespace

void add_nest(Scope& scope, const std::vector<Output>& outputs, const Loops& loops, const Use& use,
              const Location& at) {
  NestBuilder(scope, loops, use, at).add(outputs);
}

void add_assignment(Scope& scope, const std::string& name, const Loops& loops,
                    const Assignment& assignment, const Location& at) {
  scope.kernel().body.nodes.push_back(
      {Nest::make({.statements = {statement_of(name, loops, assignment, at)}})});
}

Expr add_copy(Scope& scope, const std::string& wanted, const Loops& loops, const Expr& value,
              const Location& at) {
  const Operand temporary = scope.add_temporary(wanted, value->type, mapped(loops, &Loop::extent));
  const Access element = temporary.at(mapped(loops, &Loop::variable));
  add_assignment(scope, temporary.tensor(), loops, {element, value}, at);
  return expr::load(value->type, element);
}

Expr add_reduction(Scope& scope, const Loops& loops, Use use, const std::string& owner,
                   const Term& reduction, Type type) {
  for (size_t index = 0; index + 1 < reduction.parts.size(); ++index) {
    const Term& part = reduction.parts[index];
    if (part.keyword.empty()) new_loop(scope, iterator_of(part), 0, loops);
  }
  // Only the test of a subscript from data needs the conditions, and so their loops.
  if (!has_gather(Values(scope, loops, owner), reduction)) use.conditions.clear();
  const Loops used = use.conditions.empty() ? loops_in(reduction, loops) : loops;
  use.margins = margins_within(use.margins, used, loops);
  const Operand temporary =
      scope.add_temporary(owner + "_" + reduction.text, type, mapped(used, &Loop::extent));
  const Access element = temporary.at(mapped(used, &Loop::variable));
  add_nest(scope, {{temporary.tensor(), element, type, &reduction}}, used, use, reduction.location);
  return expr::load(stored_type(type), element);
}

bool has_running_value(const Expr& value) {
  return contains(mapped(expr::nodes(value), &ExprNode::name), kRunning);
}

}  // namespace tilewright::text
