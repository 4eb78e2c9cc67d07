#include "ir/analysis/irregular.h"

#include "ir/analysis/conditions.h"

namespace tilewright {
namespace {

bool any_node(const Expr& value, const std::function<bool(const Expr&)>& is_wanted) {
  return is_wanted(value) || std::ranges::any_of(value->operands, [&](const Expr& own) {
           return any_node(own, is_wanted);
         });
}

std::vector<Exit> exits_in(const Expr& value) {
  std::vector<Exit> exits;
  for (const Expr& node : expr::nodes(value)) {
    if (const auto exit = Exit::of(node)) exits.push_back(*exit);
  }
  return exits;
}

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

Gather Gather::of(const Expr& node) {
  const Expr& is_read = node->operands[3];
  Gather gather{node->operands[0], node->operands[1], node->operands[2]->index};
  if (is_read->kind == ExprKind::Select) gather.guard = is_read->operands[0];
  if (is_read->kind == ExprKind::Literal && is_read->integer == 0) gather.guard = is_read;
  return gather;
}

// As a choice, the guard is simplified wherever a statement's conditions are.
Expr Gather::value() const {
  const Expr always = expr::integer(kInt, 1);
  return expr::gather({array, data, expr::index_value(kIndexType, rest),
                       guard ? expr::select(guard, always, expr::integer(kInt, 0)) : always});
}

std::optional<Exit> Exit::of(const Expr& node) {
  if (node->name != expr::kOpenExit && node->name != expr::kEarlyExit) return std::nullopt;
  return Exit{node->operands[1]->index.text(), node->operands[0], node->name == expr::kOpenExit};
}

Expr Exit::value() const {
  return expr::binary(is_open ? expr::kOpenExit : expr::kEarlyExit, goes_on,
                      expr::index_value(kIndexType, Index::variable(loop)));
}

Expr Exit::trips() const {
  const bool counts = is_open && goes_on->name == "<" &&
                      goes_on->operands[0]->kind == ExprKind::IndexValue &&
                      goes_on->operands[0]->index == Index::variable(loop) &&
                      !expr::uses(goes_on->operands[1], loop);
  return counts ? goes_on->operands[1] : nullptr;
}

Expr without_exits(const Expr& value) {
  return steers_loops(value) ? assuming(value, mapped(exits_in(value), &Exit::value)) : value;
}

std::optional<Exit> exit_of(const Statement& statement, const std::string& loop) {
  const Expr& value = statement.value;
  const auto count = Count::of(statement);
  const bool may_skip =
      value->kind == ExprKind::Select && value->operands[2]->access == statement.target;
  if (!count && !may_skip) return std::nullopt;
  for (const Expr& part : conjuncts(count ? count->guard : value->operands[0])) {
    auto exit = Exit::of(part);
    if (exit && exit->loop == loop) return exit;
  }
  return std::nullopt;
}

std::optional<Count> Count::of(const Statement& statement) {
  const Expr& sum = statement.value;
  if (sum->name != "+" || sum->kind != ExprKind::Binary ||
      sum->operands[0]->access != statement.target || sum->operands[1]->kind != ExprKind::Select)
    return std::nullopt;
  const std::vector<Expr>& term = sum->operands[1]->operands;
  std::vector<Expr> tests = conjuncts(term[0]);
  const Expr pick = tests.back();
  if (pick->name != expr::kPick || statement.loops.empty() ||
      pick->operands[1]->index != Index::variable(statement.loops.back()))
    return std::nullopt;
  tests.pop_back();
  Count count{pick->operands[0]->operands[0], term[1]};
  for (const Expr& test : tests) count.guard = conjunction(count.guard, test);
  return count;
}

Expr Count::term(const std::string& loop) const {
  const Expr counter = expr::index_value(kIndexType, Index::variable(loop));
  const Expr pick = expr::binary(expr::kPick, expr::binary("==", bin, counter), counter);
  return expr::select(conjunction(guard, pick), amount, expr::number(amount->type, 0));
}

bool has_gather(const Expr& value) {
  return any_node(value, [](const Expr& node) { return node->kind == ExprKind::Gather; });
}

bool steers_loops(const Expr& value) {
  return any_node(value, expr::steers_loop);
}

bool is_irregular(const Statement& statement) {
  return has_gather(statement.value) || steers_loops(statement.value);
}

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
        any_node(statement.value, reads_copy))
      return lost("it must run just where the source runs it");
    const bool picks =
        any_node(statement.value, [](const Expr& node) { return node->name == expr::kPick; });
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
