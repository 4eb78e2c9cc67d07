#include "codegen/vector/absorbed.h"

#include "codegen/tree/shared_parts.h"

#include "ir/core/conditions.h"

namespace tilewright::codegen {

using Turn = Statement::Turn;

Absorbed::Absorbed(Unit& unit, const Nest& whole, const Vectors& vectors, Names inner)
    : unit_(unit),
      whole_(whole),
      main_(*std::ranges::find(whole.statements(), Turn::Every, &Statement::turn)),
      vectors_(vectors),
      inner_(std::move(inner)) {}

bool Absorbed::has(Turn turn) const {
  return contains(mapped(whole_.statements(), &Statement::turn), turn);
}

Expr Absorbed::takes(Turn turn) const {
  const Statement& sunk = *std::ranges::find(whole_.statements(), turn, &Statement::turn);
  Expr condition;
  for (const std::string& loop : main_.ignored_loops()) {
    const Range all = main_.range(loop);
    const Index at = Index::variable(loop);
    // A loop that both were in before is no reduction of theirs.
    if (!sunk.domain.is_subset(equal(at, turn == Turn::First ? all.begin : all.end - 1))) continue;
    const Range own = contains(inner_, loop) ? whole_.span(main_, loop).range : Range{at, at + 1};
    const Index margin = turn == Turn::First ? all.begin - own.begin : own.end - all.end;
    if (margin != 0) condition = conjunction(condition, test_of(margin));
  }
  return condition;
}

c::Expr Absorbed::value_of(const Statement& statement, const Held& held) const {
  if (vectors_.lanes == 0) {
    Scalars scalars = vectors_.scalars;
    scalars.held = [&](const Access& access) {
      return held.contains(access.tensor) ? std::optional(held.at(access.tensor)) : std::nullopt;
    };
    return with_shared_parts(scalars, statement.value);
  }
  Vectors vectors = vectors_;
  vectors.load = [&](const Access& access) {
    return held.contains(access.tensor) ? held.at(access.tensor) : vectors_.read(access);
  };
  return with_shared_parts(vectors, statement.value);
}

c::Expr Absorbed::first_value() const {
  return value_of(whole_.statements().front(), {});
}

// The absorbed statements' twins read only what their own kind has written.
bool Absorbed::is_needed_later(const std::string& tensor) const {
  if (contains(unit_.kernel().arguments, tensor)) return true;
  bool is_set = false;
  for (const Statement& own : whole_.statements()) {
    if (own.reads(tensor) && !is_set) return true;
    is_set = is_set || own.target.tensor == tensor;
  }
  const Names names = mapped(whole_.statements(), &Statement::name);
  return std::ranges::any_of(ops_in(unit_.kernel().body), [&](const OpPtr& op) {
    if (!contains(tensors_read({op}), tensor)) return false;
    const NestPtr nest = nest_or_null(op);
    return !nest || std::ranges::any_of(nest->statements(), [&](const Statement& reader) {
      return reader.reads(tensor) && !contains(names, reader.name);
    });
  });
}

c::Body Absorbed::finish(const c::Expr& sum) const {
  Held held = {{main_.target.tensor, sum}};
  std::vector<Access> results = {main_.target};
  c::Body body;
  for (const Statement& statement : whole_.statements()) {
    if (statement.turn != Turn::Last) continue;
    const Type type = statement.value->type;
    const std::string name =
        unit_.local(fmt::format("{}_result{}", statement.target.tensor, body.size()));
    body.push_back(
        c::declare("const " + (vectors_.lanes == 0 ? type.c_name() : vectors_.type_name(type)),
                   c::variable(name), value_of(statement, held)));
    held[statement.target.tensor] = c::variable(name);
    add_once(results, statement.target);
  }
  for (const Access& result : results) {
    if (!is_needed_later(result.tensor)) continue;
    const c::Expr& value = held.at(result.tensor);
    body.push_back(vectors_.lanes == 0 ? c::assign(vectors_.scalars.element(result), value)
                                       : vectors_.write(result, value));
  }
  return body;
}

std::vector<Scalar> parked_scalars(const Kernel& kernel, const Nest& whole) {
  if (whole.registers().unrolled.empty()) return {};
  Names outside;
  Names inside;
  for (const Statement& statement : whole.statements()) {
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind == ExprKind::Scalar && node->type.is_float())
        (statement.turn == Statement::Turn::Every ? inside : outside).push_back(node->name);
    }
  }
  return filtered(kernel.scalars,
                  [&](const Scalar& own) { return contains(without(outside, inside), own.name); });
}

}  // namespace tilewright::codegen
