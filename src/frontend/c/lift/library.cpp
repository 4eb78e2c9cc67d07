#include "frontend/c/lift/library.h"

#include <cmath>

#include "ir/core/math_functions.h"

namespace tilewright::clang_c {
namespace {

Expr classified(const std::string& name, const Expr& value) {
  const Type type = value->type;
  const Expr infinity = expr::real(type, INFINITY);
  if (name == "isnan") return expr::binary("!=", value, value);
  if (name == "isfinite") return expr::binary("<", expr::call(type, "fabs", {value}), infinity);
  if (name != "isinf_sign") return nullptr;
  return expr::binary("-", expr::binary("==", value, infinity),
                      expr::binary("==", value, expr::unary("-", infinity)));
}

}  // namespace

Expr library_value(std::string name, Type result, const std::vector<Expr>& arguments) {
  if (name.starts_with("__builtin_")) name.erase(0, std::string_view("__builtin_").size());
  if (name == "expect") return arguments.front();
  if (name == "abs" || name == "labs" || name == "llabs") {
    const Expr& operand = arguments.front();
    return expr::select(expr::binary("<", operand, expr::integer(result, 0)),
                        expr::unary("-", operand), operand);
  }
  const Type type = arguments.empty() ? result : arguments.front()->type;
  if (!type.is_float()) return nullptr;
  if (Expr test = arguments.size() == 1 ? classified(name, arguments.front()) : nullptr)
    return test;
  if (type.bits == 32 && name.ends_with('f')) name.pop_back();
  if (name == "cabs") name = "hypot";
  if (name == "inf" || name == "huge_val") return expr::real(type, INFINITY);
  for (const std::string rounding : {"rint", "round"}) {
    if (name == "l" + rounding || name == "ll" + rounding)
      return expr::cast(result, expr::call(type, rounding, arguments));
  }
  const auto is_alike = [&](const Expr& argument) { return argument->type == result; };
  if (math_function_arity(name) != arguments.size() || !std::ranges::all_of(arguments, is_alike))
    return nullptr;
  return expr::call(type, name, arguments);
}

}  // namespace tilewright::clang_c
