#include "frontend/c/assumptions.h"

#include "frontend/c/strides.h"
#include "support/error.h"

namespace tilewright::clang_c {

void Assumptions::exclude(const isl::set& where, const Names& loops) {
  if (!where.is_empty())
    kernel_.assumptions = kernel_.assumptions.subtract(poly::exists(where, loops)).coalesce();
}

void Assumptions::exclude(const Hazards& hazards, const Names& loops) {
  exclude(hazards.where, loops);
  for (const Hazards::Polynomial& polynomial : hazards.polynomials)
    require_within(polynomial, loops);
}

bool Assumptions::try_exclude(const Hazards& hazards, const isl::set& domain, const Names& loops) {
  const isl::set before = kernel_.assumptions;
  exclude(hazards, loops);
  if (!kernel_.assumptions.is_disjoint(domain)) return true;
  kernel_.assumptions = before;
  return false;
}

// With strides that are not negative, a flat subscript is extreme at the corners of its box.
void Assumptions::require_within(const Hazards::Polynomial& polynomial, const Names& loops) {
  const auto& [value, limits, domain] = polynomial;
  if (domain.is_empty()) return;
  const Strides strides = Strides::separate({{value, loops}});
  const std::vector<Index> parts = strides.split(value);
  Index least;
  Index greatest;
  for (size_t level = 0; level < parts.size(); ++level) {
    const Index part = with_derived_sizes(kernel_, parts[level]);
    if (!is_affine(part))
      fail("'{}' may wrap around, and is not affine; compute it in a signed type", value.text());
    const Index& stride = strides.all()[level];
    const Range range = bounds_of(part, domain, loops);
    least = least + range.begin * stride;
    greatest = greatest + (range.end - 1) * stride;
    exclude(less(with_derived_sizes(kernel_, stride), 0).intersect(domain), loops);
  }
  const isl::set fits = at_most(limits.begin, with_derived_sizes(kernel_, least))
                            .intersect(less(with_derived_sizes(kernel_, greatest), limits.end));
  exclude(domain.subtract(fits), loops);
}

void Assumptions::require_reachable(const std::vector<Statement>& statements) const {
  for (const Statement& statement : statements) {
    if (kernel_.assumptions.is_disjoint(statement.domain)) {
      fail_at(statement.location,
              "wherever this statement runs, a bound or subscript wraps around or leaves its row; "
              "keep each subscript within its dimension");
    }
  }
}

void Assumptions::simplify(const std::map<std::string, Range>& limits) {
  isl::set known = poly::always();
  for (const std::string& size : kernel_.sizes) {
    const Index value = Index::variable(size);
    known = known.intersect(inside(value, {-kLargestSize, kLargestSize + 1}));
    if (limits.contains(size)) known = known.intersect(inside(value, limits.at(size)));
  }
  kernel_.assumptions = kernel_.assumptions.intersect(known).coalesce().gist(known).coalesce();
  // A stricter test is as safe, and much shorter once it stops excusing loops that do not run.
  isl::set busy = known;
  for (const Statement& statement : statements_in(kernel_.body)) {
    const isl::set narrower = busy.intersect(poly::exists(statement.domain, statement.loops));
    if (!narrower.is_disjoint(kernel_.assumptions)) busy = narrower.coalesce();
  }
  const isl::set shorter = kernel_.assumptions.intersect(busy).coalesce().gist(busy);
  if (shorter.intersect(known).is_subset(kernel_.assumptions)) kernel_.assumptions = shorter;
}

}  // namespace tilewright::clang_c
