#include "frontend/c/call_site/assumptions.h"

#include "frontend/c/state/strides.h"
#include "support/error.h"

namespace tilewright::clang_c {

void Assumptions::exclude(const isl::set& where, const Names& loops) {
  if (where.is_empty()) return;
  poly::exists(where, loops).coalesce().foreach_basic_set([&](const isl::set& sizes) {
    const auto covers = [&](const isl::set& known) { return sizes.is_subset(known); };
    if (std::ranges::none_of(unsafe_, covers)) unsafe_.push_back(sizes);
  });
}

isl::set Assumptions::safe_part(isl::set sizes) const {
  for (const isl::set& unsafe : unsafe_) {
    if (!sizes.is_disjoint(unsafe)) sizes = sizes.subtract(unsafe).coalesce();
  }
  return sizes;
}

void Assumptions::exclude(const Violations& violations, const Names& loops) {
  exclude(violations.where, loops);
  for (const Violations::Polynomial& polynomial : violations.polynomials)
    require_within(polynomial, loops);
}

bool Assumptions::try_exclude(const Violations& violations, const isl::set& domain,
                              const Names& loops) {
  const std::vector<isl::set> before = unsafe_;
  exclude(violations, loops);
  if (!safe_part(poly::exists(domain, loops)).is_empty()) return true;
  unsafe_ = before;
  return false;
}

// With strides that are not negative, a flat subscript is extreme at the corners of its box.
void Assumptions::require_within(const Violations::Polynomial& polynomial, const Names& loops) {
  const auto& [value, limits, domain] = polynomial;
  if (domain.is_empty()) return;
  const Strides strides = Strides::separate({{value, loops, domain}});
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

void Assumptions::finish(const std::vector<Statement>& statements,
                         const std::map<std::string, Range>& limits) {
  if (unsafe_.empty()) return;
  isl::set known = poly::always();
  for (const std::string& size : kernel_.sizes) {
    const Index value = Index::variable(size);
    known = known.intersect(inside(value, {-kLargestSize, kLargestSize + 1}));
    if (limits.contains(size)) known = known.intersect(inside(value, limits.at(size)));
  }
  // A stricter test is as safe, and much shorter once it stops excusing loops that do not run.
  isl::set busy = known;
  std::optional<isl::set> safe;
  for (const Statement& statement : statements) {
    const isl::set runs = poly::exists(statement.domain, statement.loops);
    if (safe && busy.is_subset(runs)) continue;
    const isl::set narrower = safe ? safe->intersect(runs) : safe_part(known.intersect(runs));
    if (!narrower.is_empty()) {
      safe = narrower.coalesce();
      busy = busy.intersect(runs).coalesce();
    } else if (safe_part(runs).is_empty()) {
      fail_at(statement.location,
              "wherever this statement runs, a bound or subscript wraps around or leaves its row; "
              "keep each subscript within its dimension");
    }
  }
  const isl::set shorter = safe ? safe->gist(busy).intersect(known) : known;
  kernel_.assumptions = safe_part(shorter).gist(known).coalesce();
}

}  // namespace tilewright::clang_c
