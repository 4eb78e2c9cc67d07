#include "frontend/text/kernels.h"

#include "frontend/text/equations.h"
#include "frontend/text/tensor_ops.h"
#include "ir/core/math_functions.h"
#include "support/error.h"

namespace tilewright::text {
namespace {

// The kernel's own name, unless C or its library has that.
std::string function_name(const std::string& kernel) {
  // Generated code calls these, or compilers know them without a header.
  static const Names library = {"abort",   "abs",    "bcmp",   "bzero",  "calloc",  "exit",
                                "free",    "index",  "main",   "malloc", "memcmp",  "memcpy",
                                "memmove", "memset", "printf", "puts",   "realloc", "sched_yield"};
  const auto is_in_libm = [](const std::string& name) {
    return math_function_arity(name) || contains(Names{"cexp", "exp10", "gamma", "j0", "j1", "jn",
                                                       "ldexp", "sincos", "y0", "y1", "yn"},
                                                 name);
  };
  const bool is_math = is_in_libm(kernel) ||
                       (kernel.ends_with('f') && is_in_libm(kernel.substr(0, kernel.size() - 1)));
  const bool is_only_generated = kernel.starts_with("tw_") || kernel.starts_with("TW_");
  return (is_safe_in_c(kernel) || is_only_generated) && !is_math && !contains(library, kernel)
             ? kernel
         : is_safe_in_c(kernel + "_") ? kernel + "_"
                                      : "my_" + kernel;
}

}  // namespace

Kernel build_kernel(const KernelSyntax& syntax, const OpRegistry& registry,
                    std::vector<Diagnostic>& warnings) {
  Kernel kernel{.name = syntax.name.text,
                .is_function = true,
                .function_name = function_name(syntax.name.text)};
  if (syntax.results.empty()) fail_at(syntax.name.location, "a kernel needs at least one result");
  Scope scope(syntax, kernel);
  for (const auto& [declaration, equation] : syntax.body) {
    if (declaration) scope.declare(*declaration);
    if (!equation) continue;
    if (equation->targets.front().kind == Term::Kind::Element) {
      add_equation(scope, *equation, warnings);
    } else {
      add_tensor_op(scope, *equation, registry);
    }
  }
  for (const Declaration& result : syntax.results) {
    const auto state = scope.tensor(result.name).state;
    if (state == Scope::TensorSymbol::State::Declared ||
        state == Scope::TensorSymbol::State::InPlace) {
      fail_at(result.name.location, "the result '{}' is never defined", result.name.text);
    }
  }
  if (kernel.function_name != kernel.name) {
    warnings.push_back({Severity::Note, syntax.name.location,
                        fmt::format("C has a use for this name, so the function is called '{}'",
                                    kernel.function_name)});
  }
  return kernel;
}

}  // namespace tilewright::text
