#include "codegen/vector/lane_state.h"

#include "codegen/vector/lane_reduction.h"

namespace tilewright::codegen {
namespace {

using Sum = VectorBody::Sum;
using Search = VectorBody::Search;

// A place counts from the first step, and is -1 in a lane that has found nothing.
Type place_type(const Search& search) {
  return {Type::Kind::Signed, search.candidate->type.bits};
}

Combiner combiner_of(const Search& search) {
  return search.seeks_least ? Combiner::Minimum : Combiner::Maximum;
}

}  // namespace

LaneState::LaneState(Unit& unit, const VectorBody& body, const Vectors& vectors)
    : unit_(unit), body_(body), vectors_(vectors) {}

// Each is an array of one, which the step's function can change.
c::Expr LaneState::cell(const std::string& tensor, const char* role, size_t number) const {
  const std::string stem = tensor.substr(0, tensor.find("_expanded"));
  return c::unary("*", unit_.variable(fmt::format("{}_{}{}", stem, role,
                                                  number == 0 ? "" : std::to_string(number))));
}

c::Stmt LaneState::declare(const c::Expr& cell, const std::string& type,
                           const c::Expr& value) const {
  unit_.describe(cell[0].name(), type + " *" + cell[0].name());
  return c::declare(type, cell[0], c::braces({value}), {c::number(1)});
}

c::Expr LaneState::parts_of(const Sum& sum) const {
  return cell(sum.target.tensor, "parts", static_cast<size_t>(&sum - body_.sums.data()));
}

c::Expr LaneState::total_of(const VectorBody::Scan& scan) const {
  return cell(scan.carried.tensor, "so_far", static_cast<size_t>(&scan - body_.scans.data()));
}

c::Expr LaneState::best_of(const Search& search) const {
  return cell(search.best.tensor, "lanes", static_cast<size_t>(&search - body_.searches.data()));
}

c::Expr LaneState::places_of(const Search& search) const {
  return cell(search.best.tensor, "places", static_cast<size_t>(&search - body_.searches.data()));
}

// A lane of the parts may take several terms.
Vectors LaneState::vectors_of(const Sum& sum) const {
  return {vectors_.scalars, vectors_.loop,
          vectors_.lanes * sum.terms[0]->type.bits / sum.lane.bits};
}

c::Body LaneState::start() const {
  c::Body code;
  const auto splat = [&](Type type, const c::Expr& value) {
    return c::call(vectors_.helper("splat", type), {value});
  };
  for (const Sum& sum : body_.sums) {
    const Vectors own = vectors_of(sum);
    code.push_back(declare(parts_of(sum), own.type_name(sum.lane),
                           own.value(identity_of(sum.combiner, sum.lane))));
  }
  for (const VectorBody::Scan& scan : body_.scans) {
    const c::Expr before = c::cast(scan.lane.c_name(), vectors_.scalars.element(scan.carried));
    code.push_back(
        declare(total_of(scan), vectors_.type_name(scan.lane), splat(scan.lane, before)));
  }
  if (!body_.searches.empty())
    code.push_back(c::declare_index(first(), c::variable(vectors_.loop)));
  for (const Search& search : body_.searches) {
    const Type type = search.candidate->type;
    const Type place = place_type(search);
    append(code,
           {declare(best_of(search), vectors_.type_name(type),
                    splat(type, vectors_.scalars.element(search.best))),
            declare(places_of(search), vectors_.type_name(place), splat(place, c::number(-1)))});
  }
  return code;
}

// Only the last addition waits for the step before.
c::Body LaneState::scan(const VectorBody::Scan& scan, const c::Expr& result,
                        const Expr& term) const {
  const std::string type = "const " + vectors_.type_name(scan.lane);
  const c::Expr own = unit_.variable(result.name() + "_own");
  return {c::declare(type, own,
                     c::call(vectors_.helper("prefix_sums", scan.lane), {vectors_.value(term)})),
          c::declare(type, result, c::binary("+", total_of(scan), own)),
          c::assign(total_of(scan), c::call(vectors_.helper("last", scan.lane), {own}), "+=")};
}

c::Stmt LaneState::add_terms(const Sum& sum) const {
  const Vectors own = vectors_of(sum);
  const std::vector<c::Expr> terms =
      mapped(sum.terms, [&](const Expr& term) { return vectors_.value(term); });
  const Type type = sum.terms[0]->type;
  const char* grouping = type.bits == 8 ? "distances" : "products";
  const c::Expr more = terms.size() == 1 ? terms[0]
                                         : c::cast(own.type_name(sum.lane),
                                                   c::call(vectors_.helper(grouping, type), terms));
  return c::assign(parts_of(sum), combined(own, sum.combiner, sum.lane, parts_of(sum), more));
}

c::Body LaneState::compare(const Search& search) const {
  const Type type = search.candidate->type;
  const Type place = place_type(search);
  const c::Expr candidate = unit_.variable(best_of(search)[0].name() + "_new");
  const std::string op =
      std::string(search.seeks_least ? "<" : ">") + (search.is_strict ? "" : "=");
  const c::Expr wins =
      c::cast(vectors_.type_name(place), c::binary(op, candidate, best_of(search)));
  const c::Expr here = c::call(vectors_.helper("ramp", place),
                               {c::binary("-", c::variable(vectors_.loop), first()), c::number(1)});
  // Between equal candidates, the lanes may keep either: only the place tells which one won.
  return {
      c::declare("const " + vectors_.type_name(type), candidate, vectors_.value(search.candidate)),
      c::assign(places_of(search),
                c::call(vectors_.helper("select", place), {wins, here, places_of(search)})),
      c::assign(best_of(search),
                combined(vectors_, combiner_of(search), type, candidate, best_of(search)))};
}

c::Body LaneState::update() const {
  c::Body code = mapped(body_.sums, [&](const Sum& sum) { return add_terms(sum); });
  for (const Search& search : body_.searches) append(code, compare(search));
  return code;
}

c::Body LaneState::apart(c::Body steps) const {
  for (const Sum& sum : body_.sums) {
    if (sum.lane.is_float()) continue;
    const Vectors own = vectors_of(sum);
    const c::Expr parts = parts_of(sum);
    const c::Expr earlier = unit_.variable(parts[0].name() + "_earlier");
    steps.insert(steps.begin(), {c::declare("const " + own.type_name(sum.lane), earlier, parts),
                                 c::assign(parts, own.value(identity_of(sum.combiner, sum.lane)))});
    steps.push_back(c::assign(parts, combined(own, sum.combiner, sum.lane, earlier, parts)));
  }
  return steps;
}

c::Body LaneState::merge(const Sum& sum) const {
  const Scalars& scalars = vectors_.scalars;
  c::Body code = merge_lanes(vectors_of(sum), sum.combiner, sum.lane, parts_of(sum));
  const Type type = unit_.kernel().tensors.at(sum.target.tensor).type;
  const c::Expr total = unit_.variable(parts_of(sum)[0].name() + "_total");
  code.push_back(c::declare("const " + type.c_name(), total,
                            c::cast(type.c_name(), c::subscript(parts_of(sum), c::number(0)))));
  const Expr old = expr::load(type, sum.target);
  const Expr all = combine(sum.combiner, old, expr::scalar(type, total.name()));
  const c::Stmt store = c::assign(scalars.element(sum.target), scalars.value(all));
  code.push_back(sum.stores_conditionally
                     ? c::if_then(scalars.value(expr::binary("!=", all, old)), {store})
                     : store);
  return code;
}

// Of the lanes that hold the best value, the first place or the last. As unsigned, -1 is never
// first.
c::Body LaneState::find_winner(const Search& search, const c::Expr& winner) const {
  const Type type = search.candidate->type;
  const Type place = place_type(search);
  const Type key{search.is_strict ? Type::Kind::Unsigned : Type::Kind::Signed, place.bits};
  const c::Expr top = unit_.variable(best_of(search)[0].name() + "_top");
  const c::Expr keys = unit_.variable(places_of(search)[0].name() + "_top");
  c::Body code = {c::declare(vectors_.type_name(type), top, best_of(search))};
  append(code, merge_lanes(vectors_, combiner_of(search), type, top));
  const c::Expr loses = c::cast(vectors_.type_name(place), c::binary("!=", best_of(search), top));
  code.push_back(
      c::declare(vectors_.type_name(key), keys,
                 c::cast(vectors_.type_name(key), c::binary("|", places_of(search), loses))));
  append(code, merge_lanes(vectors_, search.is_strict ? Combiner::Minimum : Combiner::Maximum, key,
                           keys));
  code.push_back(
      c::declare_index(winner, c::cast(place.c_name(), c::subscript(keys, c::number(0)))));
  return code;
}

c::Body LaneState::finish(const c::Body& plain) const {
  c::Body code;
  for (const Sum& sum : body_.sums) append(code, merge(sum));
  for (const VectorBody::Scan& scan : body_.scans) {
    if (scan.carried.uses(vectors_.loop)) continue;
    const std::string& type = unit_.kernel().tensors.at(scan.carried.tensor).c_type;
    code.push_back(c::assign(vectors_.scalars.element(scan.carried),
                             c::cast(type, c::subscript(total_of(scan), c::number(0)))));
  }
  std::vector<c::Expr> winners;
  for (const Search& search : body_.searches) {
    winners.push_back(unit_.variable(best_of(search)[0].name() + "_winner"));
    append(code, find_winner(search, winners.back()));
  }
  if (winners.empty()) return code;
  // The iterations that won run as they are written, in their order, and store all that they
  // should.
  if (winners.size() == 2) winners = {c::call("tw_min", winners), c::call("tw_max", winners)};
  const c::Expr at = c::variable(vectors_.loop);
  const c::Expr next = unit_.variable(vectors_.loop + "_next");
  code.push_back(c::declare_index(next, at));
  for (const c::Expr& winner : winners) {
    c::Body again = {c::assign(at, c::binary("+", first(), winner))};
    append(again, plain);
    code.push_back(c::if_then(c::binary(">=", winner, c::number(0)), again));
  }
  code.push_back(c::assign(at, next));
  return code;
}

}  // namespace tilewright::codegen
