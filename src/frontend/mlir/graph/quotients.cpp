#include "frontend/mlir/graph/quotients.h"

#include "ir/core/intervals.h"

namespace tilewright::graph {
namespace {

bool is_quotient(const Index::Factor& factor) {
  return factor.kind == Index::Kind::FloorDiv || factor.kind == Index::Kind::Mod;
}

// The dividend as `whole * divisor + rest`, by the terms that the divisor divides.
struct Division {
  Index whole;
  Index rest;

  Division(const Index& dividend, const Index& divisor) : rest(dividend) {
    const bool is_one_term = divisor.terms().size() == 1 && divisor.offset() == 0;
    if (!divisor.constant() && !is_one_term) return;
    const Index::Term by = is_one_term ? divisor.terms().front() : Index::Term{divisor.offset()};
    for (Index::Term term : dividend.terms()) {
      const auto take = [&](const auto& wanted) {
        const auto found = std::ranges::find(term.factors, wanted->text, &Index::Factor::text);
        if (found == term.factors.end()) return false;
        term.factors.erase(found);
        return true;
      };
      if (term.coefficient % by.coefficient != 0 || !std::ranges::all_of(by.factors, take))
        continue;
      term.coefficient /= by.coefficient;
      whole = whole + Index(term);
    }
    if (divisor.constant()) whole = whole + floor_div(dividend.offset(), divisor);
    rest = dividend - whole * divisor;
  }
};

class Simplifier {
 public:
  explicit Simplifier(const Iterators& iterators) {
    for (const Iterator& own : iterators) ranges_[own.name] = {0, own.extent};
  }

  Index of(const Index& index) const {
    Index sum = index.offset();
    for (const Index::Term& term : index.terms()) {
      Index product = term.coefficient;
      for (const auto& factor : term.factors) {
        product = product *
                  (factor->operands.empty()
                       ? Index(Index::Term{1, {factor}})
                       : applied(factor->kind, of(factor->operands[0]), of(factor->operands[1])));
      }
      sum = sum + product;
    }
    return rejoined(sum);
  }

 private:
  bool is_below(const Index& index, const Index& bound) const {
    const auto is_linear = [](const Index::Term& own) { return own.factors.size() == 1; };
    const auto is_known = [&](const std::string& own) { return ranges_.contains(own); };
    // A factor from outside might be negative.
    if (!std::ranges::all_of(index.terms(), is_linear) &&
        !std::ranges::all_of(filtered(index.variables(), std::not_fn(is_known)),
                             [&](const std::string& own) { return bound.uses(own); }))
      return false;
    const Range values = values_of(index, ranges_);
    return values.begin.constant().value_or(-1) >= 0 &&
           (bound - values.end).constant().value_or(-1) >= 0;
  }

  Index applied(Index::Kind kind, const Index& dividend, const Index& divisor) const {
    const bool is_remainder = kind == Index::Kind::Mod;
    if (!is_remainder && kind != Index::Kind::FloorDiv)
      return Index::apply(kind, dividend, divisor);
    const auto [whole, rest] = Division(dividend, divisor);
    if (is_below(rest, divisor)) return is_remainder ? rest : whole;
    // (4 * i + j) / 8 is i / 2 where j < 4.
    for (const Index::Term& term : rest.terms()) {
      const int64_t unit = term.coefficient;
      if (unit <= 1 || !divisor.constant() || divisor.offset() % unit != 0) continue;
      const auto [units, fraction] = Division(rest, unit);
      if (!is_below(fraction, unit)) continue;
      const Index coarse = applied(kind, units, divisor.offset() / unit);
      return is_remainder ? coarse * unit + fraction : whole + coarse;
    }
    if (!divisor.constant()) return Index::apply(kind, dividend, divisor);
    return is_remainder ? mod(rest, divisor) : whole + floor_div(rest, divisor);
  }

  // 8 * (i / 8) + i % 8 is i.
  static Index rejoined(const Index& sum) {
    for (const Index::Term& term : sum.terms()) {
      for (size_t place = 0; place < term.factors.size(); ++place) {
        const Index::Factor& factor = *term.factors[place];
        if (factor.kind != Index::Kind::Mod) continue;
        Index::Term others = term;
        others.factors.erase(others.factors.begin() + static_cast<ptrdiff_t>(place));
        const Index& dividend = factor.operands[0];
        const Index& divisor = factor.operands[1];
        const Index other =
            sum - Index(term) + Index(others) * (dividend - divisor * floor_div(dividend, divisor));
        if (quotients_in(other).size() + 1 < quotients_in(sum).size()) return rejoined(other);
      }
    }
    return sum;
  }

  Intervals ranges_;
};

}  // namespace

Index simplified(const Index& index, const Iterators& iterators) {
  return quotients_in(index).empty() ? index : Simplifier(iterators).of(index);
}

std::vector<const Index::Factor*> quotients_in(const Index& index) {
  std::vector<const Index::Factor*> all;
  for (const Index::Term& term : index.terms()) {
    for (const auto& factor : term.factors) {
      if (is_quotient(*factor)) all.push_back(factor.get());
      for (const Index& operand : factor->operands) append(all, quotients_in(operand));
    }
  }
  return all;
}

bool has_quotients(const Value& value) {
  return std::ranges::any_of(nodes_of(value),
                             [](const Value& node) { return !quotients_in(node->index).empty(); });
}

void split_iterator(Definition& definition, const std::string& name, int64_t divisor) {
  const std::string outer = name + "_outer";
  const std::string inner = name + "_inner";
  const IndexValues values = {{name, Index::variable(outer) * divisor + Index::variable(inner)}};
  for (Iterators* list : {&definition.iterators, &definition.reductions}) {
    const auto place = std::ranges::find(*list, name, &Iterator::name);
    if (place == list->end()) continue;
    const Index extent = std::exchange(*place, {inner, divisor}).extent;
    list->insert(place, {outer, floor_div(extent, divisor)});
  }
  definition.substitute(values);
}

}  // namespace tilewright::graph
