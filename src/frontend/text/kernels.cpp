#include "frontend/text/kernels.h"

#include "frontend/text/numbers.h"
#include "frontend/text/safe_names.h"
#include "frontend/text/statements.h"
#include "frontend/text/tensor_ops.h"
#include "frontend/text/terms.h"
#include "frontend/text/values.h"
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

// One that nothing calls is checked too.
void check_functions(Scope& scope) {
  Names seen = reduction_names();
  for (const FunctionSyntax& function : scope.build().file.functions) {
    const std::string& name = function.name.text;
    if (contains(seen, name) || name == "select" || arity_of(name) || element_type(name) ||
        gives_tensors(scope.build(), name))
      fail_at(function.name.location, "the name '{}' is taken already", name);
    seen.push_back(name);
    const auto scalar_type = [](const Term& term) {
      if (term.kind != Term::Kind::Name || read_type(term).is_storage())
        fail_at(term.location,
                "a function takes and gives scalars, such as f32; write a kernel for tensors");
      return stored_type(read_type(term));
    };
    scalar_type(function.type);
    const std::vector<Expr> arguments = mapped(function.arguments, [&](const Declaration& own) {
      return expr::scalar(scalar_type(own.type), own.name.text);
    });
    at_place(function.name.location, [&] { Values(scope, {}, "").result_of(function, arguments); });
  }
}

}  // namespace

Kernel build_kernel(const KernelSyntax& syntax, const FileSyntax& file, const OpRegistry& registry,
                    std::vector<Diagnostic>& warnings) {
  Kernel kernel{.name = syntax.name.text,
                .is_function = true,
                .function_name = function_name(syntax.name.text)};
  if (syntax.results.empty()) fail_at(syntax.name.location, "a kernel needs at least one result");
  Build build{kernel, file, registry, warnings};
  Scope scope(build, syntax);
  if (syntax.name.text == file.kernels.front().name.text) check_functions(scope);
  add_body(scope, syntax);
  if (kernel.function_name != kernel.name) {
    warnings.push_back({Severity::Note, syntax.name.location,
                        fmt::format("C has a use for this name, so the function is called '{}'",
                                    kernel.function_name)});
  }
  return kernel;
}

}  // namespace tilewright::text
