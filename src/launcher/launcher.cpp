#include "launcher/launcher.h"

#include <future>

#include "frontend/c/discover/database.h"
#include "launcher/results.h"
#include "launcher/rewriter.h"
#include "support/compilers.h"
#include "support/files.h"

namespace tilewright::launcher {
namespace {

using driver::CompilerCommand;
using harness::Workspace;
using Macros = CompilerCommand::Macros;
using Sources = std::map<std::string, Preprocessed>;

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
           return run_on_text(command, {"-fsyntax-only", "-x", source.preprocessed_language()},
                              text)
                      .err.find("unknown-pragmas]") != std::string::npos;
         });
}

Names with(Names words, const Names& more) {
  append(words, more);
  return words;
}

class Launcher {
 public:
  Launcher(const Launch& request, const CompilerCommand& command, const Names& plain,
           const Sources& sources)
      : request_(request),
        command_(command),
        plain_(plain),
        sources_(sources),
        results_(!request.skips_cache) {
    for (const auto& [file, source] : sources) {
      if (!source.may_have_regions() && !request.explains) continue;
      const auto known = request.explains || source.is_in_doubt()
                             ? std::nullopt
                             : results_.find(key_of(file, source));
      if (!known) unknown_.push_back(file);
      if (known && !known->empty()) texts_[file] = *known;
    }
  }

  bool is_idle() const { return unknown_.empty() && texts_.empty(); }

  int run(Workspace& workspace) {
    const PlainBuild when = plain_build();
    const std::shared_future<int> plain =
        std::async(when == PlainBuild::Beside ? std::launch::async : std::launch::deferred,
                   [&] { return run_attached(plain_); });
    if (when == PlainBuild::First && plain.get() != 0) return plain.get();
    std::vector<Diagnostic> diagnostics;
    for (const std::string& file : unknown_) append(diagnostics, rewrite_file(file, workspace));
    if (when == PlainBuild::IfNeeded && !texts_.empty() && diagnostics.empty() &&
        compiles_once(workspace))
      return 0;
    if (plain.get() != 0) return plain.get();
    std::ranges::for_each(diagnostics, request_.on_diagnostic);
    if (has_failed_ && request_.strict) return 1;
    return texts_.empty() ? 0 : replace_output(workspace);
  }

 private:
  // When the user's command runs as it is, for its messages and its status.
  enum class PlainBuild : std::uint8_t { First, Beside, IfNeeded };

  PlainBuild plain_build() const {
    const Preprocessed& source = sources_.begin()->second;
    // Clang takes about as long to read C++ as the compiler takes to build it, and few files gain.
    if (!unknown_.empty() && source.is_cxx() && !request_.explains) return PlainBuild::Beside;
    const bool has_same_messages = !command_.asks_for_warnings() || source.is_from_clang();
    return command_.plain_object() && has_same_messages ? PlainBuild::IfNeeded : PlainBuild::First;
  }

  // All that decides a file's optimized text.
  Names key_of(const std::string& file, const Preprocessed& source) const {
    Names key =
        with(command_.bare(Macros::Dropped),
             {file, source.text(), request_.plan, command_.flag_against_rewriting().value_or(""),
              fmt::format("{} {} {} {} {}", request_.no_threads, request_.strict,
                          request_.reassociate, request_.approximate, request_.profiles)});
    for (const Machine& own : machines_of(request_, command_, source))
      key.push_back(fmt::format("{} {} {} {} {}", own.name, own.vector_bytes, own.l1_bytes,
                                own.l2_bytes, own.l3_bytes));
    return key;
  }

  std::vector<Diagnostic> rewrite_file(const std::string& file, Workspace& workspace) {
    const Preprocessed& source = sources_.at(file);
    const Rewritten own = rewrite(request_, command_, file, source, workspace);
    has_failed_ = has_failed_ || own.has_failed;
    if (!own.text.empty()) texts_[file] = own.text;
    if (own.diagnostics.empty() && !source.is_in_doubt())
      results_.keep(key_of(file, source), own.text);
    return own.diagnostics;
  }

  // New code moves the user's loops, and a short one that comes to straddle a cache line can take
  // twice as long.
  Names aligned(Names words) const {
    Names kinds = {"loops"};
    // gcc enters a loop with a rare branch by a jump to its middle, and then takes it for no loop.
    if (!sources_.begin()->second.is_from_clang()) kinds.emplace_back("jumps");
    for (const std::string& kind : kinds) {
      const auto sets_it = [&](const std::string& word) {
        return word.find("align-" + kind) != std::string::npos;
      };
      if (std::ranges::none_of(words, sets_it)) words.push_back("-falign-" + kind + "=32");
    }
    return words;
  }

  // Empty where the object may depend on more than can be seen here.
  Names object_key(const std::string& object, const Names& flags) const {
    const std::string& text = texts_.begin()->second;
    if (text.find(".incbin") != std::string::npos || text.find(".include") != std::string::npos)
      return {};
    Names key = with(command_.bare(Macros::Dropped), flags);
    append(key, {text, object, identity_of_compiler(request_.command, "its full path")});
    // A wrapper such as mpicc adds flags of its own, and the driver tells what they come to.
    const Outcome jobs = run_on_text(
        command_, {"-###", "-S", "-o", "-", "-x", sources_.begin()->second.preprocessed_language()},
        "");
    if (jobs.status != 0 || jobs.err.empty()) return {};
    append(key, {jobs.err, std::filesystem::current_path()});
    return key;
  }

  // An object is kept only where the compiler had nothing to say of it.
  Outcome compile(const Names& flags, Workspace& workspace) {
    const std::optional<std::string> object = command_.plain_object();
    const Names key = object ? object_key(*object, flags) : Names{};
    if (const auto known = key.empty() ? std::nullopt : results_.find(key); known && object) {
      std::filesystem::remove(*object);
      write_file(*object, *known);
      return {};
    }
    for (const auto& [file, text] : texts_)
      copies_[file] = write_copy(file, sources_.at(file), text, workspace);
    Outcome outcome = run_command(with(aligned(command_.with_preprocessed(copies_)), flags));
    if (object && !key.empty() && outcome.status == 0 && outcome.err.empty())
      results_.keep(key, read_file(*object));
    return outcome;
  }

  // The compiler's front end alone gives the depfile. Where neither it nor the optimized text draws
  // a message, the command as it is would draw none either.
  bool compiles_once(Workspace& workspace) {
    const bool is_silent = command_.has("-w") && !command_.has("-wrapper");
    if (!is_silent || command_.writes_depfile()) {
      const Outcome checked =
          run_command(with(plain_, {"-fsyntax-only", "-Wno-unused-command-line-argument"}));
      if (checked.status != 0 || !checked.err.empty() || !checked.out.empty()) return false;
    }
    const Outcome outcome = compile({}, workspace);
    return outcome.status == 0 && outcome.err.empty();
  }

  int replace_output(Workspace& workspace) {
    const Outcome outcome = compile({"-w"}, workspace);
    if (outcome.status == 0) return 0;
    const size_t error = std::min(outcome.err.find("error"), outcome.err.size());
    request_.on_diagnostic(
        {request_.strict ? Severity::Error : Severity::Warning,
         {refused_file(workspace)},
         "the file is built as written, since the compiler refused the optimized code: " +
             outcome.err.substr(error, outcome.err.find('\n', error) - error)});
    // The failure has removed the output.
    return request_.strict ? 1 : run_command(plain_).status;
  }

  std::string refused_file(Workspace& workspace) const {
    for (const auto& [file, copy] : copies_) {
      if (copies_.size() == 1 || !assembly_of(command_.bare(Macros::Dropped), copy, workspace))
        return file;
    }
    return "";
  }

  const Launch& request_;
  const CompilerCommand& command_;
  const Names& plain_;
  const Sources& sources_;
  Results results_;
  Names unknown_;                              // The files that no earlier build has looked at.
  std::map<std::string, std::string> texts_;   // Of those that change.
  std::map<std::string, std::string> copies_;  // Their paths.
  bool has_failed_ = false;
};

}  // namespace

int launch(const Launch& request) {
  const CompilerCommand command(clang_c::with_response_files(request.command));
  Sources sources;
  for (const std::string& file : command.sources()) {
    if (auto source = Preprocessed::of(command, file)) sources.emplace(file, std::move(*source));
  }
  Names plain = request.command;
  if (sources.empty()) return run_attached(plain);
  if (hides_unknown_pragmas(command, sources)) plain.emplace_back("-Wno-unknown-pragmas");
  try {
    Launcher launcher(request, command, plain, sources);
    return launcher.is_idle()
               ? run_attached(plain)
               : harness::supervise([&](Workspace& workspace) { return launcher.run(workspace); });
  } catch (const Error& crash) {
    const int status = run_attached(plain);
    request.on_diagnostic({request.strict ? Severity::Error : Severity::Warning,
                           {},
                           fmt::format("the files are built as written: {}", crash.what())});
    return request.strict ? 1 : status;
  }
}

}  // namespace tilewright::launcher
