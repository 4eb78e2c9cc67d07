// What the names in a step's arguments mean.
#include "support/error.h"
#include "transform/script/steps.h"
#include "transform/site.h"

namespace tilewright::transform {
namespace {

Names op_names(const Kernel& kernel) {
  Names names;
  for (const OpPtr& op : ops_in(kernel.body)) {
    const NestPtr nest = nest_or_null(op);
    for (const std::string& name :
         nest ? mapped(nest->statements(), &Statement::name) : Names{own_name(*op)}) {
      if (!contains(name, ' ')) add_once(names, name);
    }
  }
  return names;
}

// A tensor that exists may have no op left, where nothing reads it or it has no elements.
bool is_defined(const Kernel& kernel, const std::string& name) {
  const bool is_input = std::ranges::any_of(kernel.parameters, [&](const Parameter& parameter) {
    return parameter.name == name && !parameter.is_written();
  });
  const auto found = kernel.tensors.find(name.substr(0, name.find(kInitializerSuffix)));
  return found != kernel.tensors.end() && found->second.is_defined_once && !is_input;
}

}  // namespace

Ops Call::ops_named(const Term& term) const {
  if (term.kind != Term::Kind::Name) fail_at(term.location, "expected the name of an op");
  if (contains(kernel().views, term.text)) {
    fail_at(term.location, "'{}' is a view, which computes nothing; name an op that reads it",
            term.text);
  }
  Ops ops = scheduler_.ops_named(term.text);
  if (ops.empty() && !contains(scheduler_.op_handles_, term.text) &&
      !is_defined(kernel(), term.text)) {
    Names known = op_names(kernel());
    append(known, scheduler_.op_handles_);
    fail_at(term.location, "no op is called '{}'; there are {}{}", term.text, joined(known),
            suggestion(term.text, known));
  }
  return ops;
}

Names Call::next_op_names() {
  const Term& argument = next("the name of an op");
  return mapped(argument.kind == Term::Kind::List ? argument.parts : std::vector{argument},
                [&](const Term& term) {
                  ops_named(term);
                  return term.text;
                });
}

Names Call::handles(const Term& term) const {
  Names names;
  for (const Term& part : term.kind == Term::Kind::List ? term.parts : std::vector{term}) {
    if (part.kind != Term::Kind::Name || !contains(scheduler_.loop_handles_, part.text)) {
      fail_at(part.location,
              "'{0}' is no handle of a loop, such as 'let {0} = tile(...)' defines{1}", print(part),
              suggestion(part.text, scheduler_.loop_handles_));
    }
    names.push_back(part.text);
  }
  return names;
}

IndexValues Call::known(const Names& loops) const {
  IndexValues known = scheduler_.values_;
  for (const std::string& name : loops) known[name] = Index::variable(name);
  for (const std::string& name : kernel().sizes) known[name] = Index::variable(name);
  return known;
}

Names Call::given() const {
  return mapped(filtered(kernel().parameters,
                         [](const Parameter& own) { return own.role == Parameter::Role::Index; }),
                &Parameter::name);
}

Index Call::index(const Term& term, const Names& loops) const {
  Index value = read_index(term, known(loops));
  require_divisors(kernel(), term, known(loops), given());
  return value;
}

step::Condition Call::condition(const std::string& keyword, IndexValues more) {
  const Term* term = optional(keyword);
  if (term == nullptr) return {};
  IndexValues values = known({});
  values.merge(more);
  const Index margin = read_margin(*term, values);
  require_divisors(kernel(), *term, values, given());
  return {{{margin}}};
}

Index Call::size(const Term& term, const std::string& what) const {
  const Index value = index(term);
  const bool is_given = without(given(), value.variables()) != given();
  if (value.constant() || (is_given && max(value, 1) != value)) {
    at_place(term.location, [&] {
      require(kernel(), value - 1,
              value.constant() ? what + " must be at least 1"
                               : fmt::format("{}, {}, must be at least 1", what, value.text()));
    });
  }
  return max(value, 1);
}

}  // namespace tilewright::transform
