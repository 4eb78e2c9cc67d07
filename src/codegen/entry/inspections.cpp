#include "codegen/entry/inspections.h"

#include "codegen/loops/isl_loops.h"
#include "codegen/loops/steered_loops.h"
#include "ir/analysis/inspections.h"
#include "ir/core/conditions.h"

namespace tilewright::codegen {
namespace {

// True where the first runs through all the iterations of the second.
bool covers(const Inspection& first, const Inspection& second) {
  return second.domain.is_subset(first.domain) &&
         std::ranges::equal(first.loops, second.loops, [](const auto& one, const auto& other) {
           return one.name == other.name &&
                  (one.exit && other.exit ? expr::same(one.exit, other.exit)
                                          : one.exit == other.exit);
         });
}

class Inspector {
 public:
  Inspector(Unit& unit, const Inspection& inspection)
      : unit_(unit),
        scalars_{unit.kernel()},
        inspection_(inspection),
        gather_(Gather::of(inspection.gather)),
        reach_(unit.variable("reach")) {}

  // Follows the subscript through the loops.
  c::Expr walk() const {
    c::Body body = {c::evaluate(
        c::call("tw_reach_to", {c::unary("&", reach_), scalars_.gathered(inspection_.gather)[1]}))};
    if (gather_.guard) body = {c::if_then(scalars_.value(gather_.guard), body)};
    isl::set box = poly::always();
    for (const Inspection::Loop& loop : inspection_.loops)
      box = box.intersect(inside(Index::variable(loop.name), loop.range));
    if (!box.is_subset(inspection_.domain))
      body = {c::if_then(test_for(inspection_.domain, box), body)};
    // An exit reads memory, which may exist only in the domain.
    for (auto loop = inspection_.loops.rbegin(); loop != inspection_.loops.rend(); ++loop)
      body = run(*loop, body);
    return outlined(
        "reach", "The first and the last element that is read of " + gather_.tensor() + ".", body);
  }

  // The same from all the elements of `table` that lie in the reach `span`.
  c::Expr scan(const Expr& table, const c::Expr& span) const {
    const std::string element = unit_.kernel().tensors.at(Gather::of(table).tensor()).c_type;
    const c::Expr at = unit_.variable("at");
    const c::Expr value = c::subscript(c::variable(Gather::of(table).tensor()), at, element);
    const c::Expr least = unit_.variable("least");
    const c::Expr most = unit_.variable("most");
    const c::Expr first = c::subscript(value[0], c::member(span, "least"), element);
    const auto keep = [&](const c::Expr& best, const char* beats) {
      return c::assign(best, c::ternary(c::binary(beats, value, best), value, best));
    };
    const auto reach_to = [&](const c::Expr& end) {
      return c::evaluate(
          c::call("tw_reach_to",
                  {c::unary("&", reach_), c::binary("+", end, scalars_.index(gather_.rest))}));
    };
    return outlined("scan", "The same, in one pass over its table.",
                    {c::declare(element, least, first), c::declare(element, most, first),
                     c::for_range(at.name(), c::member(span, "least"),
                                  c::binary("+", c::member(span, "most"), c::number(1)),
                                  {keep(least, "<"), keep(most, ">")}),
                     reach_to(least), reach_to(most)});
  }

 private:
  c::Expr outlined(const std::string& suffix, const std::string& comment, c::Body body) const {
    body.insert(body.begin(), c::declare("tw_reach", reach_, c::call("tw_no_reach", {})));
    body.push_back(c::leave_with(reach_));
    return unit_
        .outline("TW_PLAIN_FUNCTION tw_reach", gather_.tensor() + "_" + suffix, comment, body)
        .call();
  }

  c::Body run(const Inspection::Loop& loop, const c::Body& body) const {
    const std::optional<Exit> exit = loop.exit ? Exit::of(loop.exit) : std::nullopt;
    c::Body code = steps(loop, exit, body);
    if (!exit) return code;
    const Names all = mapped(inspection_.loops, &Inspection::Loop::name);
    const Names inner(all.begin() + static_cast<ptrdiff_t>(position_of(all, loop.name)), all.end());
    return {c::if_then(test_for(poly::exists(inspection_.domain, inner), poly::always()), code)};
  }

  c::Body steps(const Inspection::Loop& loop, const std::optional<Exit>& exit,
                const c::Body& body) const {
    if (!loop.takes_ends)
      return {exit ? loop_with_exit(scalars_, *exit, loop.range, body)
                   : scalars_.loop(loop.name, loop.range, body)};
    const c::Expr counter = c::variable(loop.name);
    const c::Expr end = unit_.variable(loop.name + "_end");
    const c::Expr begin = scalars_.index(loop.range.begin);
    const auto at = [&](const c::Expr& place) {
      c::Body own = {c::declare_index(counter, place)};
      append(own, body);
      return c::block(own);
    };
    return {c::declare_index(end,
                             exit ? scalars_.value(exit->trips()) : scalars_.index(loop.range.end)),
            c::if_then(c::binary("<", begin, end),
                       {at(begin), at(c::binary("-", end, c::number(1))),
                        c::assign(c::member(reach_, "count"), c::binary("-", end, begin), "+=")})};
  }

  Unit& unit_;
  Scalars scalars_;
  const Inspection& inspection_;
  Gather gather_;
  c::Expr reach_;
};

}  // namespace

c::Body inspect_gathers(
    Unit& unit, const c::Expr& threads,
    const std::function<c::Body(const std::string& tensor, const c::Expr& memory)>& test) {
  const std::vector<Inspection>& inspections = unit.kernel().inspections;
  const Names in_order =
      unit.kernel().keeps_source_loops ? gathered_in_order(unit.kernel()) : Names{};
  c::Body body;
  std::vector<c::Expr> reaches;
  for (const Inspection& inspection : inspections) {
    const std::string tensor = Gather::of(inspection.gather).tensor();
    const Inspector inspector(unit, inspection);
    c::Expr found = inspector.walk();
    const Expr table = table_of(inspection);
    for (size_t earlier = 0; table && earlier < reaches.size(); ++earlier) {
      const Inspection& other = inspections[earlier];
      // A reach that other gathers follow must be exact, which one from a pass is not.
      const auto follows = [&](const Inspection& later) {
        return table_of(later) && expr::same(table_of(later), inspection.gather);
      };
      if (!expr::same(other.gather, table) || !covers(other, inspection) ||
          std::ranges::any_of(inspections, follows))
        continue;
      found = c::ternary(c::call("tw_is_dense", {reaches[earlier]}),
                         inspector.scan(table, reaches[earlier]), found);
      break;
    }
    if (contains(in_order, tensor))
      found = c::ternary(c::binary(">", threads, c::number(1)), found, c::call("tw_no_reach", {}));
    const c::Expr reach = reaches.emplace_back(c::variable(unit.fresh(tensor + "_reach")));
    unit.describe(reach.name(), "tw_reach " + reach.name());
    body.push_back(c::declare("const tw_reach", reach, found));
    append(body, test(tensor, c::call("tw_memory_in",
                                      {c::variable(tensor),
                                       c::number(inspection.gather->type.bytes()), reach})));
  }
  return body;
}

}  // namespace tilewright::codegen
