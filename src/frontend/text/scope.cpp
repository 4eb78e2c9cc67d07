#include "frontend/text/scope.h"

#include "frontend/text/safe_names.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

using Role = Parameter::Role;
using State = Scope::TensorSymbol::State;

constexpr size_t kMaxRank = 12;

}  // namespace

Names targets_in(const std::vector<Line>& lines) {
  Names names;
  for (const Line& line : lines) {
    if (line.equation) append(names, mapped(line.equation->targets, &Term::text));
    append(names, targets_in(line.body));
  }
  return names;
}

void Build::count_step() {
  constexpr size_t kMostSteps = 8192;
  if (++steps > kMostSteps)
    fail("with all that it calls, the kernel has more than {} statements and calls", kMostSteps);
}

void Build::enter(const std::string& name) {
  constexpr size_t kDeepest = 32;
  if (contains(callers, name)) fail("'{}' calls itself", name);
  if (callers.size() == kDeepest) fail("calls nest deeper than {}", kDeepest);
  count_step();
  callers.push_back(name);
}

Scope Scope::of_call(Build& build, const KernelSyntax& callee) {
  Scope scope(build);
  scope.callee_ = callee.name.text;
  for (const std::string& name : targets_in(callee.body)) scope.later_targets_.insert(name);
  return scope;
}

std::string Scope::name_of(const std::string& spelling) const {
  return kernel().renamed.contains(spelling) ? kernel().renamed.at(spelling) : spelling;
}

Tensor& Scope::make_tensor(const std::string& name, Type type, const std::vector<Index>& shape) {
  if (shape.size() > kMaxRank) fail("a tensor can have at most {} dimensions", kMaxRank);
  double elements = 1;
  for (const Index& extent : shape) elements *= static_cast<double>(extent.constant().value_or(0));
  if (elements > static_cast<double>(kLargestSize))
    fail("a tensor can have at most {} elements", kLargestSize);
  build_->variables.insert(name);
  return kernel().tensors[name] = {
             .name = name,
             .type = stored_type(type),
             .c_type = stored_type(type).stdint_name(),
             .dimensions =
                 mapped(shape, [](const Index& extent) { return Tensor::Dimension{0, extent}; }),
             .is_defined_once = true,
             .is_boolean = type == kBool};
}

std::vector<Index> Scope::shape_of(const Declaration& declaration) {
  return mapped(declaration.type.parts, [&](const Term& extent) {
    return at_least(0, extent, fmt::format("an extent of '{}'", declaration.name.text));
  });
}

bool Scope::has(const std::string& spelling) const {
  return tensors_.contains(spelling) || scalars_.contains(spelling) || sizes_.contains(spelling);
}

Names Scope::all_names() const {
  Names names = keys_of(tensors_);
  append(names, keys_of(scalars_));
  append(names, keys_of(sizes_));
  return names;
}

Index Scope::size(const Term& term) {
  const Index value = read_index(term, sizes_);
  require_divisors(kernel(), term, sizes_, kernel().sizes);
  return with_derived_sizes(kernel(), value);
}

Index Scope::at_least(int64_t least, const Term& term, const std::string& what) {
  Index value = size(term);
  at_place(term.location, [&] {
    require(kernel(), value - least,
            fmt::format("{}, {}, is {}", what, print(term),
                        least == 0 ? "negative" : "less than " + std::to_string(least)));
  });
  return value;
}

Scope::TensorSymbol& Scope::tensor(const Term& name) {
  const bool is_name = name.kind == Term::Kind::Name || name.kind == Term::Kind::Element;
  if (name.kind == Term::Kind::Call)
    fail_at(name.location,
            "expected the name of a tensor; name this first, as in 'let t = {}(...)'", name.text);
  if (!is_name) fail_at(name.location, "expected the name of a tensor");
  if (!tensors_.contains(name.text)) {
    if (has(name.text)) fail_at(name.location, "'{}' is no tensor", name.text);
    fail_at(name.location, "there is no tensor '{}'{}", name.text,
            suggestion(name.text, keys_of(tensors_)));
  }
  return tensors_.at(name.text);
}

const Operand& Scope::read(const Term& name) {
  TensorSymbol& symbol = tensor(name);
  if (symbol.state == State::Declared)
    fail_at(name.location, "'{}' is read before it is defined", name.text);
  symbol.continued.clear();
  return symbol.operand;
}

bool Scope::will_change(const std::string& tensor) const {
  return std::ranges::any_of(tensors_, [&](const auto& entry) {
    return entry.second.operand.tensor() == tensor && later_targets_.contains(entry.first);
  });
}

void Scope::reach(const Line& line) {
  for (const std::string& name : targets_in({line}))
    later_targets_.erase(later_targets_.find(name));
}

void Scope::require_new(const Term& name) const {
  if (name.kind != Term::Kind::Name && name.kind != Term::Kind::Element)
    fail_at(name.location, "expected a name, found '{}'", print(name));
  if (has(name.text)) fail_at(name.location, "'{}' is declared already", name.text);
  if (iterators_.contains(name.text))
    fail_at(name.location, "'{}' is the name of an iterator above", name.text);
}

// The kernel's own temporaries keep their names, for its schedule.
Scope::TensorSymbol& Scope::declare(const Term& name, Type type, const std::vector<Index>& shape) {
  require_new(name);
  std::string own = name_of(name.text);
  if (!callee_.empty() || build_->variables.contains(own) || build_->iterators.contains(own))
    own = kernel().names.fresh(safe_name(callee_.empty() ? own : callee_ + "_" + name.text));
  const Operand operand =
      at_place(name.location, [&] { return Operand::of(make_tensor(own, type, shape)); });
  kernel().body.buffers.push_back({own});
  return tensors_[name.text] = {operand, State::Declared};
}

// The C function finds it among its weights. To all else it is an argument.
void Scope::declare_stored(const Term& name, Type type, const std::vector<Index>& shape,
                           int64_t offset) {
  if (!std::ranges::all_of(shape, [](const Index& own) { return own.constant().has_value(); }))
    fail_at(name.location, "a stored tensor needs a constant shape");
  if (offset < static_cast<int64_t>(weights::kLineBytes) || offset > kLargestSize ||
      offset % stored_type(type).bytes() != 0)
    fail_at(name.location,
            "a stored tensor must start after the header, at a multiple of its elements' size");
  TensorSymbol& symbol = declare(name, type, shape);
  const std::string own = symbol.operand.tensor();
  symbol.state = State::Input;
  kernel().body.buffers.pop_back();
  kernel().arguments.push_back(own);
  kernel().parameters.push_back({Role::Input, own, name.text});
  kernel().weights = build_->file.weights;
  kernel().stored[own] = offset;
}

void Scope::declare_view(const Term& name, const Operand& operand) {
  require_new(name);
  if (callee_.empty()) kernel().views.push_back(name_of(name.text));
  add_once(kernel().sliced, operand.tensor());
  tensors_[name.text] = {operand, State::View};
}

std::string Scope::name_iterator(const std::string& spelling, const Names& others) {
  iterators_.insert(spelling);
  return name_own_iterator(spelling, others);
}

std::string Scope::name_own_iterator(const std::string& spelling, const Names& others) {
  std::string name = callee_.empty() ? name_of(spelling) : safe_name(spelling);
  while (build_->variables.contains(name) || contains(kernel().sizes, name) ||
         contains(others, name))
    name += "_";
  kernel().names.reserve(name);
  build_->iterators.insert(name);
  return name;
}

Operand Scope::add_temporary(const std::string& wanted, Type type,
                             const std::vector<Index>& shape) {
  // The range of an iterator may end before it begins.
  const std::vector<Index> extents = mapped(shape, [&](const Index& extent) {
    return kernel().assumptions.is_subset(at_most(0, extent)) ? extent : max(extent, 0);
  });
  Operand operand =
      Operand::of(make_tensor(kernel().names.fresh(safe_name(wanted)), type, extents));
  kernel().body.buffers.push_back({operand.tensor()});
  return operand;
}

}  // namespace tilewright::text
