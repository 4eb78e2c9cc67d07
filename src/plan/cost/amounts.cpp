#include "plan/cost/amounts.h"

#include <cmath>

namespace tilewright::plan {
namespace {

// Tiles have mean extents, so a quotient that should be whole may be just off.
constexpr double kSlack = 1e-12;

Amounts evaluate(const Index::Factor& factor, const Bindings& values) {
  if (factor.kind == Index::Kind::Variable) {
    const auto found = values.find(factor.text);
    return found == values.end() ? 0 : found->second;
  }
  const Amounts left = plan::evaluate(factor.operands[0], values);
  const Amounts right = plan::evaluate(factor.operands[1], values);
  switch (factor.kind) {
    case Index::Kind::FloorDiv:
      return floor_div(left, right);
    case Index::Kind::CeilDiv:
      return ceil_div(left, right);
    case Index::Kind::Mod:
      return left - floor_div(left, right) * right;
    case Index::Kind::Min:
      return min(left, right);
    case Index::Kind::Max:
      return max(left, right);
    default:
      return at_least(left, 0) * right;
  }
}

}  // namespace

Amounts& Amounts::operator+=(const Amounts& other) {
  return *this = *this + other;
}
Amounts& Amounts::operator*=(const Amounts& other) {
  return *this = *this * other;
}

Amounts operator+(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, std::plus<>());
}

Amounts operator-(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, std::minus<>());
}

Amounts operator*(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, std::multiplies<>());
}

Amounts operator/(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, [](double a, double b) { return b == 0 ? 0 : a / b; });
}

Amounts min(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, [](double a, double b) { return std::min(a, b); });
}

Amounts max(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, [](double a, double b) { return std::max(a, b); });
}

Amounts clamp(const Amounts& value, const Amounts& least, const Amounts& most) {
  return max(min(value, most), least);
}

Amounts abs(const Amounts& value) {
  return max(value, 0 - value);
}

Amounts floor_div(const Amounts& dividend, const Amounts& divisor) {
  return Amounts::combined(dividend, divisor, [](double a, double b) {
    return b == 0 ? 0 : std::floor((a / b) + std::abs(a / b * kSlack));
  });
}

Amounts ceil_div(const Amounts& dividend, const Amounts& divisor) {
  return Amounts::combined(dividend, divisor, [](double a, double b) {
    return b == 0 ? 0 : std::ceil((a / b) - std::abs(a / b * kSlack));
  });
}

Amounts overlapped(const Amounts& first, const Amounts& second) {
  return Amounts::combined(first, second,
                           [](double a, double b) { return std::sqrt((a * a) + (b * b)); });
}

Amounts at_least(const Amounts& left, const Amounts& right) {
  return Amounts::combined(left, right, [](double a, double b) { return a >= b ? 1.0 : 0.0; });
}

Amounts blend(const Amounts& share, const Amounts& first, const Amounts& second) {
  return share * first + (1 - share) * second;
}

Amounts evaluate(const Index& index, const Bindings& values) {
  Amounts sum = static_cast<double>(index.offset());
  for (const Index::Term& term : index.terms()) {
    Amounts product = static_cast<double>(term.coefficient);
    for (const auto& factor : term.factors) product *= evaluate(*factor, values);
    sum += product;
  }
  return sum;
}

}  // namespace tilewright::plan
