#include "frontend/c/state/strides.h"

#include <numeric>
#include <utility>

#include "ir/core/affine.h"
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

// What multiplies each factor of `subscript` that depends on a loop, outer loops first.
std::vector<Index> multipliers(const Strides::Subscript& subscript) {
  const Names& loops = subscript.loops;
  std::map<std::pair<size_t, std::string>, Index> by_mover;
  for (const Term& term : subscript.value.terms()) {
    Term moving{1, {}};
    Term fixed{term.coefficient, {}};
    for (const auto& factor : term.factors) {
      const Names names = Index(Term{1, {factor}}).variables();
      (without(names, loops) == names ? fixed : moving).factors.push_back(factor);
    }
    if (moving.factors.empty()) continue;
    const Index mover(moving);
    Index& sum = by_mover[{position_of(loops, mover.variables().front()), mover.text()}];
    sum = sum + Index(fixed);
  }
  return filtered(mapped(by_mover, [](const auto& entry) { return entry.second; }),
                  [](const Index& own) { return !own.constant(); });
}

// The terms of `width - size + 1` do not tell its sign, but sizes for which its loop runs do.
bool is_negative(const Index& stride, const isl::set& domain) {
  constexpr int64_t kLarge = 1000;
  const bool leads_down = leading_term(stride).coefficient < 0;
  if (std::ranges::all_of(stride.terms(),
                          [&](const Term& term) { return (term.coefficient < 0) == leads_down; }))
    return leads_down;
  IndexValues values;
  for (const std::string& size : stride.variables()) values[size] = kLarge;
  const Names known = poly::variables_of(domain);
  const std::vector<int64_t> example = poly::small_example(domain, known);
  for (size_t index = 0; index < known.size(); ++index) values[known[index]] = example[index];
  const int64_t value = stride.substitute(values).offset();
  return value == 0 ? leads_down : value < 0;
}

}  // namespace

int64_t content_of(const Index& index) {
  int64_t content = std::abs(index.offset());
  for (const Term& term : index.terms()) content = std::gcd(content, term.coefficient);
  return content;
}

std::optional<Strides> Strides::nested(const std::vector<Subscript>& subscripts) {
  Strides result;
  std::vector<Index>& strides = result.strides_;
  for (const Subscript& subscript : subscripts) {
    for (Index stride : multipliers(subscript)) {
      if (is_negative(stride, subscript.domain)) stride = stride * -1;
      stride = floor_div(stride, content_of(stride));
      // Of `a[i * n + j]` and `a[i * n + i]`, the first shows the stride.
      const auto twin = std::ranges::find(strides, degree(stride), degree);
      if (twin == strides.end()) {
        strides.push_back(stride);
      } else if (stride.text().size() < twin->text().size()) {
        *twin = stride;
      }
    }
  }
  std::ranges::sort(strides, std::greater{}, degree);
  strides.emplace_back(1);
  for (size_t level = 1; level < strides.size(); ++level) {
    if (!result.extent(level)) return std::nullopt;
  }
  result.keep_common_factors(subscripts);
  return result;
}

// The rows of `a[(i * n + j) * 3 + c]` are `3 * n` long.
void Strides::keep_common_factors(const std::vector<Subscript>& subscripts) {
  const auto parts = mapped(subscripts, [&](const Subscript& own) { return split(own.value); });
  int64_t factor = 0;
  for (size_t level = 0; level + 1 < strides_.size(); ++level) {
    for (const std::vector<Index>& own : parts) factor = std::gcd(factor, content_of(own[level]));
    strides_[level] = strides_[level] * std::max<int64_t>(factor, 1);
  }
}

// `x[t * pitch + h * size + i + 2 * width]` lies in the third of several sections of a row.
void Strides::add_sections(const std::vector<Subscript>& subscripts) {
  if (strides_.size() < 2) return;
  const auto start_of = [&](const Subscript& own) {
    Index rest = own.value;
    for (const Index& stride : strides_) take_quotient(rest, stride);
    return rest;
  };
  const Index first = start_of(subscripts.front());
  for (const Subscript& subscript : subscripts) {
    const Index distance = start_of(subscript) - first;
    for (const Term& term : distance.terms()) {
      const Index section(Term{1, term.factors});
      const auto is_loop_free = [&](const Subscript& own) {
        return without(own.loops, section.variables()) == own.loops;
      };
      if (std::ranges::all_of(subscripts, is_loop_free)) add_once(strides_, section);
    }
  }
}

Strides Strides::separate(const std::vector<Subscript>& subscripts) {
  Strides result;
  for (const Subscript& subscript : subscripts) {
    for (const Index& multiplier : multipliers(subscript)) {
      for (const Term& term : multiplier.terms())
        add_once(result.strides_, Index(Term{1, term.factors}));
    }
  }
  std::ranges::stable_sort(result.strides_, std::greater{}, degree);
  result.add_sections(subscripts);
  std::ranges::stable_sort(result.strides_, std::greater{}, degree);
  result.strides_.emplace_back(1);
  return result;
}

std::optional<Index> Strides::extent(size_t level) const {
  Index rest = strides_[level - 1];
  if (level + 1 == strides_.size()) return rest;
  const Index quotient = take_quotient(rest, strides_[level]);
  return rest == 0 ? std::optional(quotient) : std::nullopt;
}

std::vector<Index> Strides::split(const Index& subscript) const {
  Index rest = subscript;
  std::vector<Index> parts;
  for (size_t level = 0; level + 1 < strides_.size(); ++level)
    parts.push_back(take_quotient(rest, strides_[level]));
  parts.push_back(rest);
  // A row that is walked backwards, as in `i * n + n - 1 - j`, starts from its own end.
  for (size_t level = parts.size() - 1; level > 0; --level) {
    const bool only_falls = std::ranges::all_of(
        parts[level].terms(), [](const Term& term) { return term.coefficient < 0; });
    const std::optional<Index> length = extent(level);
    if (!length || !only_falls || parts[level].offset() >= 0) continue;
    parts[level] = parts[level] + *length;
    parts[level - 1] = parts[level - 1] - 1;
  }
  return parts;
}

std::vector<Index> Strides::split_into_rows(const Subscript& subscript) const {
  std::vector<Index> parts = split(subscript.value);
  for (size_t level = parts.size() - 1; level > 0; --level) {
    const std::optional<Index> length = extent(level);
    if (!length || !is_affine(*length) || !is_affine(parts[level])) continue;
    int64_t carry = subscript.domain.is_subset(less(parts[level], 0)) ? -1 : 0;
    if (subscript.domain.is_subset(at_most(*length, parts[level]))) carry = 1;
    parts[level] = parts[level] - *length * carry;
    parts[level - 1] = parts[level - 1] + carry;
  }
  return parts;
}

}  // namespace tilewright::clang_c
