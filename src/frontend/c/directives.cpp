#include "frontend/c/directives.h"

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <memory>

namespace tilewright::clang_c {
namespace {

class MarkHandler final : public clang::PragmaHandler {
 public:
  MarkHandler(bool opens, Directives& directives)
      : PragmaHandler(opens ? "scop" : "endscop"), opens_(opens), directives_(directives) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override {
    while (token.isNot(clang::tok::eod)) preprocessor.LexUnexpandedToken(token);
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    directives_.marks.push_back({opens_, introducer.Kind != clang::PIK_HashPragma,
                                 sources.getExpansionLoc(introducer.Loc), token.getLocation()});
  }

 private:
  bool opens_;
  Directives& directives_;
};

class Recorder final : public clang::PPCallbacks {
 public:
  Recorder(const clang::SourceManager& sources, Directives& directives)
      : sources_(sources), directives_(directives) {}

  void PragmaDirective(clang::SourceLocation at, clang::PragmaIntroducerKind /*kind*/) override {
    directives_.pragmas.push_back(sources_.getExpansionLoc(at));
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const clang::SourceLocation use = sources_.getExpansionLoc(name.getLocation());
    if (sources_.isInSystemHeader(use)) return;
    directives_.expansions.push_back({name.getIdentifierInfo(), definition.getMacroInfo(), use});
  }

  void Endif(clang::SourceLocation end, clang::SourceLocation begin) override {
    if (!sources_.isInSystemHeader(begin)) directives_.conditionals.emplace_back(begin, end);
  }

 private:
  const clang::SourceManager& sources_;
  Directives& directives_;
};

}  // namespace

void record(clang::Preprocessor& preprocessor, Directives& directives) {
  // The preprocessor owns its handlers.
  preprocessor.AddPragmaHandler(std::make_unique<MarkHandler>(true, directives).release());
  preprocessor.AddPragmaHandler(std::make_unique<MarkHandler>(false, directives).release());
  preprocessor.addPPCallbacks(
      std::make_unique<Recorder>(preprocessor.getSourceManager(), directives));
}

}  // namespace tilewright::clang_c
