#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "tilewright/index.h"

namespace tilewright::plan {

/// One number for each of several calls of a kernel. So one walk over a plan estimates them all.
class Amounts {
 public:
  /// The same for all calls.
  Amounts(double value = 0) : first_(value) {}
  explicit Amounts(std::vector<double> values) : values_(std::move(values)) {}

  double operator[](size_t call) const { return values_.empty() ? first_ : values_[call]; }
  /// True only where it was made as one number.
  bool is_zero() const { return values_.empty() && first_ == 0; }

  template <typename Function>
  static Amounts combined(const Amounts& left, const Amounts& right, const Function& function) {
    if (left.values_.empty() && right.values_.empty()) return function(left.first_, right.first_);
    std::vector<double> values = left.values_.empty() ? right.values_ : left.values_;
    // One loop for each case, so that each runs in vectors.
    if (left.values_.empty()) {
      for (double& value : values) value = function(left.first_, value);
    } else if (right.values_.empty()) {
      for (double& value : values) value = function(value, right.first_);
    } else {
      std::ranges::transform(values, right.values_, values.begin(), function);
    }
    return Amounts(std::move(values));
  }

  Amounts& operator+=(const Amounts& other);
  Amounts& operator*=(const Amounts& other);

 private:
  double first_ = 0;
  std::vector<double> values_;
};

Amounts operator+(const Amounts& left, const Amounts& right);
Amounts operator-(const Amounts& left, const Amounts& right);
Amounts operator*(const Amounts& left, const Amounts& right);
/// Zero where the divisor is.
Amounts operator/(const Amounts& left, const Amounts& right);
Amounts min(const Amounts& left, const Amounts& right);
Amounts max(const Amounts& left, const Amounts& right);
Amounts clamp(const Amounts& value, const Amounts& least, const Amounts& most);
Amounts abs(const Amounts& value);
Amounts floor_div(const Amounts& dividend, const Amounts& divisor);
Amounts ceil_div(const Amounts& dividend, const Amounts& divisor);
/// The time of two kinds of work that mostly overlap.
Amounts overlapped(const Amounts& first, const Amounts& second);
/// One where `left >= right`, and zero elsewhere.
Amounts at_least(const Amounts& left, const Amounts& right);
/// `first` where `share` is one, and `second` where it is zero.
Amounts blend(const Amounts& share, const Amounts& first, const Amounts& second);

using Bindings = std::map<std::string, Amounts>;

/// A variable without a value counts as zero.
Amounts evaluate(const Index& index, const Bindings& values);

}  // namespace tilewright::plan
