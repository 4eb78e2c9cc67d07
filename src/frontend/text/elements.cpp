// The part of Values that reads subscripts.
#include "frontend/text/bounds.h"
#include "frontend/text/nests.h"
#include "frontend/text/ranges.h"
#include "frontend/text/terms.h"
#include "frontend/text/values.h"
#include "ir/core/conditions.h"
#include "ir/core/ranges.h"
#include "ir/kernel/arguments.h"
#include "ir/ops/assertion.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

Expr guarded_load(Type type, const Place& place) {
  const Expr load = expr::load(stored_type(type), place.access);
  return place.guard ? expr::with_operands(load, {place.guard}) : load;
}

Expr is_in_domain(const Loops& loops) {
  Expr all;
  for (const Loop& loop : loops) {
    for (const Index& margin : loop.margins) all = conjunction(all, test_of(margin));
  }
  return all;
}

// Null where the pick's type keeps it inside.
Expr is_outside(const Kernel& kernel, const Indexed::Pick& pick) {
  const ValueRange values = range_of(pick.value);
  if (values.least >= 0 && values.most < kLargestSize &&
      kernel.assumptions.is_subset(less(static_cast<int64_t>(values.most), pick.extent)))
    return nullptr;
  return expr::binary(">=", expr::cast(kAddressType, pick.value),
                      expr::index_value(kAddressType, pick.extent));
}

// Where data picks whole rows, their elements stay side by side.
Loops with_rows_last(Loops loops, const Place& place) {
  std::ranges::stable_partition(loops, [&](const Loop& loop) {
    return place.access.subscripts.back().step(loop.name) != 1 ||
           std::ranges::any_of(place.picks, [&](const Indexed::Pick& pick) {
             return expr::uses(pick.value, loop.name);
           });
  });
  return loops;
}

bool has_reduction(const Term& term) {
  return term.kind == Term::Kind::Reduction || std::ranges::any_of(term.parts, has_reduction);
}

void require_known_names(const Term& term, const IndexValues& known, const Scope& scope) {
  if (term.kind == Term::Kind::Name && !known.contains(term.text) && !scope.has(term.text)) {
    fail_at(term.location,
            "'{0}' is no iterator of this equation, and no size; to add up over it, write "
            "'sum({0})' before the value",
            term.text);
  }
  for (const Term& part : term.parts) require_known_names(part, known, scope);
}

// A quotient of iterators exists only in an iteration.
void require_divisors_in_use(Kernel& kernel, const Term& term, const IndexValues& known,
                             const Loops& loops) {
  const auto is_mentioned = [&](const Loop& loop) { return mentions(term, loop.spelling); };
  if (std::ranges::none_of(loops, is_mentioned))
    return require_divisors(kernel, term, known, kernel.sizes);
  for (const Term& part : term.parts) require_divisors_in_use(kernel, part, known, loops);
  if (!is_quotient(term) || term.parts.size() != 2) return;
  require_throughout(kernel, read_index(term.parts[1], known) - 1, loops,
                     fmt::format("the divisor {} is less than 1", print(term.parts[1])));
}

}  // namespace

OpPtr indexed_op(const std::string& name, const Loops& loops, std::vector<Indexed::Pick> picks,
                 const Assignment& assignment, bool defines_all) {
  if (const Expr runs = is_in_domain(loops)) {
    if (picks.empty()) picks.push_back({"#runs", expr::number(kIndexType, 0), 1});
    for (Indexed::Pick& pick : picks) {
      pick.value =
          expr::select(runs, expr::cast(kIndexType, pick.value), expr::number(kIndexType, -1));
    }
  }
  const auto as_loop = [](const Loop& loop) {
    return Indexed::Loop{loop.name, Range{0, loop.extent}};
  };
  return std::make_shared<Indexed>(
      name, Indexed::Parts{mapped(loops, as_loop), picks, assignment, defines_all});
}

bool Values::is_from_data(const Term& term) const {
  if (term.kind == Term::Kind::Name)
    return find(term.text) != nullptr && find(term.text)->type.has_value();
  if (term.kind == Term::Kind::Number || term.kind == Term::Kind::Real) return false;
  return (!is_exact_on_indices(term) && !is_quotient(term)) ||
         std::ranges::any_of(term.parts, [&](const Term& part) { return is_from_data(part); });
}

bool Values::has_data_subscript(const Term& term) const {
  return term.kind == Term::Kind::Element &&
         std::ranges::any_of(term.parts, [&](const Term& part) { return is_from_data(part); });
}

Index Values::subscript(const Term& term) {
  const IndexValues known = indices_of(scope_, loops_);
  require_known_names(term, known, scope_);
  const Index value = with_derived_sizes(scope_.kernel(), read_index(term, known));
  require_divisors_in_use(scope_.kernel(), term, known, loops_);
  return value;
}

Place Values::unchecked_place(const Term& term, const Operand& operand) {
  const std::vector<Index> shape = operand.shape();
  if (term.parts.size() != shape.size()) {
    fail_at(term.location, "'{}' has {}, and here {}", term.text, plural(shape.size(), "dimension"),
            plural(term.parts.size(), "subscript"));
  }
  Place place;
  std::vector<Index> subscripts;
  for (const Term& part : term.parts) {
    const Index& extent = shape[subscripts.size()];
    if (is_from_data(part)) {
      const Type type = common_type({part});
      if (type.is_float() || type == kBool)
        fail_at(part.location, "a subscript must be an integer, and this is {}; write i64(...)",
                type.name());
      place.picks.push_back(
          {fmt::format("#pick{}", place.picks.size()), of_type(type, part), extent});
      subscripts.push_back(Index::variable(place.picks.back().variable));
      continue;
    }
    at_place(part.location, [&] {
      subscripts.push_back(subscript(part));
      place.guard = conjunction(
          place.guard,
          require_inside(scope_.kernel(), loops_, known_, print(part), subscripts.back(), extent));
    });
  }
  place.access = operand.at(subscripts);
  return place;
}

// A test of the arguments alone comes first of all, so that nothing is written where it fails.
void add_test(Kernel& kernel, const Loops& loops, const Expr& fails, const std::string& message,
              Assertion::Subject subject) {
  const Expr stops = conjunction(is_in_domain(loops), fails);
  const std::vector<Piece::Loop> ranges = mapped(loops, [&](const Loop& loop) {
    return Piece::Loop{loop.name,
                       {0, expr::uses(stops, loop.name) ? loop.extent : min(loop.extent, 1)}};
  });
  const auto is_input = [&](const Access& access) {
    return std::ranges::any_of(kernel.parameters, [&](const Parameter& own) {
      return own.name == access.tensor && !own.is_written();
    });
  };
  std::vector<Node>& nodes = kernel.body.nodes;
  const auto first = std::ranges::find_if_not(nodes, [](const Node& own) {
    return dynamic_cast<const Assertion*>(own.op().get()) != nullptr;
  });
  nodes.insert(std::ranges::all_of(expr::loads(stops), is_input) ? first : nodes.end(),
               {std::make_shared<Assertion>(ranges, stops, message, subject)});
}

void Values::add_assertion(const Term& term, const Place& place) {
  Kernel& kernel = scope_.kernel();
  Expr outside;
  for (const Indexed::Pick& pick : place.picks) {
    const Expr own = is_outside(kernel, pick);
    if (own) outside = outside ? expr::binary("||", outside, own) : own;
  }
  if (!outside) return;
  const Values& whole = outer_ != nullptr ? *outer_ : *this;
  std::vector<Expr> conditions = whole.selected_by_;
  if (outer_ != nullptr) append(conditions, selected_by_);
  Expr fails;
  for (const Expr& condition : conditions) fails = conjunction(fails, condition);
  add_test(kernel, whole.loops_, conjunction(fails, outside),
           fmt::format("a subscript of {} lies outside '{}'", print(term), term.text),
           Assertion::Subject::Index);
}

Place Values::place(const Term& term, const Operand& operand) {
  Place found = unchecked_place(term, operand);
  add_assertion(term, found);
  return found;
}

// The elements are copied to a temporary, so that whatever reads them is affine.
Expr Values::gathered(const Term& term) {
  require_own_op(term, "a subscript from data");
  const Operand source = scope_.read(term);
  // A reduction in the subscript tests its own subscripts, under the conditions around this one.
  const bool keeps_all = !selected_by_.empty() && has_reduction(term);
  const Loops used = keeps_all ? loops_ : loops_in(term, loops_);
  Values inner(scope_, used, owner_, {margins_within(known_, used, loops_)});
  inner.outer_ = outer_ != nullptr ? outer_ : this;
  if (outer_ != nullptr || keeps_all) inner.selected_by_ = selected_by_;
  const Place place = inner.unchecked_place(term, source);
  add_assertion(term, place);
  const Loops order = with_rows_last(used, place);
  const Operand copy =
      scope_.add_temporary(owner_ + "_" + term.text, source.type(), mapped(order, &Loop::extent));
  const Access element = copy.at(mapped(order, &Loop::variable));
  scope_.kernel().body.nodes.push_back({indexed_op(
      copy.tensor(), order, place.picks, {element, guarded_load(source.type(), place)}, true)});
  return expr::load(stored_type(source.type()), element);
}

Expr Values::element(const Term& term) {
  natural_type(term);
  const bool is_target = target_.second && print(term) == target_.first;
  Expr load = is_target ? target_.second : nullptr;
  if (!load && has_data_subscript(term)) load = gathered(term);
  if (!load) {
    const Operand& operand = scope_.read(term);
    load = guarded_load(operand.type(), unchecked_place(term, operand));
  }
  return load->type.is_storage() ? expr::cast(kFloat, load) : load;
}

}  // namespace tilewright::text
