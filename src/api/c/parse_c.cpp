#include "api/state.h"

namespace tilewright {

Result<Program> Program::parse_c(const std::string& text, const Options& options) {
  return State::open(options, [&](State& state, std::vector<Diagnostic>& diagnostics) {
    state.set_text(options.file, text);
    auto translation =
        driver::translate_regions(clang_c::parse, options.file, text, state.options, diagnostics);
    if (!translation) return false;
    state.translation = std::move(*translation);
    for (const driver::Finding& finding : state.translation.findings)
      driver::adopt_schedule(finding.region, state.options);
    return true;
  });
}

}  // namespace tilewright
