#include "frontend/text/lets.h"

#include "frontend/text/nests.h"
#include "frontend/text/targets.h"
#include "frontend/text/terms.h"
#include "frontend/text/values.h"
#include "ir/kernel/arguments.h"
#include "ir/ops/constant.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

void collect_elements(Values& values, const Operand& table, const Term& term,
                      std::vector<Index>& at, std::vector<Assignment>& elements) {
  const std::vector<Index> shape = table.shape();
  if (at.size() == shape.size()) {
    elements.push_back({table.at(at), values.of_type(table.type(), term)});
    if (!expr::loads(elements.back().value).empty())
      fail_at(term.location, "an element of a table cannot read a tensor");
    return;
  }
  const auto extent = shape[at.size()].constant();
  if (!extent) fail_at(term.location, "a table needs a constant shape");
  at.emplace_back(0);
  for (const Term& item : read_list(term, static_cast<size_t>(*extent))) {
    collect_elements(values, table, item, at, elements);
    at.back() = at.back() + 1;
  }
  at.pop_back();
}

}  // namespace

bool is_size(const Scope& scope, const Term& term, bool may_divide) {
  if (term.kind == Term::Kind::Number) return term.text.size() < 12;
  if (term.kind == Term::Kind::Name) return scope.sizes().contains(term.text);
  return (is_exact_on_indices(term) || (may_divide && is_quotient(term))) &&
         std::ranges::all_of(term.parts,
                             [&](const Term& part) { return is_size(scope, part, may_divide); });
}

Named named_value(Scope& scope, const std::string& name, const Term& term,
                  std::optional<Type> type) {
  Values values(scope, {}, name);
  if (!type) type = values.natural_type(term);
  if (type && type->is_storage())
    fail_at(term.location, "{} is for tensors only; a scalar is f32", type->name());
  Expr value = values.of_type(type.value_or(values.common_type({term})), term);
  // What reads a tensor is computed now, and so cannot wait for the type of its context.
  if (!expr::loads(value).empty()) {
    type = type.value_or(value->type);
    value = add_copy(scope, name, {}, value, term.location);
  }
  if (type) value = values.for_several_uses({.text = "value", .location = term.location}, value);
  return {type, value, term, values.is_real(term)};
}

void add_scalar(Scope& scope, const Term& name, const Term& term, std::optional<Type> type) {
  scope.require_new(name);
  const bool has_type = Values(scope, {}, "").natural_type(term).has_value();
  // Between literals alone, a quotient could be meant as a fraction.
  const bool is_index = !type && is_size(scope, term, has_type);
  if (!is_index || !has_type) scope.bind(name.text, named_value(scope, name.text, term, type));
  if (is_index) scope.bind(name.text, scope.size(term));
}

void add_table(Scope& scope, const Term& name, const Term& list) {
  Scope::TensorSymbol& symbol = scope.tensor(name);
  require_writable(name, symbol, false);
  const Operand& target = symbol.operand;
  const bool is_direct =
      target.is_whole(scope.kernel()) && !scope.build().written.contains(target.tensor());
  const Operand table =
      is_direct ? target
                : scope.add_temporary(target.tensor() + "_next", target.type(), target.shape());
  Values values(scope, {}, table.tensor());
  std::vector<Index> at;
  std::vector<Assignment> elements;
  collect_elements(values, table, list, at, elements);
  const Slice whole{name_writer(scope, table.tensor(), false),
                    scope.kernel().tensors.at(table.tensor()).ranges()};
  scope.kernel().body.nodes.push_back({std::make_shared<Constant>(whole, elements)});
  if (!is_direct) copy_tensor(scope, table, target, name.location);
  mark_written(symbol);
}

}  // namespace tilewright::text
