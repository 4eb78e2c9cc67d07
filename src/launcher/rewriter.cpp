#include "launcher/rewriter.h"

#include "driver/splice.h"
#include "support/files.h"

namespace tilewright::launcher {
namespace {

namespace fs = std::filesystem;
using driver::CompilerCommand;
using harness::Workspace;
using Macros = CompilerCommand::Macros;

// Empty for a CPU that no target describes.
std::string targets_of(const CompilerCommand& command, const Preprocessed& source) {
  const auto defines = [&](const char* name) {
    return source.defines(fmt::format("__{}__", name));
  };
  if (defines("AARCH64EL")) return "aarch64";
  if (!defines("x86_64")) return "";
  if (command.has("-mno-evex512")) return "x86-64-v3";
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
  if (source.is_cxx()) flags.emplace_back(clang_c::kCxx);
  // A command with files of both languages names the standard of just one.
  std::erase_if(flags, [&](const std::string& own) {
    return own.find("-std=") != std::string::npos &&
           (own.find("++") != std::string::npos) != source.is_cxx();
  });
  return flags;
}

class Rewriter {
 public:
  Rewriter(const Launch& request, const CompilerCommand& command, const std::string& file,
           const Preprocessed& source, Workspace& workspace)
      : request_(request), command_(command), file_(file), source_(source), workspace_(workspace) {}

  Rewritten run() {
    workspace_.announce("on " + file_);
    try {
      optimize();
    } catch (const std::exception& fault) {
      result_.has_failed = true;
      result_.diagnostics.push_back(
          {request_.strict ? Severity::Error : Severity::Warning,
           {file_},
           fmt::format("the file is built as written: {}", fault.what())});
    }
    return result_;
  }

 private:
  bool is_same_program() const {
    const auto original = assembly_of(command_.bare(Macros::Kept), file_, workspace_);
    const std::string copy =
        write_copy(file_, source_, source_.for_compiler(source_.text()), workspace_);
    return original && original == assembly_of(command_.bare(Macros::Dropped), copy, workspace_);
  }

  std::optional<driver::Translation> translated(const driver::Options& options) {
    std::vector<Diagnostic> diagnostics;
    std::optional<driver::Translation> translation;
    try {
      translation =
          driver::translate_regions(clang_c::parse, file_, source_.text(), options, diagnostics);
    } catch (const Error& error) {
      diagnostics.push_back(error.diagnostic());
    }
    for (Diagnostic diagnostic : diagnostics) {
      // The user's own compiler has its say.
      if (diagnostic.is_from_compiler) diagnostic.severity = Severity::Note;
      if (diagnostic.severity == Severity::Note &&
          !(request_.explains && diagnostic.is_from_compiler))
        continue;
      result_.has_failed = result_.has_failed || diagnostic.severity == Severity::Error;
      if (!request_.strict && !diagnostic.is_from_compiler) diagnostic.severity = Severity::Warning;
      result_.diagnostics.push_back(diagnostic);
    }
    return translation;
  }

  void leave(const std::string& reason, bool is_marked = false) {
    const bool fails = request_.strict && is_marked;
    result_.has_failed = result_.has_failed || fails;
    if (fails || request_.explains)
      result_.diagnostics.push_back({fails ? Severity::Error : Severity::Note,
                                     {file_},
                                     "the file is built as written, since " + reason});
  }

  std::string expanded(const std::string& generated) const {
    const Outcome outcome = run_on_text(
        command_, {"-w", "-E", "-P", "-g0", "-Ulinux", "-Uunix", "-x", source_.language()},
        generated);
    if (outcome.status != 0) fail("the compiler cannot preprocess the tiles: {}", outcome.err);
    return outcome.out;
  }

  void optimize() {
    const Names flags = flags_for(command_, source_);
    const bool is_marked = source_.without_own_pragmas().has_value();
    std::optional<std::string> flag = command_.flag_against_rewriting();
    if (const Names beyond = filtered(flags, driver::is_beyond_kernels); !beyond.empty())
      flag = beyond.front();
    if (flag && !(request_.strict && is_marked)) return leave("kernels do not follow " + *flag);
    const std::vector<Machine> machines = machines_of(request_, command_, source_);
    if (machines.empty()) return leave("no target describes its CPU");

    const std::optional<driver::Translation> translation = translated(
        {machines, flags, {}, request_.strict, request_.reassociate, request_.approximate});
    if (!translation) return leave("it cannot be translated");
    const bool is_wanted = std::ranges::any_of(translation->findings, [](const auto& own) {
      return own.region.is_marked && !own.versions.empty();
    });
    if (flag) return leave("kernels do not follow " + *flag, is_wanted);
    if (request_.profiles ? translation->findings.empty() : !translation->changes_source())
      return request_.on_translation(*translation);
    if (source_.is_in_doubt() && !is_same_program())
      return leave("the compiler's -E gives another program than it compiles", is_wanted);
    const auto text = driver::splice_preprocessed(
        *translation, [&](const std::string& generated) { return expanded(generated); },
        request_.profiles);
    if (!text) return leave("the tiles do not suit this compiler or its target", is_wanted);
    request_.on_translation(*translation);
    result_.text = source_.for_compiler(*text);
  }

  const Launch& request_;
  const CompilerCommand& command_;
  const std::string& file_;
  const Preprocessed& source_;
  Workspace& workspace_;
  Rewritten result_;
};

}  // namespace

Outcome run_on_text(const CompilerCommand& command, const Names& flags, const std::string& text) {
  Names words = command.bare(Macros::Dropped);
  append(words, flags);
  words.emplace_back("-");
  return run_command(words, text);
}

std::optional<std::string> assembly_of(Names command, const std::string& file,
                                       Workspace& workspace) {
  const fs::path assembly = workspace.new_file(".s");
  append(command, {"-w", "-S", "-g0", "-fno-lto", "-fno-sanitize=all", file, "-o", assembly});
  return run_command(command).status == 0 ? std::optional(read_file(assembly)) : std::nullopt;
}

std::string write_copy(const std::string& file, const Preprocessed& source, const std::string& text,
                       Workspace& workspace) {
  const fs::path directory = workspace.new_file(".copy");
  fs::create_directory(directory);
  const fs::path copy =
      directory / fs::path(file).filename().replace_extension(source.is_cxx() ? ".ii" : ".i");
  write_file(copy, text);
  return copy;
}

// gcc 12 tunes for Zen 3 on the newer Zens too.
bool fills_vectors(const CompilerCommand& command, const Preprocessed& source) {
  const Names tunings = {"__tune_znver3__", "__tune_znver4__", "__tune_znver5__"};
  return !command.has("-mprefer-vector-width") &&
         std::ranges::any_of(tunings, [&](const auto& own) { return source.defines(own); });
}

std::vector<Machine> machines_of(const Launch& request, const CompilerCommand& command,
                                 const Preprocessed& source) {
  const std::string native = targets_of(command, source);
  if (native.empty()) return {};
  const bool is_clang = source.is_from_clang();
  std::vector<Machine> machines =
      with_choices(machines_for(request.targets.empty() ? native : request.targets), request.plan,
                   !request.no_threads && source.defines("_OPENMP"), is_clang ? "clang" : "gcc");
  for (Machine& own : machines) {
    own.compiler_vectorizes = !command.skips_vectorizer(is_clang);
    own.compiler_fills_vectors = fills_vectors(command, source);
    own.has_fast_math = source.defines("__FAST_MATH__") || source.defines("__ASSOCIATIVE_MATH__");
  }
  return machines;
}

Rewritten rewrite(const Launch& request, const CompilerCommand& command, const std::string& file,
                  const Preprocessed& source, Workspace& workspace) {
  return Rewriter(request, command, file, source, workspace).run();
}

}  // namespace tilewright::launcher
