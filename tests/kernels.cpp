#include "kernels.h"

#include "frontend/text/kernels.h"
#include "support/error.h"
#include "transform/script/scheduler.h"

namespace tilewright::test {

Kernel kernel_of(const std::string& text, const std::string& steps) {
  std::vector<Diagnostic> warnings;
  const text::FileSyntax file = text::parse_file("k.tw", text);
  const Kernel kernel = text::build_kernel(file.kernels.back(), file, {}, warnings);
  return transform::apply(text::parse_schedules("s.tws", "schedule k {" + steps + "}").front(),
                          kernel, 32);
}

std::string refusal_of(const std::string& text, const std::string& steps) {
  try {
    kernel_of(text, steps);
    return "accepted";
  } catch (const Error& error) {
    return render(error.diagnostic());
  }
}

std::vector<TiledLoop> top_loops(const Kernel& kernel) {
  const auto is_loop = [](const Node& node) { return node.loop() != nullptr; };
  return mapped(filtered(kernel.body.nodes, is_loop),
                [](const Node& node) { return *node.loop(); });
}

std::optional<driver::Translation> translated(const std::string& file, const std::string& text,
                                              driver::Options options,
                                              std::vector<Diagnostic>& diagnostics) {
  if (!driver::holds_functions(file, text))
    return driver::translate_regions(clang_c::parse, file, text, options, diagnostics);
  driver::Translation translation = driver::read_functions(file, text, options, diagnostics);
  driver::complete(translation, options);
  return translation;
}

}  // namespace tilewright::test
