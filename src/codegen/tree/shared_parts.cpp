#include "codegen/tree/shared_parts.h"

#include "ir/analysis/contraction.h"
#include "ir/analysis/errors.h"

namespace tilewright::codegen {
namespace {

bool is_worth_a_name(const Kernel& kernel, const Expr& part) {
  constexpr size_t kLeastNodes = 8;
  if (!part->type.is_float() || part->kind == ExprKind::Load ||
      part->fusing != ExprNode::Fusing::Never)
    return false;
  return part->size >= kLeastNodes || std::ranges::any_of(expr::nodes(part), [&](const Expr& own) {
           return own->kind == ExprKind::Call || needs_rounding(kernel, own);
         });
}

// The guard of a load may be evaluated lane by lane, where no vector can stand for a part of it.
Expr with_part(const Expr& value, const Expr& part, const Expr& replacement, int& count) {
  return expr::rewrite(value, [&](const Expr& node) -> Expr {
    if (node->size < part->size || node->kind == ExprKind::Load ||
        (node->kind == ExprKind::Gather && node->size > part->size))
      return node;
    if (node->size != part->size || !expr::same(node, part)) return nullptr;
    ++count;
    return replacement;
  });
}

// The most often repeated of those that are always evaluated, and of these the largest.
Expr repeated_part(const Kernel& kernel, const Expr& value, const std::string& loop) {
  Expr best;
  int most = 1;
  for (const Expr& part : certain_nodes(value)) {
    if (2 * part->size > value->size || (!loop.empty() && !expr::uses(part, loop))) continue;
    int count = 0;
    with_part(value, part, part, count);
    if (count <= most || !is_worth_a_name(kernel, part)) continue;
    best = part;
    most = count;
  }
  return best;
}

}  // namespace

c::Expr with_shared_parts(const Kernel& kernel, const Expr& value, const std::string& loop,
                          const std::function<std::string(Type)>& type_name,
                          const std::function<c::Expr(const Expr&)>& code_of, int number) {
  const Expr part = repeated_part(kernel, value, loop);
  if (!part) return code_of(value);
  const c::Expr own = code_of(part);
  const std::string name = fmt::format("{}{}", has_arms(own) ? kChosenPart : "tw_part", number);
  int count = 0;
  const Expr rest =
      with_part(value, part, expr::load(part->type, {name, {Index::variable(loop)}}), count);
  return c::let(type_name(part->type), name, own,
                with_shared_parts(kernel, rest, loop, type_name, code_of, number + 1));
}

bool is_shared_part(const Access& access) {
  return access.tensor.starts_with("tw_part");
}

c::Expr with_shared_parts(const Scalars& scalars, const Expr& value) {
  Scalars own = scalars;
  own.held = [&](const Access& access) -> std::optional<c::Expr> {
    if (is_shared_part(access)) return c::word(access.tensor);
    return scalars.held ? scalars.held(access) : std::nullopt;
  };
  return with_shared_parts(scalars.kernel, value, "", &Type::c_name,
                           [&](const Expr& part) { return own.value(part); });
}

}  // namespace tilewright::codegen
