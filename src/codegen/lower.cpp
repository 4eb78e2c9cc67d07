#include "codegen/lower.h"

#include "codegen/guards.h"
#include "codegen/isl_loops.h"
#include "codegen/register_kernel.h"
#include "codegen/scalars.h"
#include "codegen/scratch.h"

namespace tilewright::codegen {
namespace {

// The register kernel takes the tiles that lie wholly in the domain, and general loops the rest.
c::Body nest_code(Unit& unit, const Nest& nest) {
  if (!nest.registers().is_set()) return general_loops(unit, nest);
  const Statement& statement = nest.statements().front();
  isl::set box = poly::always();
  for (const std::string& loop : statement.loops) {
    box = box.intersect(inside(Index::variable(loop), nest.span(loop).range));
  }
  const isl::set facts = nest.box_facts();
  const isl::set occupied = poly::exists(box.intersect(statement.domain), statement.loops);
  const isl::set ragged = poly::exists(box.subtract(statement.domain), statement.loops);
  const isl::set full = occupied.intersect(facts).subtract(ragged);
  if (full.is_empty()) return general_loops(unit, nest);
  c::Body kernel = register_kernel(unit, nest);
  if (facts.is_subset(full)) return kernel;
  const bool needs_general = !occupied.intersect(facts).is_subset(full);
  return {c::if_then(test_for(full, facts), kernel,
                     needs_general ? general_loops(unit, nest) : c::Body{})};
}

class Lowering {
 public:
  explicit Lowering(Unit& unit)
      : unit_(unit),
        scalars_{unit.kernel()},
        threads_(unit.fresh("threads")),
        scratch_(unit, threads_) {}

  c::Body entry(const Machine& machine) {
    c::Body body = guards(unit_, machine);
    const bool is_parallel = has_parallel_loop(unit_.kernel().body);
    body.push_back(
        c::declare("const int " + threads_, threads_, {is_parallel ? "tw_max_threads()" : "1"}));
    append(body, scratch_.allocate());
    append(body, block(unit_.kernel().body));
    append(body, scratch_.release());
    body.push_back({{"return 1;"}});
    return body;
  }

 private:
  c::Body block(const Block& block) {
    c::Body body = scratch_.declare_buffers(block);
    for (const Node& node : block.nodes) {
      if (const auto* inner = std::get_if<TiledLoop>(&node.content)) {
        // A pack's loops reuse the names of the loops that they mirror.
        const c::Body code = loop(*inner);
        append(body,
               block.nodes.size() == 1 || code.size() == 1 ? code : c::Body{{{}, "", true, code}});
      } else {
        body.push_back(nest(dynamic_cast<const Nest&>(*std::get<OpPtr>(node.content))));
      }
    }
    return body;
  }

  c::Stmt nest(const Nest& nest) {
    const Statement& first = nest.statements().front();
    const std::string comment = nest.statements().size() == 1
                                    ? first.text()
                                    : joined(mapped(nest.statements(), &Statement::name));
    return c::evaluate(
        unit_.outline("TW_FUNCTION void", first.name, comment, nest_code(unit_, nest)).call());
  }

  static bool counts_directly(const TileIterator& iterator) { return iterator.partition.is_unit(); }

  c::Expr tiles_of(const TileIterator& iterator) {
    return c::variable(unit_.local(iterator.ordinal + "s"));
  }

  c::Stmt declare_tiles(const TileIterator& iterator) {
    const Partition& partition = iterator.partition;
    const bool is_fixed = partition.kind == Partition::Kind::Fixed;
    std::vector<c::Expr> arguments = {scalars_.index(iterator.whole.range.begin),
                                      scalars_.index(iterator.whole.range.end),
                                      scalars_.index(partition.size)};
    if (!is_fixed) arguments.push_back(c::number(partition.divisor));
    const std::string name = tiles_of(iterator).text;
    return c::declare("tw_tiles " + name, name,
                      c::call(is_fixed ? "tw_fixed" : "tw_even", arguments));
  }

  c::Body declare_bounds(const TileIterator& iterator) {
    const auto constant = [](const std::string& name, const c::Expr& value) {
      return c::declare("const tw_index " + name, name, value);
    };
    const Range& tile = iterator.tile.range;
    if (counts_directly(iterator)) {
      return {constant(iterator.ordinal, scalars_.index(tile.begin - iterator.whole.range.begin))};
    }
    const Index ordinal = Index::variable(iterator.ordinal);
    const auto start = [&](const Index& number) {
      return c::call("tw_start", {tiles_of(iterator), scalars_.index(number)});
    };
    return {constant(tile.begin.text(), start(ordinal)),
            constant(tile.end.text(), start(ordinal + 1))};
  }

  c::Stmt for_tiles(const TileIterator& iterator, const c::Body& body) {
    if (counts_directly(iterator)) {
      return c::for_range(iterator.tile.range.begin.text(),
                          scalars_.index(iterator.whole.range.begin),
                          scalars_.index(iterator.whole.range.end), body);
    }
    c::Expr count = c::compose("{}.count", tiles_of(iterator));
    count.precedence = c::Expr::kPostfix;
    return c::for_range(iterator.ordinal, c::number(0), count, body);
  }

  c::Body loop(const TiledLoop& loop) {
    c::Body code;
    for (const TileIterator& iterator : loop.iterators) {
      if (!counts_directly(iterator)) code.push_back(declare_tiles(iterator));
    }
    if (loop.grain) {
      append(code, parallel_loop(loop, *loop.grain));
      return code;
    }
    c::Body body = block(loop.body);
    for (auto iterator = loop.iterators.rbegin(); iterator != loop.iterators.rend(); ++iterator) {
      c::Body inside = declare_bounds(*iterator);
      append(inside, body);
      body = {for_tiles(*iterator, inside)};
    }
    append(code, body);
    return code;
  }

  // The body is a function of its own, so that it states its target and the OpenMP region does not.
  c::Body parallel_loop(const TiledLoop& loop, int64_t grain) {
    c::Body body = {scratch_.claim_arena()};
    std::vector<c::Expr> axes;
    std::vector<Index> overheads;
    for (const TileIterator& iterator : loop.iterators) {
      append(body, declare_bounds(iterator));
      if (iterator.partition.kind != Partition::Kind::Spread || counts_directly(iterator)) continue;
      axes.push_back(c::unary("&", tiles_of(iterator)));
      overheads.emplace_back(iterator.partition.overhead);
    }
    const std::string comment =
        "One thread's tile of " + joined(mapped(loop.iterators, &TileIterator::name)) + ".";
    body.push_back(
        c::evaluate(unit_.outline("TW_FUNCTION void", "share", comment, block(loop.body)).call()));
    for (auto iterator = loop.iterators.rbegin(); iterator != loop.iterators.rend(); ++iterator) {
      body = {for_tiles(*iterator, body)};
    }

    const c::Expr team = c::variable(unit_.fresh("team"));
    c::Body code = {
        c::declare("const int " + team.text, team.text,
                   c::call("tw_threads_for",
                           {c::variable(threads_), scalars_.work(loop.work), c::number(grain)}))};
    code.push_back(c::evaluate(
        axes.empty()
            ? c::cast("void", team)
            : c::call("tw_spread", {team, c::compose("(tw_tiles *[]){{{}}}", c::list(axes)),
                                    scalars_.index_list(overheads)})));
    const size_t depth = loop.iterators.size();
    code.push_back({c::compose(
        "#ifdef _OPENMP\n#pragma omp parallel for num_threads({}){} schedule(static)\n#endif", team,
        c::Expr{depth == 1 ? "" : fmt::format(" collapse({})", depth)})});
    append(code, body);
    return code;
  }

  Unit& unit_;
  Scalars scalars_;
  std::string threads_;
  Scratch scratch_;
};

}  // namespace

Lowered lower(const Kernel& kernel, const Machine& machine, NameTable& function_names) {
  Unit unit(kernel, function_names);
  const c::Body body = Lowering(unit).entry(machine);
  // The arguments may overlap until the guards have said otherwise.
  for (const std::string& name : kernel.arguments)
    unit.describe(name, unit.pointer_type(name) + name);
  const Unit::Outlined entry =
      unit.outline("static __attribute__((__unused__)) int", "tiled",
                   "Runs the tiles and returns 1, or writes nothing and returns 0.", body);
  std::string text = joined(mapped(unit.functions(), c::print), "\n");
  if (machine.isa != Machine::Isa::Portable)
    text = "TW_BEGIN_TILES\n\n" + text + "\nTW_END_TILES\n";
  return {text, entry.name, entry.parameters};
}

}  // namespace tilewright::codegen
