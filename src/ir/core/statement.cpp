#include "ir/core/statement.h"

#include "ir/core/conditions.h"
#include "ir/core/intervals.h"
#include "poly/memo.h"

namespace tilewright {
namespace {

std::optional<std::string> why_no_box(const Statement& statement) {
  isl::set box = poly::always();
  for (const std::string& loop : statement.loops) {
    box = box.intersect(poly::exists(statement.domain, without(statement.loops, {loop})));
  }
  if (!box.is_subset(statement.domain)) return "its loops' bounds or guards depend on each other";
  for (const std::string& loop : statement.loops) {
    box = poly::exists(statement.domain, without(statement.loops, {loop}));
    if (!poly::exists(box, {loop})
             .intersect(inside(Index::variable(loop), statement.range(loop)))
             .is_subset(box)) {
      return fmt::format("it skips some values of '{}'", loop);
    }
  }
  return std::nullopt;
}

}  // namespace

Origin Origin::substituted(const IndexValues& values) const {
  Origin result = *this;
  for (auto& [loop, value] : result.loops) value = value.substitute(values);
  for (Index& margin : result.margins) margin = margin.substitute(values);
  for (Access& access : result.copied_reads) access = expr::substitute(access, values);
  for (Access& access : result.copied_writes) access = expr::substitute(access, values);
  for (auto& [name, range] : result.spans)
    range = {range.begin.substitute(values), range.end.substitute(values)};
  return result;
}

Origin Origin::for_all(const std::string& loop, const Range& values) const {
  const std::string each = "each " + loop;
  Origin result = *this;
  for (auto& [name, value] : result.loops)
    value = value.substitute({{loop, Index::variable(each)}});
  for (Index& margin : result.margins) margin = margin.substitute({{loop, Index::variable(each)}});
  result.spans.emplace_back(each, values);
  return result;
}

void Statement::keep_extents() {
  if (unskewed_extents.empty())
    unskewed_extents = mapped(loops, [&](const std::string& loop) { return range(loop).extent(); });
}

std::vector<Access> Statement::accesses() const {
  std::vector<Access> all = {target};
  append(all, expr::loads(value));
  return all;
}

bool Statement::reads(const std::string& tensor) const {
  return contains(mapped(expr::loads(value), &Access::tensor), tensor);
}

Names Statement::ignored_loops() const {
  return filtered(loops, [&](const std::string& loop) { return !target.uses(loop); });
}

Range Statement::range(const std::string& loop) const {
  if (declared_ranges.contains(loop)) return declared_ranges.at(loop);
  return bounds_of(Index::variable(loop), domain, loops);
}

isl::set Statement::elements(const Access& access, const isl::set& condition) {
  isl::set touched = condition;
  Names coordinates;
  for (const Index& subscript : access.subscripts) {
    coordinates.push_back("#" + std::to_string(coordinates.size()));
    // Any other subscript stands for the whole dimension.
    if (is_affine(subscript))
      touched = touched.intersect(equal(Index::variable(coordinates.back()), subscript));
  }
  return poly::to_tuples(touched, access.tensor, coordinates);
}

isl::set Statement::footprint(const Access& access) const {
  const isl::set instances = instances_with(access);
  return poly::Memo::answer([&] { return poly::exists(elements(access, instances), loops); },
                            "footprint", access.text(), instances, loops);
}

isl::set Statement::instances_with(const Access& access) const {
  if (access == target) return domain;
  std::optional<isl::set> allowed;
  for (const Expr& node : expr::nodes(value)) {
    if (node->kind != ExprKind::Load || node->access != access) continue;
    if (!guard_of(node)) return domain;
    allowed = allowed.value_or(poly::never()).unite(where_possible(guard_of(node)));
  }
  return allowed ? domain.intersect(*allowed).coalesce() : domain;
}

void Statement::widen(std::vector<Range>& box, const Access& access) const {
  const isl::set instances = instances_with(access);
  for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
    const Index& subscript = access.subscripts[dimension];
    Intervals ranges;
    for (const std::string& loop : is_affine(subscript) ? Names{} : loops)
      ranges[loop] = range(loop);
    const Range values = is_affine(subscript) ? bounds_of(subscript, instances, loops)
                                              : values_of(subscript, ranges);
    if (dimension == box.size()) box.push_back(values);
    box[dimension] = hull(box[dimension], values);
  }
}

Statement Statement::substituted(const IndexValues& values) const {
  Statement result = *this;
  const auto replace_in = [&](isl::set condition) {
    Names old;
    for (const std::string& loop : keys_of(values)) {
      old.push_back("#old " + loop);
      condition = poly::renamed(condition, loop, old.back());
    }
    for (const auto& [loop, replacement] : values) {
      condition = condition.intersect(equal(Index::variable("#old " + loop), replacement));
    }
    return poly::exists(condition, old);
  };
  for (const std::string& loop : keys_of(values)) result.declared_ranges.erase(loop);
  result.domain = replace_in(domain);
  result.part = replace_in(part);
  result.target = expr::substitute(target, values);
  result.value = expr::substitute(value, values);
  for (Index& margin : result.mask) margin = margin.substitute(values);
  result.origin = origin.substituted(values);
  return result;
}

std::optional<std::string> why_not_rectangular(const Statement& statement) {
  if (!poly::always().is_subset(statement.part)) return "its bounds depend on the tile";
  if (without(statement.loops, keys_of(statement.declared_ranges)).empty()) return std::nullopt;
  const Names ranges = mapped(
      statement.loops, [&](const std::string& loop) { return statement.range(loop).text(); });
  return poly::Memo::answer([&] { return why_no_box(statement); }, "box", statement.domain,
                            statement.loops, ranges);
}

size_t dimensions_of(const Statement& statement) {
  if (statement.runs_once) return 0;
  if (!statement.declared_ranges.empty()) return statement.loops.size();
  const isl::basic_set hull = poly::Memo::answer(
      [&] {
        const isl::set points = poly::to_tuples(statement.domain, "point", statement.loops);
        return isl::manage(isl_basic_set_remove_divs(points.affine_hull().release()));
      },
      "hull", statement.domain, statement.loops);
  const auto equations = [](const isl::basic_set& set) {
    return static_cast<size_t>(isl_basic_set_n_constraint(set.get()));
  };
  if (hull.is_empty()) return 0;
  return statement.loops.size() + equations(hull.params()) - equations(hull);
}

std::string name_statement(NameTable& names, const std::string& tensor) {
  int number = 1;
  while (names.has(fmt::format("{}.{}", tensor, number))) ++number;
  return names.fresh(fmt::format("{}.{}", tensor, number));
}

void assign_ranks(std::vector<Statement>& statements, const std::vector<size_t>& shared) {
  for (size_t index = 0; index < statements.size(); ++index) {
    std::vector<int>& ranks = statements[index].ranks;
    ranks.clear();
    if (index > 0) {
      ranks = statements[index - 1].ranks;
      ranks.resize(shared[index] + 1);
      ++ranks.back();
    }
    ranks.resize(statements[index].loops.size() + 1);
  }
}

size_t shared_depth(const Statement& first, const Statement& second) {
  const size_t limit = std::min(first.loops.size(), second.loops.size());
  size_t depth = 0;
  while (depth < limit && first.ranks[depth] == second.ranks[depth]) ++depth;
  return depth;
}

}  // namespace tilewright
