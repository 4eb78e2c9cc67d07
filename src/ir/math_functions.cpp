#include "ir/math_functions.h"

#include "support/lists.h"

namespace tilewright {

std::optional<size_t> math_function_arity(const std::string& name) {
  static const std::vector<Names> by_arity = {
      {"acos", "acosh", "asin",  "asinh", "atan",  "atanh", "cbrt",      "ceil", "cos",   "cosh",
       "erf",  "erfc",  "exp",   "exp2",  "expm1", "fabs",  "floor",     "log",  "log10", "log1p",
       "log2", "rint",  "round", "sin",   "sinh",  "sqrt",  "nearbyint", "tan",  "tanh",  "trunc"},
      {"atan2", "copysign", "fdim", "fmax", "fmin", "fmod", "hypot", "pow", "remainder"},
      {"fma"}};
  for (size_t index = 0; index < by_arity.size(); ++index) {
    if (contains(by_arity[index], name)) return index + 1;
  }
  return std::nullopt;
}

}  // namespace tilewright
