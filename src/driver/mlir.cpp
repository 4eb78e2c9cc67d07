#include "driver/mlir.h"

#include <dlfcn.h>

#include <filesystem>

#include "support/error.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace tilewright::driver {
namespace {

// A record is its kind, a location in four fields, and a text. A NUL ends each field.
const Names& record_kinds() {
  static const Names kinds = {"note", "warning", "error", "line", "weights"};
  return kinds;
}

void print_record(std::ostream& out, const std::string& kind, const Location& at,
                  const std::string& text) {
  for (std::string field :
       {kind, at.file, std::to_string(at.line), std::to_string(at.column), at.line_text, text}) {
    std::ranges::replace(field, '\0', ' ');
    out << field << '\0';
  }
}

// It is installed with this library. A library that is linked into its host takes it from PATH.
std::string mlir_program() {
  constexpr const char* kName = "tilewright-mlir";
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&mlir_program), &own);
  std::error_code error;
  const std::filesystem::path library =
      std::filesystem::canonical(own.dli_fname == nullptr ? "" : own.dli_fname, error);
  for (const char* folder : {"../bin", "../../bin"}) {
    const std::filesystem::path path = library.parent_path() / folder / kName;
    if (!library.empty() && std::filesystem::exists(path, error)) return path;
  }
  return kName;
}

Outcome run_mlir_program(const MlirRequest& request, const std::string& input) {
  Names command = request.words();
  command.insert(command.begin(), mlir_program());
  Outcome outcome;
  try {
    outcome = run_command(command, input);
  } catch (const Error& error) {
    fail_at({request.file},
            "{}; reading MLIR needs that program, which is built where MLIR 22 is installed",
            error.what());
  }
  if (outcome.status > kSignalBase) {
    fail_at({request.file},
            "MLIR stopped with signal {} on this file, which may be damaged, nest too deeply or "
            "need too much memory",
            outcome.status - kSignalBase);
  }
  if (outcome.status != 0) fail_at({request.file}, "'{}' failed: {}", command.front(), outcome.err);
  return outcome;
}

}  // namespace

bool is_mlir(const std::string& file, std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  const bool is_open = !std::filesystem::path(file).has_extension();
  return file.ends_with(".mlir") || file.ends_with(".mlirbc") || text.starts_with("ML\xEFR") ||
         (is_open && (has("func.func @") || has("func.func private @") ||
                      has("transform.named_sequence @") || has("\"func.func\"()")));
}

Names MlirRequest::words() const {
  return {TILEWRIGHT_VERSION,
          path,
          file,
          script_path,
          script_file,
          kernel,
          target,
          reassociate ? "1" : "0",
          std::to_string(panel_bytes)};
}

std::optional<MlirRequest> MlirRequest::from_words(const Names& words) {
  if (words.size() != MlirRequest{}.words().size() || words[0] != TILEWRIGHT_VERSION)
    return std::nullopt;
  return MlirRequest{words[1], words[2], words[3],        words[4],
                     words[5], words[6], words[7] == "1", std::stoll(words[8])};
}

std::optional<FromMlir> translate_mlir(const MlirRequest& request, const std::string& input,
                                       std::vector<Diagnostic>& diagnostics) {
  std::string out = run_mlir_program(request, input).out;
  FromMlir made;
  size_t at = 0;
  const auto field = [&] {
    const size_t begin = std::exchange(at, std::min(out.find('\0', at), out.size() - 1) + 1);
    return out.substr(begin, at - begin - 1);
  };
  while (at < out.size() && !made.weights) {
    const std::string kind = field();
    Location location{field(), std::stoi(field()), std::stoi(field()), field()};
    if (location.file.empty()) location.file = request.file;
    const std::string text = field();
    if (kind == "line") {
      made.text += text + "\n";
      made.origins.push_back(location);
    } else if (kind == "weights") {
      made.weights =
          std::make_shared<const weights::File>(request.file, text, std::move(out.erase(0, at)));
    } else {
      diagnostics.push_back(
          {static_cast<Severity>(position_of(record_kinds(), kind)), location, text});
    }
  }
  return made.text.empty() ? std::nullopt : std::optional(std::move(made));
}

std::string weights_line(const std::string& file, const std::string& checksum) {
  if (file.find_first_of("\"\r\n") != std::string::npos)
    fail("a .tw file cannot name weights with a quote or a line break in their name");
  return fmt::format("weights \"{}\" checksum \"{}\"\n\n", file, checksum);
}

void print_line(std::ostream& out, const std::string& text, const Location& origin) {
  print_record(out, "line", origin, text);
}

void print_diagnostic(std::ostream& out, const Diagnostic& diagnostic) {
  print_record(out, record_kinds().at(static_cast<size_t>(diagnostic.severity)),
               diagnostic.location, diagnostic.message);
}

void announce_weights(std::ostream& out, const std::string& checksum) {
  print_record(out, "weights", {}, checksum);
}

}  // namespace tilewright::driver
