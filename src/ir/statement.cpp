#include "ir/statement.h"

namespace tilewright {

std::vector<Access> Statement::accesses() const {
  std::vector<Access> all = {target};
  append(all, expr::loads(value));
  return all;
}

bool Statement::reads(const std::string& tensor) const {
  return contains(mapped(expr::loads(value), &Access::tensor), tensor);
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
    touched = touched.intersect(equal(Index::variable(coordinates.back()), subscript));
  }
  return poly::to_tuples(touched, access.tensor, coordinates);
}

isl::set Statement::footprint(const Access& access) const {
  return poly::exists(elements(access, domain), loops);
}

void Statement::widen(std::vector<Range>& box, const Access& access) const {
  for (size_t dimension = 0; dimension < access.subscripts.size(); ++dimension) {
    const Range range = bounds_of(access.subscripts[dimension], domain, loops);
    if (dimension == box.size()) box.push_back(range);
    box[dimension] = hull(box[dimension], range);
  }
}

Statement Statement::substituted(const IndexValues& values) const {
  Statement result = *this;
  for (const auto& [loop, replacement] : values) {
    result.declared_ranges.erase(loop);
    const isl::set old = poly::renamed(result.domain, loop, "#old");
    result.domain =
        poly::exists(old.intersect(equal(Index::variable("#old"), replacement)), {"#old"});
  }
  result.target = expr::substitute(target, values);
  result.value = expr::substitute(value, values);
  return result;
}

std::optional<std::string> why_not_rectangular(const Statement& statement) {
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

std::string name_statement(NameTable& names, const std::string& tensor) {
  int number = 1;
  while (names.has(fmt::format("{}.{}", tensor, number))) ++number;
  return names.fresh(fmt::format("{}.{}", tensor, number));
}

size_t shared_depth(const Statement& first, const Statement& second) {
  const size_t limit = std::min(first.loops.size(), second.loops.size());
  size_t depth = 0;
  while (depth < limit && first.ranks[depth] == second.ranks[depth]) ++depth;
  return depth;
}

}  // namespace tilewright
