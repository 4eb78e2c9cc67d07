#include "api/state.h"
#include "plan/cost/blocking.h"
#include "support/files.h"

namespace tilewright {
namespace {

Result<Program> open_mlir(const std::string& path, const std::string& input, const Options& given) {
  Options options = given;
  const bool has_script = driver::is_mlir(given.schedule_file, given.schedule);
  if (has_script) options.schedule.clear();
  return Program::State::open(
      options, [&](Program::State& state, std::vector<Diagnostic>& diagnostics) {
        const TemporaryDirectory folder;
        const std::string script = has_script ? folder.path() / "script" : "";
        if (has_script) write_file(script, given.schedule);
        const auto mlir = driver::translate_mlir(
            {path, given.file, script, given.schedule_file, given.kernel, given.target,
             given.reassociate, plan::panel_bytes(state.options.machines.front())},
            input, diagnostics);
        for (Diagnostic& own : diagnostics) {
          if (given.strict && own.severity == Severity::Warning) own.severity = Severity::Error;
        }
        if (!mlir || contains(mapped(diagnostics, &Diagnostic::severity), Severity::Error))
          return false;
        state.set_text(given.file, mlir->text);
        state.is_from_mlir = true;
        state.translation = driver::read_functions(given.file, *mlir, state.options, diagnostics);
        return true;
      });
}

}  // namespace

Result<Program> Program::parse_mlir(const std::string& text, const Options& options) {
  return open_mlir("-", text, options);
}

Result<Program> Program::read_mlir(const std::string& path, const Options& options) {
  Options named = options;
  named.file = path;
  return open_mlir(path == "-" ? "./-" : path, "", named);
}

}  // namespace tilewright
