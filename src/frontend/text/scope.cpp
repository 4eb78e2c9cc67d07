#include "frontend/text/scope.h"

#include <regex>

#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

using Role = Parameter::Role;
using State = Scope::TensorSymbol::State;

constexpr size_t kMaxRank = 12;

const std::map<std::string, Type>& element_types() {
  using Kind = Type::Kind;
  static const std::map<std::string, Type> types = {{"f32", {Kind::Float, 32}},
                                                    {"f64", {Kind::Float, 64}},
                                                    {"i8", {Kind::Signed, 8}},
                                                    {"i16", {Kind::Signed, 16}},
                                                    {"i32", {Kind::Signed, 32}},
                                                    {"i64", {Kind::Signed, 64}},
                                                    {"u8", {Kind::Unsigned, 8}},
                                                    {"u16", {Kind::Unsigned, 16}},
                                                    {"u32", {Kind::Unsigned, 32}},
                                                    {"u64", {Kind::Unsigned, 64}},
                                                    {"bool", kBool},
                                                    {"f16", {Kind::Half, 16}},
                                                    {"bf16", {Kind::Brain, 16}}};
  return types;
}

void collect_names(const Term& term, bool with_tensors, Names& names) {
  if (term.kind == Term::Kind::Name || (with_tensors && term.kind == Term::Kind::Element))
    add_once(names, term.text);
  for (const Term& part : term.parts) collect_names(part, with_tensors, names);
}

std::vector<Declaration> parameters_of(const KernelSyntax& syntax) {
  std::vector<Declaration> all = syntax.arguments;
  append(all, syntax.results);
  return all;
}

void collect_names(const std::vector<Term>& terms, Names& names) {
  for (const Term& term : terms) collect_names(term, true, names);
}

void collect_names(const std::vector<Line>& lines, Names& names) {
  for (const Line& line : lines) {
    if (line.declaration) {
      add_once(names, line.declaration->name.text);
      collect_names(line.declaration->type, false, names);
    }
    if (line.range) collect_names(*line.range, true, names);
    collect_names(line.body, names);
    if (line.claim) {
      collect_names(line.claim->condition, true, names);
      collect_names(line.claim->ranges, names);
    }
    if (line.equation) {
      collect_names(line.equation->targets, names);
      collect_names(line.equation->values, names);
      collect_names(line.equation->ranges, names);
    }
  }
}

std::string safe_name(const std::string& name) {
  if (is_safe_in_c(name)) return name;
  return is_safe_in_c(name + "_") ? name + "_" : "my_" + name + "_";
}

}  // namespace

Names names_in_type(const Declaration& declaration) {
  Names names;
  for (const Term& extent : declaration.type.parts) collect_names(extent, false, names);
  if (declaration.strides) collect_names(*declaration.strides, false, names);
  return names;
}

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

Type read_type(const Term& term) {
  const auto type = element_type(term.text);
  if (!type || (term.kind != Term::Kind::Name && term.kind != Term::Kind::Element)) {
    const Names known = keys_of(element_types());
    static const std::map<std::string, std::string> from_c = {
        {"float", "f32"}, {"double", "f64"}, {"int", "i32"}};
    const std::string hint = from_c.contains(term.text)
                                 ? "; did you mean '" + from_c.at(term.text) + "'?"
                                 : suggestion(term.text, known);
    fail_at(term.location, "'{}' is no element type; there are {}{}", term.text, joined(known),
            hint);
  }
  return *type;
}

std::optional<Type> element_type(const std::string& name) {
  return element_types().contains(name) ? std::optional(element_types().at(name)) : std::nullopt;
}

bool is_safe_in_c(const std::string& name) {
  // C++'s keywords, for the header, and the macros and types of <stdint.h> and of compilers.
  static const std::regex taken(
      "and|and_eq|bitand|bitor|catch|class|compl|concept|consteval|constinit|const_cast|co_await|"
      "co_return|co_yield|"
      "decltype|delete|dynamic_cast|explicit|export|friend|mutable|namespace|new|noexcept|not|not_"
      "eq|operator|or|or_eq|"
      "private|protected|public|reinterpret_cast|requires|static_cast|template|this|throw|try|"
      "typeid|typename|using|"
      "virtual|xor|xor_eq|linux|unix|i386|NULL|offsetof|va_(start|end|arg|copy)|"
      "(tw_|TW_|omp_|GOMP_|__|_[A-Z]).*|.*_t|"
      "(U?INT|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC).*_(MAX|MIN|WIDTH|C)");
  return !is_keyword(name) && !std::regex_match(name, taken);
}

Scope Scope::of_call(Build& build, const KernelSyntax& callee) {
  Scope scope(build);
  scope.callee_ = callee.name.text;
  for (const std::string& name : targets_in(callee.body)) scope.later_targets_.insert(name);
  return scope;
}

Scope::Scope(Build& build, const KernelSyntax& syntax) : build_(&build) {
  for (const std::string& name : targets_in(syntax.body)) later_targets_.insert(name);
  choose_names(syntax);
  declare_sizes(syntax);
  for (const Declaration& argument : syntax.arguments) declare_parameter(argument, false);
  for (const Declaration& result : syntax.results) declare_parameter(result, true);
}

// All the user's names are taken first, so that no generated name can get one.
void Scope::choose_names(const KernelSyntax& syntax) {
  Names spellings;
  const auto add_declaration = [&](const Declaration& declaration) {
    add_once(spellings, declaration.name.text);
    append(spellings, names_in_type(declaration));
  };
  std::ranges::for_each(parameters_of(syntax), add_declaration);
  collect_names(syntax.body, spellings);
  for (const std::string& spelling : spellings) {
    if (spelling.find('.') != std::string::npos)
      fail_at(syntax.name.location, "'{}' cannot be a name, since it has a '.'", spelling);
    kernel().names.reserve(spelling);
  }
  for (const std::string& spelling : spellings) {
    if (is_safe_in_c(spelling) || kernel().renamed.contains(spelling)) continue;
    kernel().renamed[spelling] = kernel().names.fresh(safe_name(spelling));
  }
  for (const Declaration& parameter : parameters_of(syntax))
    build_->variables.insert(name_of(parameter.name.text));
}

std::string Scope::name_of(const std::string& spelling) const {
  return kernel().renamed.contains(spelling) ? kernel().renamed.at(spelling) : spelling;
}

void Scope::add_size(const std::string& spelling, const std::string& name) {
  sizes_[spelling] = Index::variable(name);
  kernel().sizes.push_back(name);
  kernel().parameters.push_back({Role::Size, name, spelling});
  require(kernel(), Index::variable(name), fmt::format("the size {} is negative", spelling));
}

void Scope::declare_sizes(const KernelSyntax& syntax) {
  const std::vector<Declaration> parameters = parameters_of(syntax);
  const Names declared = mapped(parameters, [](const Declaration& own) { return own.name.text; });
  for (const Declaration& parameter : parameters) {
    if (std::ranges::count(declared, parameter.name.text) > 1) {
      fail_at(parameter.name.location, "'{}' is declared twice", parameter.name.text);
    }
    for (const std::string& spelling : without(names_in_type(parameter), declared)) {
      if (!sizes_.contains(spelling)) add_size(spelling, name_of(spelling));
    }
    for (size_t index = 0;
         parameter.is_strided && !parameter.strides && index < parameter.type.parts.size();
         ++index) {
      const std::string name =
          kernel().names.fresh(fmt::format("{}_stride{}", name_of(parameter.name.text), index));
      add_size(name, name);
      stride_names_[parameter.name.text].push_back(name);
    }
  }
  for (const Declaration& argument : syntax.arguments) {
    if (argument.type.text != "index" || argument.type.kind != Term::Kind::Name) continue;
    kernel().sizes.push_back(name_of(argument.name.text));
    sizes_[argument.name.text] = Index::variable(kernel().sizes.back());
  }
}

void Scope::declare_parameter(const Declaration& declaration, bool is_result) {
  const auto& [name, type, is_in_place, is_strided, strides] = declaration;
  const std::string own = name_of(name.text);
  if (is_in_place && !is_result)
    fail_at(name.location, "an 'inout' tensor belongs among the results");
  if (type.kind == Term::Kind::Name) {
    if (is_result || is_strided)
      fail_at(type.location, "expected a tensor type, such as {}[N], or {}[] for one value",
              type.text, type.text);
    kernel().parameters.push_back(
        {type.text == "index" ? Role::Index : Role::Scalar, own, name.text});
    if (type.text == "index") return;
    if (read_type(type).is_storage())
      fail_at(type.location, "{} is for tensors only; pass a scalar as f32", type.text);
    kernel().scalars.push_back({own, stored_type(read_type(type))});
    scalars_[name.text] = {read_type(type), expr::scalar(kernel().scalars.back().type, own)};
    return;
  }
  const Type element = read_type(type);
  const std::vector<Index> shape = shape_of(declaration);
  Tensor& tensor =
      *at_place(declaration.type.location, [&] { return &make_tensor(own, element, shape); });
  for (size_t index = 0; is_strided && index < shape.size(); ++index) {
    tensor.dimensions[index].stride = strides
                                          ? at_least(0, read_list(*strides, shape.size())[index],
                                                     fmt::format("a stride of '{}'", name.text))
                                          : Index::variable(stride_names_.at(name.text)[index]);
  }
  kernel().arguments.push_back(own);
  const Role written = is_in_place ? Role::InPlace : Role::Result;
  kernel().parameters.push_back({is_result ? written : Role::Input, own, name.text});
  const State unwritten = is_in_place ? State::Defined : State::Declared;
  tensors_[name.text] = {Operand::of(tensor), is_result ? unwritten : State::Input, is_in_place};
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
