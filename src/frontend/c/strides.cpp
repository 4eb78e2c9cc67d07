#include "frontend/c/strides.h"

#include <numeric>
#include <utility>

#include "support/lists.h"

namespace tilewright::clang_c {
namespace {

using Term = Index::Term;

const Term& leading_term(const Index& polynomial) {
  return *std::ranges::max_element(polynomial.terms(), {},
                                   [](const Term& term) { return term.factors.size(); });
}

size_t degree(const Index& polynomial) {
  return leading_term(polynomial).factors.size();
}

std::optional<Term> divided(Term term, const Term& divisor) {
  if (term.coefficient % divisor.coefficient != 0) return std::nullopt;
  term.coefficient /= divisor.coefficient;
  for (const auto& factor : divisor.factors) {
    const auto twin = std::ranges::find(term.factors, factor->text, &Index::Factor::text);
    if (twin == term.factors.end()) return std::nullopt;
    term.factors.erase(twin);
  }
  return term;
}

// Long division. Leaves the remainder in `rest`.
Index take_quotient(Index& rest, const Index& divisor) {
  constexpr int kMaxRounds = 64;
  Index quotient;
  for (int round = 0; round < kMaxRounds; ++round) {
    std::optional<Term> part;
    for (const Term& term : rest.terms()) {
      if (!part) part = divided(term, leading_term(divisor));
    }
    if (!part) break;
    quotient = quotient + Index(*part);
    rest = rest - Index(*part) * divisor;
  }
  return quotient;
}

// What multiplies each factor of `index` that depends on a loop.
std::map<std::string, Index> multipliers(const Index& index, const Names& loops) {
  std::map<std::string, Index> by_mover;
  for (const Term& term : index.terms()) {
    Term moving{1, {}};
    Term fixed{term.coefficient, {}};
    for (const auto& factor : term.factors) {
      const Names names = Index(Term{1, {factor}}).variables();
      (without(names, loops) == names ? fixed : moving).factors.push_back(factor);
    }
    if (moving.factors.empty()) continue;
    Index& sum = by_mover[Index(moving).text()];
    sum = sum + Index(fixed);
  }
  return by_mover;
}

}  // namespace

void Strides::observe(const Index& subscript, const Names& loops) {
  for (auto [mover, stride] : multipliers(subscript, loops)) {
    if (stride.constant()) continue;
    int64_t content = stride.offset();
    for (const Term& term : stride.terms()) content = std::gcd(content, term.coefficient);
    if (leading_term(stride).coefficient < 0) stride = stride * -1;
    stride = floor_div(stride, content);
    // Of `a[i * n + j]` and `a[i * n + i]`, the first shows the stride.
    const auto twin = std::ranges::find(strides_, degree(stride), degree);
    if (twin == strides_.end()) {
      strides_.push_back(stride);
    } else if (stride.text().size() < twin->text().size()) {
      *twin = stride;
    }
  }
  std::ranges::sort(strides_, std::greater{}, degree);
}

std::optional<std::vector<Index>> Strides::extents() const {
  std::vector<Index> extents;
  for (size_t level = 0; level < strides_.size(); ++level) {
    Index rest = strides_[level];
    extents.push_back(level + 1 == strides_.size() ? std::exchange(rest, 0)
                                                   : take_quotient(rest, strides_[level + 1]));
    if (rest != 0) return std::nullopt;
  }
  return extents;
}

std::vector<Index> Strides::split(const Index& subscript) const {
  Index rest = subscript;
  std::vector<Index> parts =
      mapped(strides_, [&](const Index& stride) { return take_quotient(rest, stride); });
  parts.push_back(rest);
  // A row that is walked backwards, as in `i * n + n - 1 - j`, starts from its own end.
  const std::vector<Index> lengths = extents().value_or(std::vector<Index>(strides_.size()));
  for (size_t level = strides_.size(); level > 0; --level) {
    const bool only_falls = std::ranges::all_of(
        parts[level].terms(), [](const Term& term) { return term.coefficient < 0; });
    if (!only_falls || parts[level].offset() >= 0) continue;
    parts[level] = parts[level] + lengths[level - 1];
    parts[level - 1] = parts[level - 1] - 1;
  }
  return parts;
}

}  // namespace tilewright::clang_c
