#include "exec/launcher.h"

#include <regex>
#include <sstream>

#include "driver/compiler_command.h"
#include "driver/splice.h"
#include "exec/process.h"
#include "support/files.h"

namespace tilewright::exec {
namespace {

namespace fs = std::filesystem;

// Empty for a CPU that no target describes.
std::string targets_of(const driver::CompilerCommand& command) {
  const std::string macros = run_command(command.target_query()).out;
  const auto defines = [&](const char* name) {
    return macros.find(fmt::format("#define __{}__ ", name)) != std::string::npos;
  };
  if (defines("aarch64")) return "aarch64";
  if (!defines("x86_64")) return "";
  const bool is_widest = defines("AVX512VL") && defines("AVX512BW") && defines("AVX512DQ");
  if (!is_widest && !(defines("AVX2") && defines("FMA")))
    return command.has("-mno-avx512") ? "x86-64-v3" : "x86-64-v4,x86-64-v3";
  if (command.has("-march=native") &&
      (is_widest || machines_for("native").front().isa == Machine::Isa::Avx2))
    return "native";
  return is_widest ? "x86-64-v4" : "x86-64-v3";
}

// std::regex would overflow the stack on a very long line.
bool may_include(const std::string& line) {
  constexpr size_t kLongestLine = 1024;
  return line.size() < kLongestLine && line.find("include") != std::string::npos;
}

// The copy of a file must find the headers that lie beside the original. `link` leads there.
std::string with_headers_through(const fs::path& link, const std::string& text) {
  static const std::regex named(
      R"re((^[ \t]*#[ \t]*include|__has_include[ \t]*\()[ \t]*"([^"]+)")re");
  std::string out;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::smatch parts;
    while (may_include(line) && std::regex_search(line, parts, named)) {
      const fs::path beside = link / parts.str(2);
      out += parts.prefix().str() + (fs::exists(beside)
                                         ? fmt::format("{} \"{}\"", parts.str(1), beside.string())
                                         : parts.str());
      line = parts.suffix();
    }
    out += line + "\n";
  }
  return out;
}

// A copy might find another header of the name that a macro gives.
bool computes_a_header(const std::string& text) {
  static const std::regex computed(R"((^[ \t]*#[ \t]*include[ \t]|__has_include[ \t]*\()[ \t]*\w)");
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (may_include(line) && std::regex_search(line, computed)) return true;
  }
  return false;
}

std::optional<std::string> obstacle_in(const driver::Translation& translation) {
  if (!translation.changes_source()) return std::nullopt;
  if (translation.c_source().sets_lines) return "it has a #line directive";
  if (computes_a_header(translation.c_source().text)) return "a macro names one of its headers";
  return std::nullopt;
}

class Launcher {
 public:
  Launcher(const Launch& request, Workspace& workspace)
      : request_(request), workspace_(workspace), command_(request.command) {}

  int run() {
    const std::string targets = request_.targets.empty() ? targets_of(command_) : request_.targets;
    if (targets.empty()) return 0;
    const driver::Options options{
        machines_for(targets), command_.parse_flags(), {},
        request_.strict,       request_.reassociate,   request_.approximate};
    for (const std::string& file : command_.sources()) copy_optimized(file, options);
    if (has_failed_ && request_.strict) return 1;
    if (copies_.empty()) return 0;
    Names command = command_.with_sources(copies_);
    append(command, prefix_maps_);
    const Outcome outcome = run_command(command);
    if (outcome.status == 0) return 0;
    const size_t error = std::min(outcome.err.find("error"), outcome.err.size());
    request_.on_diagnostic(
        {request_.strict ? Severity::Error : Severity::Warning,
         {copies_.begin()->first},
         "the file is built as written, since the compiler refused the optimized code: " +
             outcome.err.substr(error, outcome.err.find('\n', error) - error)});
    // The failure has removed the output.
    return request_.strict ? 1 : run_command(request_.command).status;
  }

 private:
  std::optional<driver::Translation> translated(const std::string& file,
                                                const driver::Options& options) {
    std::vector<Diagnostic> diagnostics;
    std::optional<driver::Translation> translation;
    try {
      translation = driver::translate_regions(
          clang_c::parse, file, read_file(file, kMaxSourceBytes), options, diagnostics);
    } catch (const Error& error) {
      diagnostics.push_back(error.diagnostic());
    }
    for (Diagnostic diagnostic : diagnostics) {
      // The user's own compiler has accepted the file.
      if (diagnostic.severity == Severity::Note || diagnostic.is_from_compiler) continue;
      has_failed_ = has_failed_ || diagnostic.severity == Severity::Error;
      if (!request_.strict) diagnostic.severity = Severity::Warning;
      request_.on_diagnostic(diagnostic);
    }
    return translation;
  }

  void leave(const std::string& file, const std::string& reason, bool is_marked) {
    const bool fails = request_.strict && is_marked;
    has_failed_ = has_failed_ || fails;
    if (fails || request_.explains) {
      request_.on_diagnostic({fails ? Severity::Error : Severity::Note,
                              {file},
                              "the file is built as written, since " + reason});
    }
  }

  void copy_optimized(const std::string& file, const driver::Options& options) {
    workspace_.announce("on " + file);
    const std::optional<std::string> flag = command_.flag_beyond_kernels();
    if (flag && !request_.strict) {
      leave(file, "kernels do not follow " + *flag, false);
      return;
    }
    const std::optional<driver::Translation> translation = translated(file, options);
    if (!translation) {
      leave(file, "it cannot be translated; 'tilewright explain' says why", false);
      return;
    }
    if (const auto obstacle = flag ? "kernels do not follow " + *flag : obstacle_in(*translation)) {
      leave(file, *obstacle, std::ranges::any_of(translation->findings, [](const auto& own) {
              return own.region.is_marked && !own.versions.empty();
            }));
      return;
    }
    request_.on_translation(*translation);
    if (!translation->changes_source()) return;
    const fs::path original(file);
    const fs::path directory = workspace_.new_file(".copy");
    const fs::path link = workspace_.new_file(".link");
    fs::create_directory(directory);
    fs::create_directory_symlink(fs::absolute(original).parent_path(), link);
    copies_[file] = (directory / original.filename()).string();
    write_file(copies_[file], with_headers_through(link, driver::splice(*translation, true)));
    const std::string prefix = file.substr(0, file.size() - original.filename().string().size());
    for (const fs::path& own : {directory, link})
      prefix_maps_.push_back(fmt::format("-ffile-prefix-map={}/={}", own.string(), prefix));
  }

  const Launch& request_;
  Workspace& workspace_;
  driver::CompilerCommand command_;
  std::map<std::string, std::string> copies_;
  Names prefix_maps_;
  bool has_failed_ = false;
};

}  // namespace

int launch(const Launch& request) {
  const int status = run_attached(request.command);
  const Names sources = driver::CompilerCommand(request.command).sources();
  if (status != 0 || sources.empty()) return status;
  // No fault of the optimizer's may stop a build.
  const auto give_up = [&](const std::exception& fault) {
    request.on_diagnostic({request.strict ? Severity::Error : Severity::Warning,
                           {sources.front()},
                           fmt::format("the file is built as written: {}", fault.what())});
    return request.strict ? 1 : 0;
  };
  try {
    return supervise([&](Workspace& workspace) {
      try {
        return Launcher(request, workspace).run();
      } catch (const std::exception& fault) {
        return give_up(fault);
      }
    });
  } catch (const Error& crash) {
    return give_up(crash);
  }
}

}  // namespace tilewright::exec
