#include "codegen/loops/isl_loops.h"

#include "codegen/tree/scalars.h"
#include "codegen/vector/vector_loop.h"
#include "poly/memo.h"

namespace tilewright::codegen {
namespace {

using Bindings = std::map<std::string, c::Expr>;

c::Expr translate(const isl::ast_expr& expression, const Bindings& counters) {
  if (expression.isa<isl::ast_expr_int>()) {
    return c::number(expression.as<isl::ast_expr_int>().val().num_si());
  }
  if (expression.isa<isl::ast_expr_id>()) {
    const std::string name = expression.as<isl::ast_expr_id>().id().name();
    return counters.contains(name) ? counters.at(name) : c::variable(name);
  }
  const auto operation = expression.as<isl::ast_expr_op>();
  const auto operand = [&](unsigned index) {
    return translate(operation.arg(static_cast<int>(index)), counters);
  };
  const isl_ast_expr_op_type type = isl_ast_expr_op_get_type(expression.get());
  if (type == isl_ast_expr_op_minus) return c::unary("-", operand(0));
  if (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select) {
    return c::ternary(operand(0), operand(1), operand(2));
  }
  static const std::map<isl_ast_expr_op_type, std::string> spellings = {
      {isl_ast_expr_op_and, "&&"},     {isl_ast_expr_op_and_then, "&&"},
      {isl_ast_expr_op_or, "||"},      {isl_ast_expr_op_or_else, "||"},
      {isl_ast_expr_op_max, "tw_max"}, {isl_ast_expr_op_min, "tw_min"},
      {isl_ast_expr_op_add, "+"},      {isl_ast_expr_op_sub, "-"},
      {isl_ast_expr_op_mul, "*"},      {isl_ast_expr_op_div, "/"},
      {isl_ast_expr_op_pdiv_q, "/"},   {isl_ast_expr_op_fdiv_q, "tw_floor_div"},
      {isl_ast_expr_op_pdiv_r, "%"},   {isl_ast_expr_op_zdiv_r, "%"},
      {isl_ast_expr_op_eq, "=="},      {isl_ast_expr_op_le, "<="},
      {isl_ast_expr_op_lt, "<"},       {isl_ast_expr_op_ge, ">="},
      {isl_ast_expr_op_gt, ">"}};
  const std::string& spelling = spellings.at(type);
  c::Expr result = operand(0);
  for (unsigned index = 1; index < operation.n_arg(); ++index) {
    result = spelling.starts_with("tw_") ? c::call(spelling, {result, operand(index)})
                                         : c::binary(spelling, result, operand(index));
  }
  return result;
}

// isl nests blocks in blocks.
std::vector<isl::ast_node> flattened(const isl::ast_node& node) {
  if (!node.isa<isl::ast_node_block>()) return {node};
  std::vector<isl::ast_node> nodes;
  node.as<isl::ast_node_block>().children().foreach (
      [&](const isl::ast_node& child) { append(nodes, flattened(child)); });
  return nodes;
}

class Translator {
 public:
  Translator(Unit& unit, const Nest& nest) : unit_(unit), nest_(nest) {}

  c::Body body(const isl::ast_node& node, const Bindings& counters) {
    if (node.isa<isl::ast_node_block>()) {
      c::Body all;
      for (const isl::ast_node& child : flattened(node)) append(all, body(child, counters));
      return all;
    }
    if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      return {c::if_then(translate(branch.cond(), counters), body(branch.then_node(), counters),
                         branch.has_else_node() ? body(branch.else_node(), counters) : c::Body{})};
    }
    if (node.isa<isl::ast_node_for>()) return {loop(node.as<isl::ast_node_for>(), counters)};
    const auto [statement, scalars] = instance(node.as<isl::ast_node_user>(), counters);
    return {scalars.assignment(*statement)};
  }

 private:
  const Statement& statement_of(const isl::ast_expr_op& call) const {
    const std::string name = call.arg(0).as<isl::ast_expr_id>().id().name();
    return *std::ranges::find(nest_.statements(), name, &Statement::name);
  }

  const Statement& first_statement_in(const isl::ast_node& node) const {
    if (node.isa<isl::ast_node_block>()) {
      return first_statement_in(node.as<isl::ast_node_block>().children().at(0));
    }
    if (node.isa<isl::ast_node_if>())
      return first_statement_in(node.as<isl::ast_node_if>().then_node());
    if (node.isa<isl::ast_node_for>())
      return first_statement_in(node.as<isl::ast_node_for>().body());
    return statement_of(node.as<isl::ast_node_user>().expr().as<isl::ast_expr_op>());
  }

  // Counters are called "#place". Odd places are the source's loops, and keep their names.
  std::string counter_name(const std::string& counter, const isl::ast_node_for& node,
                           const Bindings& counters) {
    const size_t place = std::stoul(counter.substr(1));
    const Names& loops = first_statement_in(node).loops;
    if (place % 2 == 1 && place / 2 < loops.size() &&
        std::ranges::none_of(counters, [&](const auto& outer) {
          return outer.second == c::variable(loops[place / 2]);
        })) {
      return loops[place / 2];
    }
    return unit_.fresh("part");
  }

  c::Stmt loop(const isl::ast_node_for& node, Bindings counters) {
    const std::string counter = node.iterator().as<isl::ast_expr_id>().id().name();
    const std::string name = counter_name(counter, node, counters);
    counters[counter] = c::variable(name);
    if (const auto vectors = in_vectors(node, name, counters)) return *vectors;
    return c::for_while(name, translate(node.init(), counters), translate(node.cond(), counters),
                        translate(node.inc(), counters), body(node.body(), counters));
  }

  // Nothing where the loop is not the vectorized one, or where isl has put more than statements in
  // it.
  std::optional<c::Stmt> in_vectors(const isl::ast_node_for& node, const std::string& name,
                                    const Bindings& counters) const {
    if (!nest_.registers().is_innermost() || name != nest_.registers().vectorized ||
        translate(node.inc(), counters).constant() != 1) {
      return std::nullopt;
    }
    std::vector<Instance> instances;
    for (const isl::ast_node& child : flattened(node.body())) {
      if (!child.isa<isl::ast_node_user>()) return std::nullopt;
      instances.push_back(instance(child.as<isl::ast_node_user>(), counters));
      for (const auto& [loop, value] : instances.back().scalars.bindings) {
        if (loop == name ? value != c::variable(name) : value.uses(name)) return std::nullopt;
      }
    }
    const auto test = node.cond().as<isl::ast_expr_op>();
    const c::Expr bound = translate(test.arg(1), counters);
    return vector_loop(
        unit_, nest_, instances, translate(node.init(), counters),
        test.isa<isl::ast_expr_op_lt>() ? bound : c::binary("+", bound, c::number(1)));
  }

  Instance instance(const isl::ast_node_user& node, const Bindings& counters) const {
    const auto call = node.expr().as<isl::ast_expr_op>();
    Instance instance{&statement_of(call), {unit_.kernel()}};
    for (size_t index = 0; index < instance.statement->loops.size(); ++index) {
      instance.scalars.bindings[instance.statement->loops[index]] =
          translate(call.arg(static_cast<int>(index) + 1), counters);
    }
    return instance;
  }

  Unit& unit_;
  const Nest& nest_;
};

isl::ast_node loops_for(const Nest& nest, const isl::set& known) {
  isl::union_map order = isl::union_map::empty(poly::context());
  for (size_t index = 0; index < nest.statements().size(); ++index) {
    const Statement& statement = nest.statements()[index];
    order = order.unite(nest.time(index).intersect_domain(
        poly::to_tuples(nest.instances(statement), statement.name, statement.loops)));
  }
  isl::id_list counters(poly::context(), 0);
  for (unsigned place = 0; place < nest.time(0).range_tuple_dim(); ++place) {
    counters = counters.add(poly::identifier(fmt::format("#{}", place)));
  }
  // isl would work through each case of the context for each loop, and gain little by it.
  isl::set context = known.unshifted_simple_hull();
  // In a guard outside all loops, isl matches the context's parameters by position, and may so take
  // the remainder of the wrong one. Both sides must list the same ones in the same order.
  context = isl::manage(isl_set_align_params(context.release(), order.space().release()));
  order = isl::manage(isl_union_map_align_params(order.release(), context.space().release()));
  const isl::ast_build build = isl::manage(isl_ast_build_set_iterators(
      isl::ast_build::from_context(context).release(), counters.release()));
  return build.node_from_schedule_map(order);
}

isl::ast_expr expression_for(const isl::set& condition, const isl::set& known) {
  const isl::set rest = condition.gist(known).coalesce();
  const isl::ast_build build = isl::ast_build::from_context(isl::set::universe(rest.space()));
  return isl::manage(isl_ast_build_expr_from_set(build.get(), rest.copy()));
}

}  // namespace

c::Body general_loops(Unit& unit, const Nest& nest, const isl::set& known) {
  std::vector<isl::map> times;
  std::vector<isl::set> instances;
  Names loops;
  for (const Statement& statement : nest.statements()) {
    times.push_back(nest.time(times.size()));
    instances.push_back(nest.instances(statement));
    append(loops, statement.loops);
  }
  return Translator(unit, nest)
      .body(poly::Memo::answer([&] { return loops_for(nest, known); }, "loops", times, instances,
                               loops, known),
            {});
}

c::Expr test_for(const isl::set& condition, const isl::set& known) {
  return translate(poly::Memo::answer([&] { return expression_for(condition, known); }, "test",
                                      condition, known),
                   {});
}

}  // namespace tilewright::codegen
