#include "launcher/launcher.h"

#include "driver/splice.h"
#include "harness/process.h"
#include "launcher/preprocessed.h"
#include "support/files.h"

namespace tilewright::launcher {
namespace {

namespace fs = std::filesystem;
using driver::CompilerCommand;
using harness::Workspace;
using Macros = CompilerCommand::Macros;
using Sources = std::map<std::string, Preprocessed>;

// Empty for a CPU that no target describes.
std::string targets_of(const CompilerCommand& command, const Preprocessed& source) {
  const auto defines = [&](const char* name) {
    return source.defines(fmt::format("__{}__", name));
  };
  if (defines("AARCH64EL")) return "aarch64";
  if (!defines("x86_64")) return "";
  const bool is_widest = defines("AVX512VL") && defines("AVX512BW") && defines("AVX512DQ");
  if (!is_widest && !(defines("AVX2") && defines("FMA")))
    return command.has("-mno-avx512") ? "x86-64-v3" : "x86-64-v4,x86-64-v3";
  if (command.has("-march=native") &&
      (is_widest || machines_for("native").front().isa == Machine::Isa::Avx2))
    return "native";
  return is_widest ? "x86-64-v4" : "x86-64-v3";
}

Names flags_for(const CompilerCommand& command, const Preprocessed& source) {
  Names flags = command.language_flags();
  append(flags, {clang_c::kPreprocessed,
                 source.defines("__aarch64__") ? "--target=aarch64-linux-gnu"
                                               : "--target=x86_64-linux-gnu",
                 source.defines("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char"});
  return flags;
}

Outcome run_on_text(const CompilerCommand& command, const Names& flags, const std::string& text) {
  Names words = command.bare(Macros::Dropped);
  append(words, flags);
  words.emplace_back("-");
  return run_command(words, text);
}

// Tilewright's pragmas must not draw a warning, but any other unknown one still should.
bool hides_unknown_pragmas(const CompilerCommand& command, const Sources& sources) {
  const auto has_own = [](const auto& entry) {
    return entry.second.without_own_pragmas().has_value();
  };
  return std::ranges::any_of(sources, has_own) &&
         std::ranges::none_of(sources, [&](const auto& entry) {
           const Preprocessed& source = entry.second;
           const std::string text =
               source.for_compiler(source.without_own_pragmas().value_or(source.text()));
           return run_on_text(command, {"-fsyntax-only", "-x", "cpp-output"}, text)
                      .err.find("unknown-pragmas]") != std::string::npos;
         });
}

class Launcher {
 public:
  Launcher(const Launch& request, const Names& plain, Workspace& workspace)
      : request_(request), plain_(plain), workspace_(workspace), command_(request.command) {}

  int run(const Sources& sources) {
    for (const auto& [file, source] : sources) {
      // No fault of the optimizer's may stop a build.
      try {
        is_gcc_ = !source.defines("__clang__");
        copy_optimized(file, source);
      } catch (const std::exception& fault) {
        complain(file, fmt::format("the file is built as written: {}", fault.what()));
      }
    }
    if (has_failed_ && request_.strict) return 1;
    if (copies_.empty()) return 0;
    Names words = command_.with_preprocessed(copies_);
    // New code moves the user's loops, and a short one that comes to straddle a cache line can take
    // twice as long.
    const auto align = [&](const std::string& kind) {
      const auto sets_it = [&](const std::string& word) {
        return word.find("align-" + kind) != std::string::npos;
      };
      if (std::ranges::none_of(words, sets_it)) words.push_back("-falign-" + kind + "=32");
    };
    align("loops");
    // gcc enters a loop with a rare branch by a jump to its middle, and then takes it for no loop.
    if (is_gcc_) align("jumps");
    const Outcome outcome = run_command(words);
    if (outcome.status == 0) return 0;
    const size_t error = std::min(outcome.err.find("error"), outcome.err.size());
    complain(refused_file(),
             "the file is built as written, since the compiler refused the optimized code: " +
                 outcome.err.substr(error, outcome.err.find('\n', error) - error));
    // The failure has removed the output.
    return request_.strict ? 1 : run_command(plain_).status;
  }

 private:
  void complain(const std::string& file, const std::string& message) {
    has_failed_ = true;
    request_.on_diagnostic(
        {request_.strict ? Severity::Error : Severity::Warning, {file}, message});
  }

  std::string refused_file() const {
    for (const auto& [file, copy] : copies_) {
      if (copies_.size() == 1 || !assembly_of(command_.bare(Macros::Dropped), copy)) return file;
    }
    return "";
  }

  std::optional<std::string> assembly_of(Names words, const std::string& file) const {
    const fs::path assembly = workspace_.new_file(".s");
    append(words, {"-w", "-S", "-g0", "-fno-lto", "-fno-sanitize=all", file, "-o", assembly});
    return run_command(words).status == 0 ? std::optional(read_file(assembly)) : std::nullopt;
  }

  // The name decides those of the outputs that the command does not name.
  std::string write_copy(const std::string& file, const std::string& text) const {
    const fs::path directory = workspace_.new_file(".copy");
    fs::create_directory(directory);
    const fs::path copy = directory / fs::path(file).filename().replace_extension(".i");
    write_file(copy, text);
    return copy;
  }

  bool is_same_program(const std::string& file, const Preprocessed& source) const {
    const auto original = assembly_of(command_.bare(Macros::Kept), file);
    return original &&
           original == assembly_of(command_.bare(Macros::Dropped),
                                   write_copy(file, source.for_compiler(source.text())));
  }

  std::optional<driver::Translation> translated(const std::string& file, const std::string& text,
                                                const driver::Options& options) {
    std::vector<Diagnostic> diagnostics;
    std::optional<driver::Translation> translation;
    try {
      translation = driver::translate_regions(clang_c::parse, file, text, options, diagnostics);
    } catch (const Error& error) {
      diagnostics.push_back(error.diagnostic());
    }
    for (Diagnostic diagnostic : diagnostics) {
      // The user's own compiler has accepted the file.
      if (diagnostic.is_from_compiler) diagnostic.severity = Severity::Note;
      if (diagnostic.severity == Severity::Note &&
          !(request_.explains && diagnostic.is_from_compiler))
        continue;
      has_failed_ = has_failed_ || diagnostic.severity == Severity::Error;
      if (!request_.strict && !diagnostic.is_from_compiler) diagnostic.severity = Severity::Warning;
      request_.on_diagnostic(diagnostic);
    }
    return translation;
  }

  void leave(const std::string& file, const std::string& reason, bool is_marked = false) {
    const bool fails = request_.strict && is_marked;
    has_failed_ = has_failed_ || fails;
    if (fails || request_.explains) {
      request_.on_diagnostic({fails ? Severity::Error : Severity::Note,
                              {file},
                              "the file is built as written, since " + reason});
    }
  }

  std::string expanded(const std::string& generated) const {
    const Outcome outcome =
        run_on_text(command_, {"-w", "-E", "-P", "-g0", "-Ulinux", "-Uunix", "-x", "c"}, generated);
    if (outcome.status != 0) fail("the compiler cannot preprocess the tiles: {}", outcome.err);
    return outcome.out;
  }

  std::vector<Machine> machines_of(const Preprocessed& source, const std::string& targets) const {
    const bool is_clang = source.defines("__clang__");
    std::vector<Machine> machines = with_choices(machines_for(targets), request_.plan,
                                                 !request_.no_threads, is_clang ? "clang" : "gcc");
    for (Machine& own : machines) own.compiler_vectorizes = !command_.skips_vectorizer(is_clang);
    return machines;
  }

  void copy_optimized(const std::string& file, const Preprocessed& source) {
    workspace_.announce("on " + file);
    const Names flags = flags_for(command_, source);
    const bool is_marked = source.without_own_pragmas().has_value();
    std::optional<std::string> flag = command_.flag_against_rewriting();
    if (const Names beyond = filtered(flags, driver::is_beyond_kernels); !beyond.empty())
      flag = beyond.front();
    if (flag && !(request_.strict && is_marked))
      return leave(file, "kernels do not follow " + *flag);
    const std::string native = targets_of(command_, source);
    if (native.empty()) return leave(file, "no target describes its CPU");

    const std::optional<driver::Translation> translation =
        translated(file, source.text(),
                   {machines_of(source, request_.targets.empty() ? native : request_.targets),
                    flags,
                    {},
                    request_.strict,
                    request_.reassociate,
                    request_.approximate});
    if (!translation) return leave(file, "it cannot be translated");
    const bool is_wanted = std::ranges::any_of(translation->findings, [](const auto& own) {
      return own.region.is_marked && !own.versions.empty();
    });
    if (flag) return leave(file, "kernels do not follow " + *flag, is_wanted);
    if (!translation->changes_source()) return request_.on_translation(*translation);
    if (source.is_in_doubt() && !is_same_program(file, source))
      return leave(file, "the compiler's -E gives another program than it compiles", is_wanted);
    const auto text = driver::splice_preprocessed(
        *translation, [&](const std::string& generated) { return expanded(generated); });
    if (!text) return leave(file, "the tiles do not suit this compiler or its target", is_wanted);
    request_.on_translation(*translation);
    copies_[file] = write_copy(file, source.for_compiler(*text));
  }

  const Launch& request_;
  const Names& plain_;
  Workspace& workspace_;
  CompilerCommand command_;
  std::map<std::string, std::string> copies_;
  bool has_failed_ = false;
  bool is_gcc_ = false;
};

}  // namespace

int launch(const Launch& request) {
  const CompilerCommand command(request.command);
  Sources sources;
  for (const std::string& file : command.sources()) {
    if (auto source = Preprocessed::of(command, file)) sources.emplace(file, std::move(*source));
  }
  Names plain = request.command;
  if (hides_unknown_pragmas(command, sources)) plain.emplace_back("-Wno-unknown-pragmas");
  const int status = run_attached(plain);
  if (status != 0 || sources.empty()) return status;
  try {
    return harness::supervise(
        [&](Workspace& workspace) { return Launcher(request, plain, workspace).run(sources); });
  } catch (const Error& crash) {
    request.on_diagnostic({request.strict ? Severity::Error : Severity::Warning,
                           {},
                           fmt::format("the files are built as written: {}", crash.what())});
    return request.strict ? 1 : 0;
  }
}

}  // namespace tilewright::launcher
