// The names, sizes and parameters that a kernel starts with.
#include "frontend/text/safe_names.h"
#include "frontend/text/scope.h"
#include "ir/kernel/arguments.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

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

}  // namespace

Names names_in_type(const Declaration& declaration) {
  Names names;
  for (const Term& extent : declaration.type.parts) collect_names(extent, false, names);
  if (declaration.strides) collect_names(*declaration.strides, false, names);
  return names;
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

void Scope::add_size(const std::string& spelling, const std::string& name) {
  sizes_[spelling] = Index::variable(name);
  kernel().sizes.push_back(name);
  kernel().parameters.push_back({Parameter::Role::Size, name, spelling});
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
  using State = TensorSymbol::State;
  const auto& [name, type, is_in_place, is_strided, strides] = declaration;
  const std::string own = name_of(name.text);
  if (is_in_place && !is_result)
    fail_at(name.location, "an 'inout' tensor belongs among the results");
  if (type.kind == Term::Kind::Name) {
    if (is_result || is_strided)
      fail_at(type.location, "expected a tensor type, such as {}[N], or {}[] for one value",
              type.text, type.text);
    kernel().parameters.push_back(
        {type.text == "index" ? Parameter::Role::Index : Parameter::Role::Scalar, own, name.text});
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
  const Parameter::Role written = is_in_place ? Parameter::Role::InPlace : Parameter::Role::Result;
  kernel().parameters.push_back({is_result ? written : Parameter::Role::Input, own, name.text});
  const State unwritten = is_in_place ? State::Defined : State::Declared;
  tensors_[name.text] = {Operand::of(tensor), is_result ? unwritten : State::Input, is_in_place};
}

}  // namespace tilewright::text
