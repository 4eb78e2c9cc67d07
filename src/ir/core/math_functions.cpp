#include "ir/core/math_functions.h"

namespace tilewright {
namespace {

const std::vector<Names>& functions_by_arity() {
  static const std::vector<Names> by_arity = {
      {"acos", "acosh", "asin",  "asinh", "atan",  "atanh", "cbrt",      "ceil", "cos",   "cosh",
       "erf",  "erfc",  "exp",   "exp2",  "expm1", "fabs",  "floor",     "log",  "log10", "log1p",
       "log2", "rint",  "round", "sin",   "sinh",  "sqrt",  "nearbyint", "tan",  "tanh",  "trunc"},
      {"atan2", "copysign", "fdim", "fmax", "fmin", "fmod", "hypot", "pow", "remainder"},
      {"fma"}};
  return by_arity;
}

}  // namespace

std::optional<size_t> math_function_arity(const std::string& name) {
  for (size_t index = 0; index < functions_by_arity().size(); ++index) {
    if (contains(functions_by_arity()[index], name)) return index + 1;
  }
  return std::nullopt;
}

Names math_function_names() {
  Names all;
  for (const Names& names : functions_by_arity()) append(all, names);
  return all;
}

bool is_complex_product(const std::string& name) {
  return name == kRealOfProduct || name == kImaginaryOfProduct;
}

bool is_complex_quotient(const std::string& name) {
  return name == kRealOfQuotient || name == kImaginaryOfQuotient;
}

bool is_exact_function(const std::string& name) {
  static const Names exact = {"ceil",      "copysign", "fabs",  "fdim", "floor",
                              "fma",       "fmax",     "fmin",  "fmod", "nearbyint",
                              "remainder", "rint",     "round", "sqrt", "trunc"};
  return contains(exact, name) || is_complex_product(name);
}

MathErrors errors_of(const std::string& name) {
  static const Names domain = {"acos", "acosh",     "asin", "cos", "fmod",
                               "sin",  "remainder", "sqrt", "tan"};
  static const Names range = {"atan2", "cosh", "erfc",  "exp", "exp2",
                              "expm1", "fdim", "hypot", "sinh"};
  const bool both = name.starts_with("log") || name == "pow" || name == "atanh";
  return {both || contains(domain, name), both || contains(range, name)};
}

bool has_approximation(const std::string& name, Type type) {
  return name == "exp" || name == "tanh" || (name == "erf" && type == kFloat);
}

std::string library_function(const std::string& name, Type type) {
  return name + (type.bits == 32 ? "f" : "");
}

}  // namespace tilewright
