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
