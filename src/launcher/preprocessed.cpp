#include "launcher/preprocessed.h"

#include "driver/line_markers.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace tilewright::launcher {
namespace {

using driver::LineMarker;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t at = 0; at < text.size(); at += lines.back().size() + 1)
    lines.push_back(driver::line_at(text, at));
  return lines;
}

// A raw string may hold line breaks, which the compiler counts.
std::string blanked(std::string_view line) {
  std::string breaks(std::ranges::count(line, '\n'), '\n');
  return breaks;
}

// Empty for a line that defines none.
std::string macro_of(std::string_view line) {
  constexpr std::string_view kDefine = "#define ";
  if (!line.starts_with(kDefine)) return "";
  line.remove_prefix(kDefine.size());
  return std::string(line.substr(0, line.find_first_of(" (")));
}

// The words after `#pragma`, or none.
Names pragma_of(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return line.starts_with("#pragma ") ? identifiers_in(line.substr(line.find(' '))) : Names{};
}

bool is_own(const Names& pragma) {
  return !pragma.empty() && (contains(Names{"tilewright", "scop", "endscop"}, pragma[0]) ||
                             (pragma.size() > 1 && pragma[0] == "omp" && pragma[1] == "tile"));
}

// gcc puts markers around each use of a system's macro, even within a statement.
std::string without_inner_markers(std::string_view output) {
  std::string text;
  LineMarker now;
  bool is_code = false;  // The last line that was kept.
  const std::vector<std::string_view> lines = lines_of(output);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto marker = LineMarker::read(*line);
    const bool stays_in_file = marker && marker->file == now.file &&
                               !marker->flags.starts_with(" 1") && !marker->flags.starts_with(" 2");
    if (stays_in_file && marker->line == now.line - 1 && is_code && line + 1 != lines.end() &&
        !line[1].starts_with('#')) {
      ++line;
      now.line += static_cast<int>(std::ranges::count(*line, '\n'));
      text.back() = ' ';
      text += line->substr(std::min(line->find_first_not_of(' '), line->size()));
      text += '\n';
      continue;
    }
    // Clang says in this way that `#pragma GCC system_header` holds from here on.
    if (stays_in_file && !marker->flags.ends_with('3')) {
      const bool is_system = now.flags.find('3') != std::string_view::npos;
      text += fmt::format("# {} {}{}\n", marker->line, now.file, is_system ? " 3" : "");
      now.line = marker->line;
    } else {
      text += *line;
      text += '\n';
      now.line += 1 + static_cast<int>(std::ranges::count(*line, '\n'));
      if (marker) now = *marker;
    }
    is_code = !line->starts_with('#');
  }
  return text;
}

}  // namespace

std::optional<Preprocessed> Preprocessed::of(const driver::CompilerCommand& command,
                                             const std::string& file) {
  Names words = command.bare(driver::CompilerCommand::Macros::Kept);
  append(words,
         {"-w", "-E", "-dD", "-x", command.is_cxx(file) ? "c++" : "c", file, "-fpch-preprocess"});
  Outcome outcome = run_command(words);
  const bool has_precompiled_header =
      outcome.out.find("#pragma GCC pch_preprocess") != std::string::npos;
  words.pop_back();
  if (has_precompiled_header) outcome = run_command(words);
  if (outcome.status != 0 || !LineMarker::read(outcome.out.substr(0, outcome.out.find('\n'))))
    return std::nullopt;
  Preprocessed result(outcome.out);
  // Clang's driver takes the precompiled form of a forced header without a word.
  if (has_precompiled_header || (result.is_from_clang() && command.has("-include")))
    result.is_in_doubt_ = true;
  return result;
}

Preprocessed::Preprocessed(std::string_view output) : text_(without_inner_markers(output)) {
  std::multimap<std::string, std::string_view> definitions;
  Names named;
  LineMarker now;
  for (const std::string_view line : lines_of(text_)) {
    now = LineMarker::read(line).value_or(now);
    if (const std::string macro = macro_of(line); !macro.empty()) {
      definitions.emplace(macro, line);
      if (now.file == R"("<built-in>")") built_in_.push_back(macro);
    }
    const Names pragma = pragma_of(line);
    // The preprocessor has expanded those of OpenMP.
    if (pragma.empty() || is_own(pragma) || pragma[0] == "omp" || contains(pragma, "diagnostic"))
      continue;
    append(named, pragma);
    // Before version 14, gcc's -E does not define the macros that follow from these.
    const bool sets_options = contains(pragma, "target") || contains(pragma, "optimize");
    if (sets_options && now.flags.find('3') == std::string_view::npos) is_in_doubt_ = true;
  }
  for (size_t next = 0; next < named.size(); ++next) {
    const auto [first, last] = definitions.equal_range(named[next]);
    if (first == last || !pragma_macros_.insert(named[next]).second) continue;
    for (auto own = first; own != last; ++own) append(named, identifiers_in(own->second));
  }
  is_in_doubt_ = is_in_doubt_ || !pragma_macros_.empty();
}

bool Preprocessed::may_have_regions() const {
  bool is_system = false;
  for (const std::string_view line : lines_of(text_)) {
    if (const auto marker = LineMarker::read(line))
      is_system = marker->flags.find('3') != std::string_view::npos;
    if (is_own(pragma_of(line))) return true;
    if (is_system || line.starts_with('#')) continue;
    const Names words = identifiers_in(line);
    if (contains(words, "for") || contains(words, "while")) return true;
  }
  return false;
}

std::optional<std::string> Preprocessed::without_own_pragmas() const {
  std::string text;
  for (const std::string_view line : lines_of(text_)) {
    text += is_own(pragma_of(line)) ? blanked(line) : line;
    text += '\n';
  }
  return text == text_ ? std::nullopt : std::optional(text);
}

// gcc keeps the definitions for its debug information. Clang would expand them again, and needs
// those that its pragmas name.
std::string Preprocessed::for_compiler(const std::string& text) const {
  if (!is_from_clang()) return text;
  std::string rest;
  for (const std::string_view line : lines_of(text)) {
    const std::string macro = macro_of(line);
    rest += macro.empty() || pragma_macros_.contains(macro) ? line : blanked(line);
    rest += '\n';
  }
  return rest;
}

}  // namespace tilewright::launcher
