#include "transform/scheduler.h"

#include "support/error.h"
#include "transform/transforms.h"

namespace tilewright::transform {
namespace {

// A list gives each member of a handle its own value.
const Term& member(const Term& term, size_t index, size_t count) {
  if (term.kind != Term::Kind::List) return term;
  if (term.parts.size() != count) {
    fail_at(term.location, "this list has {} sizes for {} ops", term.parts.size(), count);
  }
  return term.parts[index];
}

}  // namespace

Kernel apply(const Schedule& schedule, const Kernel& kernel, int vector_bytes) {
  Scheduler scheduler(kernel, vector_bytes);
  for (const Step& step : schedule.steps) scheduler.apply(step);
  return scheduler.kernel();
}

void Scheduler::apply(const Step& step) {
  Scheduler changed = *this;
  try {
    changed.apply_in_place(step);
  } catch (const Error& error) {
    if (error.location().line != 0) throw;
    throw Error(error.what(), step.call.location);
  }
  *this = std::move(changed);
}

void Scheduler::apply_in_place(const Step& step) {
  static const std::map<std::string, Loops (Scheduler::*)(Arguments&)> transforms = {
      {"distribute", &Scheduler::distribute},   {"expand", &Scheduler::expand},
      {"fallback", &Scheduler::fallback},       {"inline", &Scheduler::inline_scalar},
      {"interchange", &Scheduler::interchange}, {"parallel", &Scheduler::parallel},
      {"promote", &Scheduler::promote},         {"tile", &Scheduler::tile},
      {"unroll", &Scheduler::unroll},           {"vectorize", &Scheduler::vectorize}};
  const auto found = transforms.find(step.call.text);
  if (found == transforms.end()) {
    fail("there is no transform '{}'; there are {}", step.call.text,
         joined(mapped(transforms, [](const auto& entry) { return entry.first; })));
  }
  Arguments arguments(step.call);
  const Loops loops = (this->*found->second)(arguments);
  arguments.finish();
  if (step.results.empty()) return;
  if (loops.empty()) fail("{} gives no handle to name", step.call.text);
  if (step.results.size() != 1) fail("{} gives one handle", step.call.text);
  if (!handles_.emplace(step.results[0], loops).second) {
    fail("the handle '{}' is defined already", step.results[0]);
  }
}

std::vector<OpPtr> Scheduler::ops_named(const std::string& name) const {
  return filtered(ops_in(kernel_.body), [&](const OpPtr& op) { return op->answers_to(name); });
}

std::vector<OpPtr> Scheduler::read_ops(Arguments& arguments) const {
  const std::string name = arguments.next_name("the name of an op");
  std::vector<OpPtr> ops = ops_named(name);
  if (ops.empty()) {
    const Names known = filtered(mapped(statements_in(kernel_.body), &Statement::name),
                                 [](const std::string& own) { return contains(own, '.'); });
    fail("no op is called '{}'; there are {}", name, joined(known));
  }
  return ops;
}

Scheduler::Loops Scheduler::read_loops(const Term& term) const {
  const auto found = handles_.find(term.text);
  if (term.kind != Term::Kind::Name || found == handles_.end()) {
    fail_at(term.location, "'{0}' is no handle; define one with 'let {0} = tile(...)'",
            print(term));
  }
  return found->second;
}

Scheduler::Loops Scheduler::tile(Arguments& arguments) {
  const std::vector<OpPtr> ops = read_ops(arguments);
  const std::vector<Term> sizes = arguments.remaining_keywords();
  Loops loops;
  for (size_t index = 0; index < ops.size(); ++index) {
    const std::vector<Cut> cuts = mapped(sizes, [&](const Term& size) {
      return Cut{size.keyword, read_partition(member(size, index, ops.size()), kernel_.sizes)};
    });
    loops.push_back(transform::tile(kernel_, ops[index], cuts));
  }
  return loops;
}

Scheduler::Loops Scheduler::parallel(Arguments& arguments) {
  const Loops loops = read_loops(arguments.next("a handle"));
  const int64_t grain = arguments.constant("grain", 0, 0);
  for (const int loop : loops) transform::parallel(kernel_, loop, grain);
  return {};
}

Scheduler::Loops Scheduler::distribute(Arguments& arguments) {
  for (const OpPtr& op : read_ops(arguments)) transform::distribute(kernel_, op);
  return {};
}

Scheduler::Loops Scheduler::interchange(Arguments& arguments) {
  const std::vector<OpPtr> ops = read_ops(arguments);
  const Names order = arguments.remaining_names("the name of an iterator");
  for (const OpPtr& op : ops) transform::interchange(kernel_, op, order);
  return {};
}

Scheduler::Loops Scheduler::inline_scalar(Arguments& arguments) {
  transform::inline_scalar(kernel_, arguments.next_name("the name of a scalar"));
  return {};
}

Scheduler::Loops Scheduler::expand(Arguments& arguments) {
  transform::expand(kernel_, arguments.next_name("the name of a scalar or an array"));
  return {};
}

Scheduler::Loops Scheduler::unroll(Arguments& arguments) {
  const std::vector<OpPtr> ops = read_ops(arguments);
  const std::string iterator = arguments.next_name("the name of an iterator");
  for (const OpPtr& op : ops) transform::unroll(kernel_, op, iterator);
  return {};
}

Scheduler::Loops Scheduler::vectorize(Arguments& arguments) {
  const std::vector<OpPtr> ops = read_ops(arguments);
  const std::string iterator = arguments.next_name("the name of an iterator");
  const int64_t lanes = arguments.constant("lanes", 2, 0);
  for (const OpPtr& op : ops) transform::vectorize(kernel_, op, iterator, lanes, vector_bytes_);
  return {};
}

Scheduler::Loops Scheduler::promote(Arguments& arguments) {
  const std::vector<OpPtr> ops = read_ops(arguments);
  const std::string tensor = arguments.next_name("the name of an array");
  const std::string along = arguments.optional_name("along");
  const Loops loops = read_loops(arguments.required("into"));
  if (loops.size() != ops.size())
    fail("the handle has {} loops for {} ops", loops.size(), ops.size());
  for (size_t index = 0; index < ops.size(); ++index) {
    transform::promote(kernel_, ops[index], tensor, along, loops[index], vector_bytes_);
  }
  return {};
}

Scheduler::Loops Scheduler::fallback(Arguments& arguments) {
  kernel_.least_work = read_index(arguments.required("below"), {}).offset();
  return {};
}

}  // namespace tilewright::transform
