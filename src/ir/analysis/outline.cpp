#include "ir/analysis/outline.h"

#include <set>

#include "ir/ops/assertion.h"
#include "ir/ops/indexed.h"

namespace tilewright {
namespace {

// Spells out all that decides what ops compute, and no name of their own. The tensors and scalars
// in `numbered` go by their places there.
struct Describer {
  Names numbered;

  std::string name(const std::string& own) const {
    return contains(numbered, own) ? fmt::format("@{}", position_of(numbered, own)) : own;
  }

  Access access(const Access& own) const { return {name(own.tensor), own.subscripts}; }

  Expr renamed(const Expr& value) const {
    return expr::rewrite(value, [&](const Expr& node) -> Expr {
      if (node->kind == ExprKind::Scalar) return expr::scalar(node->type, name(node->name));
      if (node->kind != ExprKind::Load) return nullptr;
      return expr::with_operands(
          expr::load(node->type, access(node->access)),
          mapped(node->operands, [&](const Expr& own) { return renamed(own); }));
    });
  }

  // A value's text leaves out some types.
  std::string text(const Expr& value) const {
    if (!value) return "";
    const Names types =
        mapped(expr::nodes(value), [](const Expr& own) { return own->type.name(); });
    return expr::text(renamed(value)) + " " + joined(types, " ");
  }

  std::string text(const Piece::Loop& loop) const {
    return loop.variable + loop.range.text() + text(loop.picked);
  }

  std::string text(const Assignment& own) const {
    return access(own.target).text() + " = " + text(own.value);
  }

  Names lines(const OpPtr& op) const {
    Names all;
    if (const CallOp* call = as_call(op)) {
      for (const std::string& own : call->arguments())
        all.push_back(fmt::format("{} {}", name(own), call->number(own).value_or(-1)));
      if (const auto& loop = call->loop()) all.push_back(text(*loop));
    } else if (const auto* assertion = dynamic_cast<const Assertion*>(op.get())) {
      for (const Piece::Loop& loop : assertion->loops()) all.push_back(text(loop));
      all.push_back(fmt::format("stop {} if {}", static_cast<int>(assertion->subject()),
                                text(assertion->fails())));
    } else if (const NestPtr nest = nest_or_null(op)) {
      for (const Statement& own : nest->statements()) {
        all.push_back(fmt::format("{:d} {} {} {} {}", own.is_initializer(), joined(own.loops),
                                  fmt::join(own.ranks, " "), poly::describe(own.domain),
                                  text(Assignment{own.target, own.value})));
        for (const auto& [loop, range] : own.declared_ranges) all.push_back(range.text());
      }
    } else {
      for (const std::string& iterator : op->iterators())
        all.push_back(iterator + op->span(iterator).range.text());
      int variables = 0;
      for (const Piece& piece :
           op->pieces([&](const std::string&) { return fmt::format("#{}", ++variables); })) {
        all.push_back(piece.condition.text());
        for (const Piece::Loop& loop : piece.loops) all.push_back(text(loop));
        for (const Assignment& own : piece.body) all.push_back(text(own));
      }
    }
    return all;
  }
};

std::string description_of(const Tensor& tensor) {
  const Names dimensions = mapped(tensor.dimensions, [](const Tensor::Dimension& own) {
    return own.extent.text() + (own.stride ? " * " + own.stride->text() : "");
  });
  return fmt::format("{} {:d} [{}]", tensor.type.name(), tensor.is_defined_once,
                     joined(dimensions));
}

bool writes_all(const Statement& statement, const Tensor& tensor) {
  for (size_t index = 0; index < tensor.dimensions.size(); ++index) {
    if (index >= statement.loops.size()) return false;
    const std::string& loop = statement.loops[index];
    // A loop of a triangle has no range of its own.
    const auto range = statement.declared_ranges.find(loop);
    if (statement.target.subscripts[index] != Index::variable(loop) ||
        range == statement.declared_ranges.end() || range->second != tensor.ranges()[index])
      return false;
  }
  return true;
}

// Whether one equation or op gives the tensor all its values within `body`.
bool has_one_definition(const Block& body, const Tensor& whole) {
  const std::string& tensor = whole.name;
  int definitions = 0;
  for (const OpPtr& op : ops_in(body)) {
    if (!contains(tensors_written({op}), tensor)) continue;
    const auto* indexed = dynamic_cast<const Indexed*>(op.get());
    if (as_call(op) != nullptr || (indexed != nullptr && !indexed->parts().defines_all))
      return false;
    const NestPtr nest = nest_or_null(op);
    const auto misses_some = [&](const Statement& own) {
      return own.target.tensor == tensor && !writes_all(own, whole);
    };
    if (nest && std::ranges::any_of(nest->statements(), misses_some)) return false;
    if (!nest || !nest->statements().back().is_initializer()) ++definitions;
  }
  return definitions <= 1;
}

void add_tensors(const Kernel& whole, Kernel& part) {
  Names touched;
  Names written;
  for (const Node& node : part.body.nodes) {
    for (const std::string& name : tensors_read(node)) add_once(touched, name);
    for (const std::string& name : tensors_written(node)) add_once(touched, name);
    append(written, tensors_written(node));
  }
  std::erase_if(part.body.buffers, [&](const Buffer& own) { return !contains(touched, own.name); });
  part.arguments = without(touched, part.body.buffer_names());
  for (const std::string& name : touched) {
    Tensor& tensor = part.tensors[name] = whole.tensors.at(name);
    tensor.is_defined_once = tensor.is_defined_once || has_one_definition(part.body, tensor);
  }
  for (const std::string& name : part.arguments) {
    const auto is_own = [&](const Parameter& own) { return own.name == name; };
    const auto outer = std::ranges::find_if(whole.parameters, is_own);
    const OpPtr first = std::ranges::find_if(part.body.nodes, [&](const Node& node) {
                          return touches(node, name);
                        })->op();
    const bool starts_with_values =
        (contains(tensors_read({first}), name) &&
         !answers_to(first, name + std::string(kInitializerSuffix))) ||
        !whole.tensors.at(name).is_defined_once ||
        (outer != whole.parameters.end() && outer->role == Parameter::Role::InPlace);
    const auto result = starts_with_values ? Parameter::Role::InPlace : Parameter::Role::Result;
    part.parameters.push_back(
        {contains(written, name) ? result : Parameter::Role::Input, name, name});
  }
}

void add_numbers(const Kernel& whole, std::set<std::string> used, Kernel& part) {
  for (auto size = whole.sizes.rbegin(); size != whole.sizes.rend(); ++size) {
    if (!used.contains(*size) || !whole.derived_sizes.contains(*size)) continue;
    const Index& product = part.derived_sizes[*size] = whole.derived_sizes.at(*size);
    for (const std::string& factor : product.variables()) used.insert(factor);
  }
  const auto is_used = [&](const std::string& name) { return used.contains(name); };
  part.sizes = filtered(whole.sizes, is_used);
  part.scalars = filtered(whole.scalars, [&](const Scalar& own) { return is_used(own.name); });
  std::vector<Parameter> numbers;
  for (const std::string& size : without(part.sizes, keys_of(part.derived_sizes)))
    numbers.push_back({Parameter::Role::Size, size, size});
  for (const Scalar& scalar : part.scalars)
    numbers.push_back({Parameter::Role::Scalar, scalar.name, scalar.name});
  part.parameters.insert(part.parameters.begin(), numbers.begin(), numbers.end());
  part.assumptions = poly::exists(whole.assumptions, without(whole.sizes, part.sizes)).coalesce();
  part.requirements = filtered(whole.requirements, [&](const Requirement& own) {
    return std::ranges::all_of(own.value.variables(), is_used);
  });
}

}  // namespace

Kernel outlined(const Kernel& whole, const std::string& name, Block body) {
  Kernel part{.name = name,
              .is_function = true,
              .renamed = whole.renamed,
              .sliced = whole.sliced,
              .body = std::move(body)};
  add_tensors(whole, part);
  Names texts;
  for (const OpPtr& op : ops_in(part.body)) append(texts, Describer{}.lines(op));
  for (const auto& [own, tensor] : part.tensors)
    texts.push_back(own + " " + description_of(tensor));
  std::set<std::string> used;
  map_identifiers(joined(texts), [&](const std::string& word) { return *used.insert(word).first; });
  // isl writes a multiple of a size as one word, such as 3K.
  for (const Statement& statement : statements_in(part.body)) {
    for (const std::string& size :
         poly::variables_of(isl::manage(isl_set_drop_unused_params(statement.domain.copy()))))
      used.insert(size);
  }
  add_numbers(whole, used, part);
  for (const std::string& word : used) part.names.reserve(word);
  for (const std::string& size : part.sizes) part.names.reserve(size);
  for (const Statement& statement : statements_in(part.body)) part.names.reserve(statement.name);
  for (const OpPtr& op : ops_in(part.body)) {
    if (const auto* named = dynamic_cast<const NamedOp*>(op.get()))
      part.names.reserve(named->name());
  }
  return part;
}

std::string fingerprint(const Kernel& part) {
  Names own = mapped(part.scalars, &Scalar::name);
  append(own, part.arguments);
  append(own, part.body.buffer_names());
  const Describer describer{own};
  Names lines = {poly::describe(part.assumptions)};
  for (const Parameter& parameter : part.parameters)
    lines.push_back(
        fmt::format("{} {}", describer.name(parameter.name), static_cast<int>(parameter.role)));
  for (const auto& [size, product] : part.derived_sizes)
    lines.push_back(size + " = " + product.text());
  for (const Requirement& requirement : part.requirements)
    lines.push_back(requirement.value.text());
  for (const Scalar& scalar : part.scalars) lines.push_back(scalar.type.name());
  for (const std::string& name : own) {
    if (part.tensors.contains(name)) lines.push_back(description_of(part.tensors.at(name)));
  }
  for (const OpPtr& op : ops_in(part.body)) append(lines, describer.lines(op));
  std::string text = joined(lines, "\n");
  for (const Node& node : part.body.nodes) {
    if (const CallOp* call = as_call(node.op())) text += "{" + fingerprint(*call->part()) + "}";
  }
  return text;
}

}  // namespace tilewright
