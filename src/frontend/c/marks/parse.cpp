#include "frontend/c/marks/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/DiagnosticDriver.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <exception>
#include <regex>

#include "frontend/c/marks/placement.h"
#include "frontend/c/marks/pragmas.h"
#include "frontend/c/syntax/functions.h"

#include "frontend/c/source.h"
#include "support/compilers.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

// gcc has these built in, and the C library's headers count on that.
constexpr std::string_view kTypesOfGcc = R"(
# 1 "<types of gcc>" 3
typedef float _Float32;
typedef double _Float32x, _Float64;
typedef long double _Float64x, _Float128;
)";

// g++ has a builtin for lists of integers, and Clang another. Each text is as long as its stand-in.
constexpr std::string_view kTemplatesOfGcc = R"(
# 1 "<templates of gcc>" 3
typedef long double __float80;
template <template <unsigned long...> class To> struct __tw_to {
  template <class, unsigned long... N> using list = To<N...>;
};
template <template <unsigned long...> class To, unsigned long N>
using __tw_pack = __make_integer_seq<__tw_to<To>::template list, unsigned long, N>;
)";

std::string with_builtins_of_clang(std::string text) {
  static const std::map<std::string, std::string> stand_ins = {
      {"_Index_tuple<__integer_pack(_Num)...>", "__tw_pack<_Index_tuple, _Num>"},
      {"integer_sequence<_Tp, __integer_pack(_Num)...>",
       "__make_integer_seq<integer_sequence,_Tp,_Num>"}};
  for (const auto& [own, stand_in] : stand_ins)
    text = replaced(std::move(text), own, fmt::format("{:{}}", stand_in, own.size()));
  return text;
}

// Warnings are the user's compiler's business. So are the errors in text that it has accepted.
class ErrorCollector final : public clang::DiagnosticConsumer {
 public:
  ErrorCollector(std::vector<Diagnostic>& diagnostics, bool is_preprocessed)
      : diagnostics_(diagnostics), is_preprocessed_(is_preprocessed) {}

  /// Those that were let pass.
  const std::vector<clang::SourceLocation>& places() const { return places_; }

  /// Makes an error of one of those after all.
  void raise(const Location& location) {
    diagnostics_.push_back({Severity::Error, location, "Clang cannot read this declaration", true});
    ++NumErrors;
  }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    const bool is_note = level == clang::DiagnosticsEngine::Note;
    if (!is_note) in_error_ = level >= clang::DiagnosticsEngine::Error && !lets_pass(info);
    if (!in_error_) return;
    DiagnosticConsumer::HandleDiagnostic(level, info);
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    diagnostics_.push_back(
        {is_note ? Severity::Note : Severity::Error,
         info.hasSourceManager() ? locate(info.getSourceManager(), info.getLocation()) : Location{},
         message.str().str(), true});
  }

 private:
  bool lets_pass(const clang::Diagnostic& info) {
    if (info.getID() == clang::diag::err_drv_unknown_argument ||
        info.getID() == clang::diag::err_drv_unknown_argument_with_suggestion) {
      const std::string& flag = info.getArgStdStr(0);
      return flag.starts_with("-m") || flag.starts_with("-f");
    }
    if (!is_preprocessed_ || info.getLocation().isInvalid()) return false;
    if (info.getID() != clang::diag::err_attribute_wrong_number_arguments)
      places_.push_back(info.getLocation());

    return true;
  }

  std::vector<Diagnostic>& diagnostics_;
  bool is_preprocessed_;
  bool in_error_ = false;
  std::vector<clang::SourceLocation> places_;
};

// No kernel of C holds a system header's function, and gcc's are full of its own builtins. In C++,
// those that allocate or do input and output would take most of the time to read and instantiate.
class WithoutSystemBodies final : public clang::ASTConsumer {
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    static const std::regex never_in_kernels(
        R"(/c\+\+/.*(\.tcc$|stream|ios|locale|codecvt|alloc|uninitialized|tree|hash|map|set\b|list\b|)"
        R"(deque|heap|regex|random\b|fs_|chrono|format|charconv|conversions|exception|error|)"
        R"(function\.h|mutex|thread|future|atomic))");
    const clang::ASTContext& context = function->getASTContext();
    const clang::SourceManager& sources = context.getSourceManager();
    if (!sources.isInSystemHeader(function->getLocation())) return false;
    if (!context.getLangOpts().CPlusPlus) return true;
    const char* file = sources.getPresumedLoc(function->getLocation()).getFilename();
    const auto [known, is_new] = is_skipped_.try_emplace(file);
    if (is_new) known->second = std::regex_search(file, never_in_kernels);
    return known->second;
  }

  std::map<const char*, bool> is_skipped_;
};

// Clang may drop a use of a declaration that it could not read, without another error. This
// removes the errors that lie in functions.
std::set<const clang::FunctionDecl*> unread_functions(const Syntax& syntax,
                                                      std::vector<clang::SourceLocation>& errors) {
  const auto declarations = syntax.context.getTranslationUnitDecl()->decls();
  std::set<llvm::StringRef> invalid;
  for (const clang::Decl* declared : declarations) {
    const auto* named = dyn_cast<clang::NamedDecl>(declared);
    if (named != nullptr && named->isInvalidDecl() && named->getIdentifier() != nullptr)
      invalid.insert(named->getName());
  }
  std::set<const clang::FunctionDecl*> unread;
  for (const clang::FunctionDecl* function : syntax.functions) {
    const clang::SourceRange range = function->getSourceRange();
    std::erase_if(errors, [&](auto place) { return syntax.within(place, range); });
    if (syntax.holds_error(function) ||
        std::ranges::any_of(syntax.directives.words_in(syntax.extent(range)),
                            [&](const auto& word) { return invalid.contains(word.text); }))
      unread.insert(function);
  }
  return unread;
}

class Lifter final : public clang::ASTFrontendAction {
 public:
  using User = std::function<void(Syntax&)>;

  Lifter(Source& source, const User& use, ErrorCollector& errors, bool is_preprocessed,
         std::exception_ptr& failure)
      : source_(source),
        use_(use),
        errors_(errors),
        failure_(failure),
        directives_{.is_preprocessed = is_preprocessed} {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    record(preprocessor, directives_);
    if (directives_.is_preprocessed) {
      preprocessor.setPredefines(std::string(source_.is_cxx ? kTemplatesOfGcc : kTypesOfGcc));
      preprocessor.SetMacroExpansionOnlyInDirectives();
      compiler.getFrontendOpts().SkipFunctionBodies = true;
    }
    return std::make_unique<WithoutSystemBodies>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (errors_.getNumErrors() != 0) return;
    clang::CompilerInstance& compiler = getCompilerInstance();
    // The lifter tries to fold each expression, and writes out those that take longer.
    constexpr unsigned kFoldingSteps = 20'000;
    compiler.getLangOpts().ConstexprStepLimit = kFoldingSteps;
    // No exception may pass through Clang's frames.
    try {
      read_main_file(compiler.getPreprocessor(), directives_);
      describe_source(compiler.getPreprocessor());
      Syntax syntax{compiler.getASTContext(), compiler.getPreprocessor(), directives_};
      syntax.functions = defined_functions(syntax);
      syntax.errors = errors_.places();
      std::vector<clang::SourceLocation> errors = filtered(
          syntax.errors,
          [&](clang::SourceLocation own) { return !syntax.sources().isInSystemHeader(own); });
      if (directives_.is_preprocessed) syntax.unread = unread_functions(syntax, errors);
      source_.skipped = skipped_branches(syntax);
      for (const Directives::Line& line : directives_.lines) {
        if (line.is_conditional() && !line.opens()) source_.after_branches.push_back(line.text.end);
      }
      if (errors.empty()) use_(syntax);
      if (!errors.empty()) errors_.raise(locate(syntax.sources(), errors.front()));
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void describe_source(const clang::Preprocessor& preprocessor) {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    const clang::SourceLocation start = sources.getLocForStartOfFile(sources.getMainFileID());
    for (const auto& entry : preprocessor.getIdentifierTable()) {
      source_.identifiers.insert(entry.getKey().str());
      const clang::MacroDirective* history =
          preprocessor.getLocalMacroDirectiveHistory(entry.getValue());
      if (history != nullptr && history->findDirectiveAtLoc(start, sources))
        source_.macros.insert(entry.getKey().str());
    }
    // clang defines these even where it compiles preprocessed text.
    if (directives_.is_preprocessed) source_.macros = {"linux", "unix"};
    for (const Directives::Word& word : directives_.words)
      source_.identifiers.insert(word.text.str());
    for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
      source_.includes.insert(file->first.getName().str());
    source_.names_places = std::ranges::any_of(directives_.expansions, [&](const auto& own) {
      return (own.name->isStr("__LINE__") || own.name->isStr("__FILE__")) &&
             sources.isWrittenInMainFile(own.use);
    });
    for (const char* place : {"__LINE__", "__FILE__"})
      source_.names_places = source_.names_places || source_.text.find(place) != std::string::npos;
    source_.has_own_pragmas = std::ranges::any_of(directives_.lines, is_own_pragma);
  }

  Source& source_;
  const User& use_;
  ErrorCollector& errors_;
  std::exception_ptr& failure_;
  Directives directives_;
};

Names command_line(const std::string& file, const Names& flags, bool is_cxx) {
  Names command = {is_cxx ? "clang++" : "clang", "-resource-dir=" TILEWRIGHT_CLANG_RESOURCES};
  bool is_forced_header = false;
  for (const std::string& flag : flags) {
    // Clang's driver would look for a precompiled form of it, and find gcc's.
    if (std::exchange(is_forced_header, flag == "-include") || is_forced_header)
      command.emplace_back("-Xclang");
    // OpenMP's pragmas would hide loops in outlined statements.
    if (flag == kPreprocessed || flag == kCxx || flag == "-fopenmp-simd") continue;
    command.push_back(flag == "-fopenmp" || flag.starts_with("-fopenmp=") ? "-D_OPENMP=201511"
                                                                          : flag);
  }
  namespace tooling = clang::tooling;
  command = tooling::getClangStripOutputAdjuster()(command, file);
  command = tooling::getClangStripDependencyFileAdjuster()(command, file);
  // gcc accepts what these four reject.
  append(command, {"-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion",
                   "-Wno-incompatible-function-pointer-types"});
  append(command, {"-w", "-fsyntax-only", "-fno-caret-diagnostics", "-x", is_cxx ? "c++" : "c",
                   file.starts_with('-') ? "./" + file : file});
  return command;
}

}  // namespace

std::optional<Source> read_syntax(const std::string& file, const std::string& text,
                                  const Names& flags, const std::function<void(Syntax&)>& use,
                                  std::vector<Diagnostic>& diagnostics) {
  const std::string_view code = without_byte_order_mark(text);
  Source source{file, text.substr(0, text.size() - code.size()), std::string(code)};
  const bool is_preprocessed = contains(flags, kPreprocessed);
  source.is_cxx = contains(flags, kCxx) ||
                  !std::ranges::search(flags, Names{"-x", "c++"}).empty() || is_cxx_file(file);
  const std::string name = is_preprocessed ? std::string(kPreprocessedName) : file;
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto disk =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  disk->pushOverlay(memory);
  memory->addFile(
      name, 0,
      llvm::MemoryBuffer::getMemBufferCopy(
          is_preprocessed && source.is_cxx ? with_builtins_of_clang(source.text) : source.text,
          name));
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);

  std::exception_ptr failure;
  ErrorCollector collector(diagnostics, is_preprocessed);
  Names command = command_line(name, flags, source.is_cxx);
  if (is_preprocessed) command.emplace_back("-ferror-limit=0");
  clang::tooling::ToolInvocation invocation(
      command, std::make_unique<Lifter>(source, use, collector, is_preprocessed, failure),
      files.get());
  invocation.setDiagnosticConsumer(&collector);
  const bool parsed = invocation.run();
  if (failure) std::rethrow_exception(failure);
  if (!parsed || collector.getNumErrors() != 0) return std::nullopt;
  return source;
}

}  // namespace tilewright::clang_c
