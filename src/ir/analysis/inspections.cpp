#include "ir/analysis/inspections.h"

#include "ir/core/conditions.h"

namespace tilewright {
namespace {

bool keeps_exit(const Nest& nest, const Statement& statement, const Exit& exit) {
  const auto place = std::ranges::find(statement.loops, exit.loop);
  if (place == statement.loops.end() || nest.parts().box.contains(exit.loop) ||
      (exit.is_open && statement.range(exit.loop) != Range{0, Exit::kOpenTrips}) ||
      std::any_of(place + 1, statement.loops.end(),
                  [&](const std::string& inner) { return expr::uses(exit.goes_on, inner); }))
    return false;
  const size_t level = position_of(statement.loops, exit.loop);
  return std::ranges::all_of(nest.statements(), [&](const Statement& other) {
    const auto own = exit_of(other, exit.loop);
    return shared_depth(other, statement) <= level ||
           (own && expr::same(own->goes_on, exit.goes_on));
  });
}

// A subscript or a test may come from a variable, which the source has set earlier in the innermost
// loop that it depends on. True where an argument may be written since then.
bool may_follow_store(const Kernel& kernel, const std::vector<Statement>& statements,
                      const Statement& user, const Expr& gather) {
  size_t depth = user.loops.size();
  while (depth > 0 && !expr::uses(gather, user.loops[depth - 1])) --depth;
  return std::ranges::any_of(statements, [&](const Statement& other) {
    if (!contains(kernel.arguments, other.target.tensor)) return false;
    return &other == &user ? depth < user.loops.size() : shared_depth(other, user) >= depth;
  });
}

}  // namespace

std::optional<std::string> why_not_kept(const Kernel& kernel, const Nest& nest) {
  const RegisterBlock& registers = nest.registers();
  for (const Statement& statement : nest.statements()) {
    if (!is_irregular(statement)) continue;
    const auto lost = [&](const char* what) {
      return fmt::format("data steers {}, so {}", statement.name, what);
    };
    if (registers.is_set() && (!registers.is_innermost() || steers_loops(statement.value)))
      return lost("this kind of vector code does not suit it");
    const auto reads_copy = [&](const Expr& node) {
      return node->kind == ExprKind::Gather &&
             !contains(kernel.arguments, Gather::of(node).tensor());
    };
    const Origin& origin = statement.origin;
    if (!origin.margins.empty() || !origin.spans.empty() || origin.is_ahead ||
        std::ranges::any_of(expr::nodes(statement.value), reads_copy))
      return lost("it must run just where the source runs it");
    const bool picks = std::ranges::any_of(
        expr::nodes(statement.value), [](const Expr& node) { return node->name == expr::kPick; });
    if (picks && (!Count::of(statement) || nest.parts().box.contains(statement.loops.back())))
      return lost("its bins must stay together");
    if (!std::ranges::all_of(exits_in(statement.value),
                             [&](const Exit& own) { return keeps_exit(nest, statement, own); }))
      return lost("the loop that it ends must stay whole");
  }
  return std::nullopt;
}

Inspection inspection_of(const Statement& statement, const Expr& gather) {
  const std::vector<Exit> exits = exits_in(gather);
  const std::vector<Expr> facts = mapped(exits, &Exit::value);
  const Gather plain = Gather::of(without_exits(gather));
  const bool is_box = !why_not_rectangular(statement);
  Inspection inspection{plain.value()};
  Names skipped;
  for (const std::string& loop : statement.loops) {
    const auto exit = std::ranges::find(exits, loop, &Exit::loop);
    const bool steers = expr::uses(plain.data, loop) ||
                        (plain.guard && expr::uses(plain.guard, loop)) ||
                        std::ranges::any_of(exits, [&](const Exit& own) {
                          return own.loop != loop && expr::uses(assuming(own.goes_on, facts), loop);
                        });
    if (!steers && !plain.rest.uses(loop) && exit == exits.end()) {
      skipped.push_back(loop);
      continue;
    }
    Inspection::Loop own{loop, statement.range(loop),
                         !steers && is_box && !plain.rest.step(loop).uses(loop)};
    if (exit != exits.end()) {
      own.exit = Exit{loop, assuming(exit->goes_on, facts), exit->is_open}.value();
      own.takes_ends = own.takes_ends && exit->trips();
    }
    inspection.loops.push_back(own);
  }
  // An open loop has more iterations than its domain.
  for (const Exit& exit : filtered(exits, &Exit::is_open)) add_once(skipped, exit.loop);
  inspection.domain = poly::exists(statement.domain, skipped).coalesce();
  return inspection;
}

Names gathered_in_order(const Kernel& kernel) {
  if (kernel.inspections.empty() || ops_in(kernel.body).size() != 1) return {};
  Names tiled;
  for_each_node(kernel.body, [&](const Node& node) {
    if (node.loop() != nullptr) append(tiled, mapped(node.loop()->iterators, &TileIterator::name));
  });
  const std::vector<Statement> statements = statements_in(kernel.body);
  Names names;
  Names moved;
  for (const Statement& statement : statements) {
    if (tiled.size() > statement.loops.size() ||
        !std::equal(tiled.begin(), tiled.end(), statement.loops.begin()))
      return {};
    const auto may_pass_store = [&](const Expr& gather) {
      return may_follow_store(kernel, statements, statement, gather);
    };
    for (const Expr& node : expr::nodes(statement.value)) {
      if (node->kind == ExprKind::Gather) {
        add_once(names, Gather::of(node).tensor());
        if (!node->type.is_float() && may_pass_store(node))
          moved.push_back(Gather::of(node).tensor());
      }
      const bool steers =
          node->kind == ExprKind::Gather || guard_of(node) || expr::steers_loop(node);
      std::vector<Expr> parts;
      for (const Expr& operand : steers ? node->operands : std::vector<Expr>{})
        append(parts, expr::nodes(operand));
      for (const Expr& part : parts) {
        if (part->kind == ExprKind::Gather && (expr::steers_loop(node) || may_pass_store(part)))
          moved.push_back(Gather::of(part).tensor());
      }
    }
  }
  return without(names, moved);
}

Expr table_of(const Inspection& inspection) {
  const Gather gather = Gather::of(inspection.gather);
  const Expr& data = gather.data;
  const Expr table = data->kind == ExprKind::Cast ? data->operands[0] : data;
  const bool is_alone = table->kind == ExprKind::Gather && !table->type.is_float() &&
                        table->type != kAddressType &&
                        !moves(gather.rest, mapped(inspection.loops, &Inspection::Loop::name));
  return is_alone ? table : nullptr;
}

}  // namespace tilewright
