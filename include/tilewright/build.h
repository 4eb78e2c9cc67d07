#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "tilewright/program.h"

// Kernels of the tensor language, from C++ expressions. Nothing is checked before program().
namespace tilewright::build {

/// A number, a name, an element of a tensor, or an expression of those.
class Value {
 public:
  template <std::integral Integer>
  Value(Integer number) : text_(std::to_string(number)) {}
  Value(double number);

  /// A size, an iterator or a tensor. Also a word such as `reflect`.
  static Value name(const std::string& name);

  /// An element of this tensor.
  Value at(const std::vector<Value>& subscripts) const;
  template <typename... Subscripts>
  Value operator()(const Subscripts&... subscripts) const {
    return at(std::vector<Value>{subscripts...});
  }

  /// In the tensor language.
  const std::string& text() const { return text_; }

  friend Value operator+(const Value& left, const Value& right) { return left.join("+", right); }
  friend Value operator-(const Value& left, const Value& right) { return left.join("-", right); }
  friend Value operator*(const Value& left, const Value& right) { return left.join("*", right); }
  friend Value operator/(const Value& left, const Value& right) { return left.join("/", right); }
  friend Value operator%(const Value& left, const Value& right) { return left.join("%", right); }
  friend Value operator<(const Value& left, const Value& right) { return left.join("<", right); }
  friend Value operator>(const Value& left, const Value& right) { return left.join(">", right); }
  friend Value operator<=(const Value& left, const Value& right) { return left.join("<=", right); }
  friend Value operator>=(const Value& left, const Value& right) { return left.join(">=", right); }
  friend Value operator==(const Value& left, const Value& right) { return left.join("==", right); }
  friend Value operator!=(const Value& left, const Value& right) { return left.join("!=", right); }
  friend Value operator&&(const Value& left, const Value& right) { return left.join("&&", right); }
  friend Value operator||(const Value& left, const Value& right) { return left.join("||", right); }
  Value operator-() const { return Value("-" + text_); }
  Value operator!() const { return Value("!" + text_); }

 private:
  friend struct Spelling;
  explicit Value(std::string text) : text_(std::move(text)) {}
  Value join(const char* symbol, const Value& right) const;

  std::string text_;
};

using Values = std::vector<Value>;

/// For `auto [i, j] = names("i", "j")`.
template <typename... Texts>
std::array<Value, sizeof...(Texts)> names(const Texts&... texts) {
  return {Value::name(texts)...};
}

/// A function such as `max`, `select`, `exp` or `f32`, or an op on whole tensors such as `pad`.
Value call(const std::string& function, const Values& arguments);

/// An op's argument `keyword = value`, or `keyword = [values]`.
Value with(const std::string& keyword, const Value& value);
Value with_list(const std::string& keyword, const Values& values);

/// `sum`, `product`, `maximum` or `minimum`. An iterator may state its range, as in `r < 2`.
Value reduce(const std::string& reduction, const Values& iterators, const Value& value);

/// Collects a kernel's parameters and statements, in the order of the calls.
class Kernel {
 public:
  /// Absent for a dense tensor, and empty for one with a run-time stride in each dimension.
  using Strides = std::optional<Values>;

  explicit Kernel(const std::string& name);

  Value scalar(const std::string& name, Type type);
  Value index(const std::string& name);
  Value input(const std::string& name, Type type, const Values& shape, const Strides& strides = {});
  Value output(const std::string& name, Type type, const Values& shape,
               const Strides& strides = {});
  Value inout(const std::string& name, Type type, const Values& shape, const Strides& strides = {});
  Value temporary(const std::string& name, Type type, const Values& shape);

  /// Names the results of an op on whole tensors.
  Value let(const std::string& name, const Value& op);
  Values let_all(const Names& names, const Value& op);

  /// `target = value`, the same for several at once, and `target += value`.
  void define(const Value& target, const Value& value);
  void define_all(const Values& targets, const Values& values);
  void add(const Value& target, const Value& value);

  /// The text to which diagnostics point.
  std::string text() const;
  Result<Program> program(const Options& options = {}) const;

 private:
  std::string name_;
  Names arguments_;
  Names results_;
  Names statements_;
};

}  // namespace tilewright::build
