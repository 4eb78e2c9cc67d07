#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/ArgumentsAdjusters.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <exception>

#include "frontend/c/regions.h"
#include "frontend/c/source.h"
#include "support/text.h"

namespace tilewright::clang_c {
namespace {

// Warnings are the user's compiler's business.
class ErrorCollector final : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(std::vector<Diagnostic>& diagnostics) : diagnostics_(diagnostics) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    DiagnosticConsumer::HandleDiagnostic(level, info);
    const bool is_note = level == clang::DiagnosticsEngine::Note;
    if (!is_note) in_error_ = level >= clang::DiagnosticsEngine::Error;
    if (!in_error_) return;
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    diagnostics_.push_back(
        {is_note ? Severity::Note : Severity::Error,
         info.hasSourceManager() ? locate(info.getSourceManager(), info.getLocation()) : Location{},
         message.str().str(), true});
  }

 private:
  std::vector<Diagnostic>& diagnostics_;
  bool in_error_ = false;
};

class Lifter final : public clang::ASTFrontendAction {
 public:
  using User = std::function<void(const Search&)>;

  Lifter(Source& source, const User& use, std::exception_ptr& failure)
      : source_(source), use_(use), failure_(failure) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    record(compiler.getPreprocessor(), directives_);
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    const clang::CompilerInstance& compiler = getCompilerInstance();
    if (compiler.getDiagnostics().hasErrorOccurred()) return;
    // No exception may pass through Clang's frames.
    try {
      for (const auto& entry : compiler.getPreprocessor().getIdentifierTable()) {
        source_.identifiers.insert(entry.getKey().str());
        if (entry.getValue()->hadMacroDefinition()) source_.macros.insert(entry.getKey().str());
      }
      const clang::SourceManager& sources = compiler.getSourceManager();
      for (auto file = sources.fileinfo_begin(); file != sources.fileinfo_end(); ++file)
        source_.includes.insert(file->first.getName().str());
      read_main_file(compiler.getPreprocessor(), directives_);
      source_.sets_lines =
          sources.getSLocEntry(sources.getMainFileID()).getFile().hasLineDirectives();
      const Syntax syntax{compiler.getASTContext(), compiler.getPreprocessor(), directives_};
      use_(search_in(syntax));
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  Source& source_;
  const User& use_;
  std::exception_ptr& failure_;
  Directives directives_;
};

Names command_line(const std::string& file, const Names& flags) {
  Names command = {"clang", "-resource-dir=" TILEWRIGHT_CLANG_RESOURCES};
  for (const std::string& flag : flags) {
    // OpenMP's pragmas would hide loops in outlined statements.
    command.push_back(flag == "-fopenmp" || flag.starts_with("-fopenmp=") ? "-D_OPENMP=201511"
                                                                          : flag);
  }
  namespace tooling = clang::tooling;
  command = tooling::getClangStripOutputAdjuster()(command, file);
  command = tooling::getClangStripDependencyFileAdjuster()(command, file);
  // gcc accepts what these four reject.
  append(command, {"-Wno-implicit-function-declaration", "-Wno-implicit-int", "-Wno-int-conversion",
                   "-Wno-incompatible-function-pointer-types"});
  append(command, {"-w", "-fsyntax-only", "-fno-caret-diagnostics", "-fparse-all-comments", "-x",
                   "c", file.starts_with('-') ? "./" + file : file});
  return command;
}

}  // namespace

std::optional<Source> parse(const std::string& file, const std::string& text, const Names& flags,
                            const std::function<void(const Search&)>& use,
                            std::vector<Diagnostic>& diagnostics) {
  const std::string_view code = without_byte_order_mark(text);
  Source source{file, text.substr(0, text.size() - code.size()), std::string(code)};
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto disk =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  disk->pushOverlay(memory);
  memory->addFile(file, 0, llvm::MemoryBuffer::getMemBufferCopy(code, file));
  const auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), disk);

  std::exception_ptr failure;
  ErrorCollector collector(diagnostics);
  clang::tooling::ToolInvocation invocation(
      command_line(file, flags), std::make_unique<Lifter>(source, use, failure), files.get());
  invocation.setDiagnosticConsumer(&collector);
  const bool parsed = invocation.run();
  if (failure) std::rethrow_exception(failure);
  if (!parsed || collector.getNumErrors() != 0) return std::nullopt;
  return source;
}

}  // namespace tilewright::clang_c
