#include "transform/script/scheduler.h"

#include "ir/analysis/pairs.h"
#include "support/error.h"
#include "transform/script/fixed_size.h"
#include "transform/script/steps.h"
#include "transform/site.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

std::string kernel_name(const Kernel& kernel, const std::string& name) {
  const size_t dot = std::min(name.find('.'), name.size());
  const auto found = kernel.renamed.find(name.substr(0, dot));
  return found == kernel.renamed.end() ? name : found->second + name.substr(dot);
}

Term with_kernel_names(const Kernel& kernel, Term term) {
  const bool is_flag = term.text == "true" || term.text == "false";
  if (term.kind == Term::Kind::Name && (!is_flag || term.keyword.empty()))
    term.text = kernel_name(kernel, term.text);
  term.keyword = kernel_name(kernel, term.keyword);
  for (Term& part : term.parts) part = with_kernel_names(kernel, part);
  return term;
}

bool has_absorbed(const Kernel& kernel) {
  return std::ranges::any_of(ops_in(kernel.body), [](const OpPtr& op) {
    return nest_or_null(op) && nest_or_null(op)->has_absorbed();
  });
}

void fix_sizes(Kernel& kernel, const Term& condition) {
  if (condition.kind != Term::Kind::Operator) return;
  const std::vector<Term>& parts = condition.parts;
  if (condition.text == "&&") {
    for (const Term& part : parts) fix_sizes(kernel, part);
  } else if (condition.text == "==" && parts[0].kind == Term::Kind::Name && parts[1].text == "1" &&
             can_fix(kernel, parts[0].text)) {
    fix_size(kernel, parts[0].text, 1);
  }
}

}  // namespace

Kernel apply(const Schedule& schedule, const Kernel& kernel, int vector_bytes) {
  Scheduler scheduler(kernel, vector_bytes);
  if (const auto& condition = schedule.condition)
    at_place(condition->location, [&] { scheduler.apply_only_when(*condition); });
  for (const Step& step : schedule.steps) scheduler.apply(step);
  return scheduler.kernel();
}

Scheduler::Scheduler(Kernel kernel, int vector_bytes)
    : kernel_(std::move(kernel)), vector_bytes_(vector_bytes) {
  fold(kernel_);
  shrink_pads(kernel_);
}

void Scheduler::change(bool follows_absorb, const std::string& name,
                       const std::function<void(Scheduler&)>& edit) {
  constexpr size_t kMaxOps = 8192;
  if (!follows_absorb && has_absorbed(kernel_))
    refuse(Reason::Form, "'{}' must come before every absorb", name);
  Scheduler changed = *this;
  edit(changed);
  fold(changed.kernel_);
  if (ops_in(changed.kernel_.body).size() > kMaxOps)
    refuse(Reason::Limit, "the kernel would have more than {} ops", kMaxOps);
  *this = std::move(changed);
}

Step Scheduler::commit(Step step, bool names_results) {
  const std::string& transform = step.call.text;
  const auto edit = [&](Scheduler& changed) {
    const Values values = changed.read_and_perform(step.call);
    if (!step.results.empty() && step.results.size() != values.size())
      fail("{} gives {} to name", transform, plural(values.size(), "value"));
    for (int number = 1; names_results && step.results.size() < values.size(); ++number) {
      if (!changed.is_taken(transform + std::to_string(number)))
        step.results.push_back(transform + std::to_string(number));
    }
    changed.name_results(step.results, values);
  };
  at_place(step.call.location, [&] {
    if (!steps().contains(transform)) {
      const Names known = keys_of(steps());
      fail("there is no transform '{}'; there are {}{}", transform, joined(known),
           suggestion(transform, known));
    }
    change(contains(Names{"absorb", "fallback", "prefetch", "unroll_loop"}, transform), transform,
           edit);
  });
  return step;
}

void Scheduler::apply(const step::Any& step) {
  const bool is_last = std::holds_alternative<step::Absorb>(step) ||
                       std::holds_alternative<step::Fallback>(step) ||
                       std::holds_alternative<step::Prefetch>(step) ||
                       std::holds_alternative<step::UnrollLoop>(step);
  change(is_last, "this step", [&](Scheduler& changed) {
    const Values values = changed.perform(step);
    const auto* tile = std::get_if<step::Tile>(&step);
    if (tile != nullptr && !tile->handle.empty()) changed.name_results({tile->handle}, values);
  });
}

Ops Scheduler::ops_of(const Names& names) {
  Ops named;
  for (const std::string& name : names) {
    if (name.ends_with(kInitializerSuffix)) {
      for (const OpPtr& op : ops_named(name)) without_initializers(kernel_, op);
    }
    const Ops own = ops_named(name);
    if (own.empty() && !contains(op_handles_, name) && !kernel_.names.has(name) &&
        !kernel_.tensors.contains(name.substr(0, name.find('.'))))
      throw std::logic_error("a step names '" + name + "', which the kernel never had");
    append(named, own);
  }
  return filtered(ops_in(kernel_.body), [&](const OpPtr& op) { return contains(named, op); });
}

Loops Scheduler::loops_of(const Names& handles) const {
  if (!without(handles, loop_handles_).empty())
    throw std::logic_error("a step names loops that no step has made");
  Loops ids;
  for_each_node(kernel_.body, [&](const Node& node) {
    if (node.loop() != nullptr && without(node.handles, handles) != node.handles)
      ids.push_back(node.loop()->id);
  });
  return ids;
}

bool Scheduler::is_taken(const std::string& name) const {
  return contains(op_handles_, name) || values_.contains(name) || contains(kernel_.sizes, name) ||
         kernel_.tensors.contains(kernel_name(kernel_, name)) || !ops_named(name).empty();
}

void Scheduler::set_grain(const std::string& handle, int64_t grain) {
  for_each_node(kernel_.body, [&](Node& node) {
    TiledLoop* loop = node.loop();
    if (loop != nullptr && loop->threads && contains(node.handles, handle))
      loop->threads->grain = grain;
  });
}

void Scheduler::apply_only_when(const Term& condition) {
  IndexValues known = {{"threads", Index::variable(kThreads)},
                       {"density", Index::variable(kDensity)}};
  for (const std::string& name : kernel_.sizes) known[name] = Index::variable(name);
  const Term own = with_kernel_names(kernel_, condition);
  if (own.kind == Term::Kind::Call && own.text == kFitsQuads) {
    if (own.parts.empty()) fail_at(own.location, "{} needs the name of an input", kFitsQuads);
    for (const Term& tensor : own.parts) require_fitting_quads(kernel_, print(tensor));
    return;
  }
  kernel_.applies = read_margin(own, known);
  fix_sizes(kernel_, own);
}

Values Scheduler::read_and_perform(const Term& call) {
  const Term term = with_kernel_names(kernel_, call);
  Call own(term, *this);
  Values values = steps().at(call.text)(own);
  own.finish();
  return values;
}

void Scheduler::name_results(const Names& names, const Values& values) {
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string& name = names[index];
    if (is_taken(name)) fail("the name '{}' is taken already", name);
    if (const auto* value = std::get_if<Index>(&values[index])) {
      values_[name] = *value;
      continue;
    }
    op_handles_.push_back(name);
    Ops ops;
    if (const auto* loops = std::get_if<Loops>(&values[index])) {
      loop_handles_.push_back(name);
      for (const int id : *loops) {
        Node& node = find_loop(kernel_, id).node();
        node.handles.push_back(name);
        append(ops, ops_in(node));
      }
    } else {
      ops = std::get<Ops>(values[index]);
    }
    for (const OpPtr& op : ops) find_op(kernel_, op).node().handles.push_back(name);
  }
}

std::vector<OpPtr> Scheduler::ops_named(const std::string& name) const {
  std::vector<OpPtr> ops;
  for_each_node(kernel_.body, [&](const Node& node) {
    if (node.op() && (contains(node.handles, name) || answers_to(node.op(), name)))
      ops.push_back(node.op());
  });
  return ops;
}

}  // namespace tilewright::transform
