#include "tilewright/index.h"

#include <algorithm>

#include "ir/core/index_text.h"
#include "support/error.h"
#include "support/lists.h"

namespace tilewright {
namespace {

using Kind = Index::Kind;

// The least integer is excluded too, so that every value can be negated.
int64_t unless_overflowed(bool overflowed, const int64_t& value) {
  if (overflowed || value == INT64_MIN)
    refuse(Reason::Limit, "an index expression does not fit in 64 bits");
  return value;
}

int64_t checked_add(int64_t left, int64_t right) {
  int64_t sum = 0;
  return unless_overflowed(__builtin_add_overflow(left, right, &sum), sum);
}

int64_t checked_multiply(int64_t left, int64_t right) {
  int64_t product = 0;
  return unless_overflowed(__builtin_mul_overflow(left, right, &product), product);
}

bool precedes(const Index::Term& left, const Index::Term& right) {
  const auto text = [](const auto& factor) -> const std::string& { return factor->text; };
  return std::ranges::lexicographical_compare(left.factors, right.factors, {}, text, text);
}

// Keeps the terms in order, and leaves none that is zero or constant.
void add(const Index::Term& term, int64_t& offset, std::vector<Index::Term>& terms) {
  if (term.coefficient == 0) return;
  if (term.factors.empty()) {
    offset = checked_add(offset, term.coefficient);
    return;
  }
  const auto place = std::ranges::lower_bound(terms, term, precedes);
  if (place == terms.end() || precedes(term, *place)) {
    terms.insert(place, term);
    return;
  }
  place->coefficient = checked_add(place->coefficient, term.coefficient);
  if (place->coefficient == 0) terms.erase(place);
}

// The minimum or maximum that is all of the index but its offset, or null.
const Index::Factor* extremum_in(const Index& index) {
  if (index.terms().size() != 1) return nullptr;
  const Index::Term& term = index.terms().front();
  const Index::Factor* factor = term.factors.front().get();
  const bool is_alone = term.coefficient == 1 && term.factors.size() == 1;
  return is_alone && (factor->kind == Kind::Min || factor->kind == Kind::Max) ? factor : nullptr;
}

// True where the minima and maxima in both show that `value` is at most `bound` for Kind::Min, or
// at least `bound` for Kind::Max.
bool beats(Kind kind, const Index& value, const Index& bound) {
  if (value - value.offset() == bound - bound.offset())
    return kind == Kind::Min ? value.offset() <= bound.offset() : value.offset() >= bound.offset();
  const Index::Factor* outer = extremum_in(bound);
  if (outer != nullptr && outer->kind == kind) {
    return std::ranges::all_of(outer->operands, [&](const Index& own) {
      return beats(kind, value, own + bound.offset());
    });
  }
  const Index::Factor* inner = extremum_in(value);
  if (inner == nullptr) return false;
  const auto does = [&](const Index& own) { return beats(kind, own + value.offset(), bound); };
  return inner->kind == kind ? std::ranges::any_of(inner->operands, does)
                             : std::ranges::all_of(inner->operands, does);
}

std::optional<Index> fold_extremum(Kind kind, const Index& left, const Index& right) {
  if (beats(kind, left, right)) return left;
  if (beats(kind == Kind::Min ? Kind::Max : Kind::Min, left, right)) return right;
  // min(min(a, b), c) is min(a, c) where c beats b.
  const Index::Factor* inner = extremum_in(left);
  if (inner == nullptr || inner->kind != kind || left.offset() != 0) return std::nullopt;
  for (size_t side = 0; side < 2; ++side) {
    if ((inner->operands[side] - right).constant()) {
      return Index::apply(kind, inner->operands[1 - side],
                          Index::apply(kind, inner->operands[side], right));
    }
  }
  return std::nullopt;
}

std::optional<Index> fold_division(Kind kind, const Index& dividend, const Index& divisor) {
  const auto by = divisor.constant();
  if (!by) return std::nullopt;
  if (*by <= 0)
    refuse(Reason::Form, "an index expression divides by {}; a divisor must be positive", *by);
  const auto divides = [&](const Index::Term& term) { return term.coefficient % *by == 0; };
  if (!std::ranges::all_of(dividend.terms(), divides)) return std::nullopt;
  const int64_t rest = dividend.offset() % *by;
  if (kind == Kind::Mod) return Index(rest < 0 ? rest + *by : rest);
  Index quotient = dividend.offset() / *by;
  if (kind == Kind::FloorDiv && rest < 0) quotient = quotient - 1;
  if (kind == Kind::CeilDiv && rest > 0) quotient = quotient + 1;
  for (const Index::Term& term : dividend.terms()) {
    quotient = quotient + Index(Index::Term{term.coefficient / *by, term.factors});
  }
  return quotient;
}

}  // namespace

Index::Index(const Term& term) {
  std::vector<Term> terms;
  add(term, offset_, terms);
  *this = Index(offset_, std::move(terms));
}

Index::Index(int64_t offset, std::vector<Term> terms)
    : offset_(offset),
      terms_(terms.empty() ? nullptr
                           : std::make_shared<const std::vector<Term>>(std::move(terms))) {}

const std::vector<Index::Term>& Index::terms() const {
  static const std::vector<Term> none;
  return terms_ ? *terms_ : none;
}

Index Index::variable(const std::string& name) {
  return Index(Term{1, {std::make_shared<const Factor>(Factor{Kind::Variable, name, {}})}});
}

Index Index::apply(Kind kind, const Index& left, const Index& right) {
  std::optional<Index> folded;
  if (kind == Kind::Min || kind == Kind::Max) {
    folded = fold_extremum(kind, left, right);
    if (!folded) folded = fold_extremum(kind, right, left);  // NOLINT(*-call-argument)
  } else if (kind == Kind::Gate) {
    if (left.constant() || right == 0) folded = left.offset() >= 0 ? right : 0;
  } else {
    folded = fold_division(kind, left, right);
  }
  if (folded) return *folded;
  const Factor factor{kind, operation_text(kind, left, right), {left, right}};
  return Index(Term{1, {std::make_shared<const Factor>(factor)}});
}

bool operator==(const Index& left, const Index& right) {
  const auto same = [](const Index::Term& first, const Index::Term& second) {
    return first.coefficient == second.coefficient && !precedes(first, second) &&
           !precedes(second, first);
  };
  return left.offset_ == right.offset_ &&
         (left.terms_ == right.terms_ || std::ranges::equal(left.terms(), right.terms(), same));
}

Index operator+(const Index& left, const Index& right) {
  Index sum = left.terms_ ? left : right;
  sum.offset_ = checked_add(left.offset_, right.offset_);
  if (!left.terms_ || !right.terms_) return sum;
  std::vector<Index::Term> terms = left.terms();
  for (const Index::Term& term : right.terms()) add(term, sum.offset_, terms);
  return {sum.offset_, std::move(terms)};
}

Index operator*(const Index& left, const Index& right) {
  constexpr size_t kMaxTerms = 4096;
  if (!right.terms_ && right.offset_ != 0) {
    std::vector<Index::Term> scaled = left.terms();
    for (Index::Term& term : scaled)
      term.coefficient = checked_multiply(term.coefficient, right.offset_);
    return {checked_multiply(left.offset_, right.offset_), std::move(scaled)};
  }
  if (left.terms().size() * right.terms().size() > kMaxTerms) {
    refuse(Reason::Limit, "an index expression has more than {} terms", kMaxTerms);
  }
  const auto all_terms = [](const Index& index) {
    std::vector<Index::Term> terms = index.terms();
    terms.push_back({index.offset_, {}});
    return terms;
  };
  int64_t offset = 0;
  std::vector<Index::Term> terms;
  for (const Index::Term& first : all_terms(left)) {
    for (Index::Term term : all_terms(right)) {
      term.coefficient = checked_multiply(first.coefficient, term.coefficient);
      append(term.factors, first.factors);
      std::ranges::sort(term.factors, {},
                        [](const auto& factor) -> const std::string& { return factor->text; });
      add(term, offset, terms);
    }
  }
  return {offset, std::move(terms)};
}

std::optional<int64_t> Index::constant() const {
  return terms_ ? std::nullopt : std::optional(offset_);
}

Names Index::variables() const {
  Names names;
  for (const Term& term : terms()) {
    for (const auto& factor : term.factors) {
      if (factor->kind == Kind::Variable) add_once(names, factor->text);
      for (const Index& operand : factor->operands) {
        for (const std::string& name : operand.variables()) add_once(names, name);
      }
    }
  }
  return names;
}

bool Index::uses(const std::string& name) const {
  return contains(variables(), name);
}

Index Index::substitute(const IndexValues& values) const {
  Index sum = offset_;
  for (const Term& term : terms()) {
    Index product = term.coefficient;
    for (const auto& factor : term.factors) {
      if (factor->kind != Kind::Variable) {
        product = product * apply(factor->kind, factor->operands[0].substitute(values),
                                  factor->operands[1].substitute(values));
      } else {
        const auto value = values.find(factor->text);
        product = product * (value == values.end() ? Index(Term{1, {factor}}) : value->second);
      }
    }
    sum = sum + product;
  }
  return sum;
}

Index Index::step(const std::string& name) const {
  return substitute({{name, variable(name) + 1}}) - *this;
}

Index floor_div(const Index& dividend, const Index& divisor) {
  return Index::apply(Kind::FloorDiv, dividend, divisor);
}

Index ceil_div(const Index& dividend, const Index& divisor) {
  return Index::apply(Kind::CeilDiv, dividend, divisor);
}

Index mod(const Index& dividend, const Index& divisor) {
  return Index::apply(Kind::Mod, dividend, divisor);
}

Index min(const Index& left, const Index& right) {
  return Index::apply(Kind::Min, left, right);
}

Index max(const Index& left, const Index& right) {
  return Index::apply(Kind::Max, left, right);
}

Range intersection(const Range& first, const Range& second) {
  return {max(first.begin, second.begin), min(first.end, second.end)};
}

Range hull(const Range& first, const Range& second) {
  return {min(first.begin, second.begin), max(first.end, second.end)};
}

}  // namespace tilewright
