// The kernels of a file in the tensor language.
#include "driver/given_schedules.h"
#include "driver/pipeline.h"
#include "frontend/text/kernels.h"
#include "poly/memo.h"
#include "support/compilers.h"

namespace tilewright::driver {
namespace {

Translation checked_functions(const std::string& file, const text::FileSyntax& syntax,
                              Options& options, std::vector<Diagnostic>& diagnostics) {
  Translation translation;
  const poly::InContext own_context(translation.contexts.emplace_back(poly::new_context()).get());
  translation.weights = syntax.weights;
  if (syntax.kernels.empty()) fail_at({file}, "the file holds no kernel");
  Names names =
      mapped(syntax.kernels, [](const text::KernelSyntax& kernel) { return kernel.name.text; });
  const std::vector<Schedule> given = options.schedules;
  const Names replaced = mapped(options.schedules, &Schedule::kernel);
  append(options.schedules, filtered(syntax.schedules, [&](const Schedule& own) {
           return !contains(replaced, own.kernel);
         }));
  const poly::Memo memo;
  std::set<std::string> seen;
  for (const text::KernelSyntax& kernel : syntax.kernels) {
    if (!seen.insert(kernel.name.text).second) {
      fail_at(kernel.name.location, "there is a kernel '{}' already", kernel.name.text);
    }
    at_place(kernel.name.location, [&] {
      poly::within_budget([&] {
        translation.functions.push_back(
            {text::build_kernel(kernel, syntax, options.ops, diagnostics), kernel.name.location});
      });
    });
  }
  const auto is_for_a_part = [](const Schedule& own) { return contains(own.kernel, '.'); };
  if (std::ranges::any_of(options.schedules, is_for_a_part)) {
    for (const Function& function : translation.functions)
      poly::within_budget([&] { append(names, part_names(function.kernel, options.schedules)); });
  }
  require_owners(given, names, "kernel");
  require_owners(syntax.schedules, names, "kernel");
  return translation;
}

}  // namespace

bool holds_functions(const std::string& file, const std::string& text) {
  if (file.ends_with(".tws"))
    fail_at({file},
            "this is a schedule; name the kernel's file, and pass this one with --schedule");
  return file.ends_with(".tw") ||
         (!file.ends_with(".c") && !is_cxx_file(file) && text::is_tensor_language(text));
}

Translation read_functions(const std::string& file, const std::string& text, Options& options,
                           std::vector<Diagnostic>& diagnostics) {
  return checked_functions(file, text::parse_file(file, text), options, diagnostics);
}

Translation read_functions(const std::string& file, const FromMlir& mlir, Options& options,
                           std::vector<Diagnostic>& diagnostics) {
  text::FileSyntax syntax = text::parse_file(file, mlir.text, mlir.origins);
  syntax.weights = mlir.weights;
  return checked_functions(file, syntax, options, diagnostics);
}

}  // namespace tilewright::driver
