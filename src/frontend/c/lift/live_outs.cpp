#include "frontend/c/lift/live_outs.h"

#include "ir/ops/nest.h"

namespace tilewright::clang_c {

Expr LiveOuts::address_of(const Address& place, Declaration pointer, clang::SourceLocation at) {
  const Syntax& syntax = lifting_.syntax;
  const clang::QualType element = pointer->getType()->getPointeeType();
  if (place.subscripts.size() != 1 || !place.record.isNull() || !element->isArithmeticType() ||
      variables_.is_inner(place.base.root)) {
    syntax.decline(at, "'{}' is read after the loops; move a copy of it instead",
                   pointer->getNameAsString());
  }
  inputs_.assert_type_of(place.base);
  return expr::binary(
      "+",
      inputs_.computed(kAddressType, place.base.hint + "_start",
                       "(__UINTPTR_TYPE__)" + place.base.text),
      expr::index_value(
          kAddressType,
          place.subscripts[0] * syntax.context.getTypeSizeInChars(element).getQuantity()));
}

void LiveOuts::note(Declaration variable, const Known& value, clang::SourceLocation at) {
  if (!is_live_.contains(variable))
    is_live_[variable] = lifting_.liveness.is_live_after(variable, lifting_.scop.range) ||
                         // A thread may come back for another part of its share.
                         (!lifting_.scop.shared_loops.empty() &&
                          lifting_.liveness.is_live_before(variable, lifting_.scop.range));
  if (!is_live_.at(variable)) return;
  if (!value.is_set() || variable->getType()->isFloat16Type() || lifting_.reach.guard ||
      (value.value && !expr::loads(value.value).empty()))
    variables_.lose_track(variable, at);
  Statement& statement = assignments_.emplace_back(
      stores_.next(tensors_.final_value(variable),
                   value.place ? address_of(*value.place, variable, at) : value.value, at));
  statement.name = fmt::format("assignment{}", assignments_.size());
}

void LiveOuts::add_statements() {
  if (assignments_.empty()) return;
  const std::vector<poly::Reference> writes = Nest({.statements = assignments_}).references();
  for (const poly::Reference& write : writes) {
    Statement last = assignments_[write.statement];
    last.domain = poly::to_condition(poly::final_writes(write, writes), last.loops);
    if (last.domain.is_empty()) continue;
    last.runs_once = true;
    last.name = name_statement(lifting_.kernel().names, last.target.tensor);
    last.ranks = stores_.next(last.target, last.value, {}).ranks;
    last.ranks.resize(last.loops.size() + 1);
    stores_.statements().push_back(last);
  }
}

}  // namespace tilewright::clang_c
