#include "frontend/mlir/graph/graph.h"

#include "frontend/mlir/graph/quotients.h"

namespace tilewright::graph {

std::optional<int64_t> Tensor::count() const {
  Index product = 1;
  for (const Index& extent : shape) product = product * extent;
  return product.constant();
}

bool Definition::is_plain() const {
  return form == Form::Equation && same(subscripts, variables_of(iterators));
}

Iterators Definition::all_iterators() const {
  Iterators all = iterators;
  append(all, reductions);
  return all;
}

Values Definition::loads() const {
  Values roots = subscripts;
  append(roots, {first, value});
  Values all;
  for (const Value& root : roots) {
    for (const Value& node : nodes_of(root, Kind::Load)) {
      if (std::ranges::none_of(all, [&](const Value& own) { return same(own, node); }))
        all.push_back(node);
    }
  }
  return all;
}

Names Definition::sources() const {
  Names all = mapped(carried, &Carried::initial);
  append(all, mapped(carried, &Carried::next));
  if (!source.empty()) all.push_back(source);
  return all;
}

Names Definition::results() const {
  return target.empty() ? mapped(carried, &Carried::result) : Names{target};
}

std::set<std::string> Definition::reads() const {
  const Names whole = sources();
  std::set<std::string> all(whole.begin(), whole.end());
  for (const Value& own : loads()) all.insert(own->name);
  for (const Definition& inner : body) all.merge(inner.reads());
  return all;
}

void Definition::change_values(const std::function<Value(const Value&)>& change) {
  subscripts = mapped(subscripts, change);
  if (first) first = change(first);
  if (value) value = change(value);
}

void Definition::substitute(const IndexValues& values) {
  const Iterators all = all_iterators();
  change_values([&](const Value& own) {
    return with_indices(
        own, [&](const Index& index) { return simplified(index.substitute(values), all); });
  });
}

std::string Graph::add(const std::string& wanted, Tensor tensor) {
  std::string own = names.fresh(fmt::format("{}{}", wanted, counts[wanted]++));
  tensors[own] = std::move(tensor);
  return own;
}

Value Graph::element(const std::string& tensor, Values subscripts) const {
  return load(tensors.at(tensor).type, tensor, std::move(subscripts));
}

bool Graph::is_natural(const Index& index) const {
  const auto is_natural_factor = [&](const auto& factor) {
    const std::vector<Index>& parts = factor->operands;
    switch (factor->kind) {
      case Index::Kind::Variable:
        return std::ranges::none_of(parameters, [&](const Parameter& own) {
          return own.role == Parameter::Role::Index && own.name == factor->text;
        });
      case Index::Kind::Mod:
        return true;
      case Index::Kind::Max:
        return is_natural(parts[0]) || is_natural(parts[1]);
      case Index::Kind::Min:
        return is_natural(parts[0]) && is_natural(parts[1]);
      default:
        return is_natural(parts[0]);
    }
  };
  return index.offset() >= 0 && std::ranges::all_of(index.terms(), [&](const Index::Term& term) {
           return term.coefficient > 0 && std::ranges::all_of(term.factors, is_natural_factor);
         });
}

Iterators iterators_over(const Shape& shape) {
  Iterators all;
  for (const Index& extent : shape) all.push_back({fmt::format("d{}", all.size()), extent});
  return all;
}

Values variables_of(const Iterators& iterators) {
  return index_values(mapped(iterators, &Iterator::variable));
}

Definition equation(const std::string& target, const Iterators& iterators, const Value& value,
                    const Location& location) {
  return {Form::Equation, location, target, iterators, variables_of(iterators), value};
}

void for_each_definition(Block& block, const std::function<void(Definition&)>& visit) {
  for (Definition& definition : block) {
    visit(definition);
    for_each_definition(definition.body, visit);
  }
}

Readers::Readers(Graph& graph) {
  for (const Parameter& parameter : graph.parameters)
    whole.insert({parameter.name, parameter.value});
  for_each_definition(graph.body, [&](Definition& definition) {
    for (const Value& own : definition.loads()) add_once(of[own->name], &definition);
    for (const std::string& name : definition.sources()) whole.insert(name);
  });
}

}  // namespace tilewright::graph
