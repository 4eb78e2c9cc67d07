#include "frontend/c/cxx/region.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/Preprocessor.h>

#include <regex>

#include "frontend/c/cxx/environment.h"
#include "frontend/c/cxx/instances.h"
#include "frontend/c/cxx/premises.h"
#include "frontend/c/cxx/sharing.h"
#include "frontend/c/cxx/translator.h"
#include "frontend/c/lift/lift.h"
#include "frontend/c/marks/parse.h"
#include "frontend/c/marks/placement.h"
#include "frontend/c/marks/pragmas.h"
#include "frontend/c/marks/shares.h"
#include "frontend/c/state/static_assertions.h"
#include "frontend/c/syntax/settings.h"
#include "support/text.h"

namespace tilewright::clang_c::cxx {
namespace {

constexpr const char* kFunction = "region_tw";

struct Translation {
  std::string text;
  std::vector<Location> origins;  // For each of its lines.
  Extent body;
  Names references;
  Layouts::Uses uses;
  std::vector<HalfUse> half_uses;
  Glue glue;
  std::vector<const clang::FunctionDecl*> functions;  // The region's own, and those that it calls.
};

// What the lifter asks of a whole file.
std::string facts_of_file(const Syntax& syntax) {
  std::string text = "#define _OPENMP 1\n";
  for (const char* name :
       {"__NO_MATH_ERRNO__", "__FINITE_MATH_ONLY__", "__GCC_IEC_559", "__GCC_IEC_559_COMPLEX"}) {
    if (const auto value = syntax.compilers_macro(name))
      text += fmt::format("#define {} {}\n", name, *value);
  }
  for (const char* name : {"fetestexcept", "fegetexceptflag"}) {
    const auto found =
        syntax.context.getTranslationUnitDecl()->lookup(&syntax.context.Idents.get(name));
    if (std::any_of(found.begin(), found.end(),
                    [](const clang::NamedDecl* own) { return own->isReferenced(); }))
      text += fmt::format("int {0}(); int (*{0}_tw)() = {0};\n", name);
  }
  return text;
}

Translation attempt(const Syntax& syntax, const Scop& scop, const Extent& whole,
                    const Liveness& liveness, Variables& variables) {
  Layouts layouts(syntax);
  Writer writer(layouts);
  Objects objects(syntax, layouts, writer, variables);
  Roots roots(syntax, scop, liveness, layouts, objects);
  Translator translator(syntax, scop, whole, layouts, writer, objects, roots);
  std::vector<clang::SourceLocation> origins;
  std::string body = objects.errno_calls.unmarked(syntax, Writer::print(translator.run(), origins));

  const Roots::Declarations& declared = roots.in_c();
  body.insert(0, declared.inside);
  Translation result{.references = declared.references,
                     .uses = layouts.uses,
                     .half_uses = translator.half_uses(),
                     .functions = translator.inlined()};
  result.functions.push_back(scop.function);
  // Those whose results were worked out as constants.
  for (size_t next = 0; !syntax.directives.is_preprocessed && next < result.functions.size();
       ++next) {
    for (const clang::Stmt* node : descendants(result.functions[next]->getBody())) {
      const auto* call = dyn_cast<clang::CallExpr>(node);
      const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
      if (callee != nullptr && callee->isConstexpr() && callee->hasBody(callee) &&
          !syntax.sources().isInSystemHeader(callee->getLocation()))
        add_once(result.functions, callee);
    }
  }
  result.glue.types = layouts.definitions();
  result.glue.roots = roots.in_cxx();
  result.glue.renames_elements = layouts.uses.renames_elements;
  result.glue.c_declarations = result.glue.types + declared.globals;
  result.text = fmt::format("# 1 \"region\"\n{}{}void {}({}) {{ {}\n", facts_of_file(syntax),
                            result.glue.c_declarations, kFunction,
                            declared.parameters.empty() ? "void" : joined(declared.parameters),
                            declared.before);
  result.origins.assign(static_cast<size_t>(std::ranges::count(result.text, '\n')),
                        syntax.locate(scop.range.getBegin()));
  for (const clang::SourceLocation origin : origins)
    result.origins.push_back(syntax.locate(origin));
  result.body = {result.text.size(), result.text.size() + body.size()};
  result.text += body + declared.after + "}\n";
  return result;
}

Translation translate(const Syntax& syntax, const Scop& scop, const Extent& whole,
                      const Liveness& liveness) {
  constexpr int kMaxAttempts = 256;
  Variables variables;
  for (int count = 0; count < kMaxAttempts; ++count) {
    try {
      return attempt(syntax, scop, whole, liveness, variables);
    } catch (const NeedsVariable&) {
      continue;
    }
  }
  fail("it has more than {} variables that change in loops; split the region", kMaxAttempts);
}

// The user has written none of the names that the translation adds, nor its pointers.
std::string in_users_words(std::string text, const Names& references) {
  static const std::regex size(R"(\(([\w\[\]>.-]+)((?:->|\.)\w+?)(?:_2)? - \1(?:->|\.)\w+\))");
  static const std::regex own(R"((->|\.)_tw\d+|_tw\d+)");
  if (text.size() > 4096) return text;
  text = std::regex_replace(std::regex_replace(text, size, "$1$2.size()"), own, "");

  for (const std::string& name : references) {
    const std::regex arrow(fmt::format("\\b{}->", replaced(name, "$", "\\$")));
    const std::string dot = name == "self" ? "" : name + ".";
    text = std::regex_replace(text, arrow, dot);
  }
  return text;
}

// Lifts the statements of the translation that stand for the region.
std::vector<Lifted> lift_translation(Syntax& syntax, const Scop& source,
                                     const Translation& translation, const std::string& name,
                                     Glue& glue) {
  syntax.origins = translation.origins;
  Scop scop{.function = syntax.functions.back(), .is_marked = source.is_marked};
  for (const clang::ParmVarDecl* parameter : scop.function->parameters()) {
    if (contains(translation.references, parameter->getNameAsString()))
      scop.references.insert(parameter);
  }
  for (const clang::Stmt* statement : scop.function->getBody()->children()) {
    const size_t at = syntax.offset(statement->getBeginLoc());
    if (translation.body.begin <= at && at < translation.body.end)
      scop.statements.push_back(statement);
  }
  if (scop.statements.empty()) return {{.kernel = {.name = name}}};
  scop.range = {scop.statements.front()->getBeginLoc(), scop.statements.back()->getEndLoc()};
  const Liveness liveness(syntax, scop.function);
  Placement placement{.whole = translation.body};
  const auto lines = syntax.directives.lines_in(placement.whole);
  const auto shared = std::ranges::find_if(lines, shares_loop);
  const bool needs_threads =
      read_pragmas(syntax, liveness, scop, placement,
                   source.shared_loops.empty() || shared == lines.end() ? nullptr : &*shared);
  if (scop.shared_loops.size() != source.shared_loops.size())
    fail(
        "the threads' parts of this loop are not known; count it, as in 'for (i = 0; i < n; i++)'");
  for (size_t level = 0; level < scop.shared_loops.size(); ++level) {
    for (const auto bound :
         {&Share::Loop::first_name, &Share::Loop::count_name, &Share::Loop::usual_name}) {
      const std::string& own = scop.shared_loops[level].*bound;
      glue.roots.push_back({own, "&" + source.shared_loops[level].*bound,
                            fmt::format("const long long {} = *(const long long *)$;", own)});
    }
  }
  glue.c_share = placement.share;
  std::vector<Lifted> variants = lift(syntax, scop, liveness, name);
  for (Lifted& variant : variants) variant.kernel.needs_threads = needs_threads;
  return variants;
}

std::vector<Lifted> lift_in_c(const Syntax& outer, const Scop& scop, const Translation& translation,
                              const std::string& name, Glue& glue) {
  const clang::LangOptions& language = outer.context.getLangOpts();

  Names flags = {kPreprocessed, "--target=" + outer.context.getTargetInfo().getTriple().str(),
                 language.CharIsSigned ? "-fsigned-char" : "-funsigned-char"};
  if (language.isSignedOverflowDefined()) flags.emplace_back("-fwrapv");
  std::vector<Lifted> variants;
  std::vector<Diagnostic> diagnostics;
  const auto source = read_syntax(
      "region.c", translation.text, flags,
      [&](Syntax& syntax) {
        if (syntax.unread.empty())
          variants = lift_translation(syntax, scop, translation, name, glue);
      },
      diagnostics);
  if (!source || variants.empty()) fail("its C++ could not be written as C");
  glue.c_identifiers = source->identifiers;
  return variants;
}

// The C++ function's own, since the compiler sees none of the translation.
void add_assertions(const Syntax& syntax, const Scop& scop, const Liveness& liveness,
                    const Translation& translation, Lifted& lifted) {
  StaticAssertions assertions(syntax, scop, liveness);
  assertions.assert_settings(scop.function, translation.functions);
  assertions.assert_macros(scop.range);
  assertions.assert_command_line();
  for (const clang::FunctionDecl* function : translation.functions)
    assertions.assert_users_macros(function->getSourceRange());
  for (const HalfUse use : translation.half_uses) assertions.assert_excess(use);
  if (contains(lifted.static_assertions, "TW_ASSERT_OPTIMIZED()")) assertions.assert_optimization();
  if (translation.text.find("struct ") != std::string::npos)
    require_plain_structs(syntax, scop.range.getBegin());
  if (!syntax.directives.is_preprocessed && contains(identifiers_in(translation.text), "char"))
    assertions.assert_type(syntax.context.CharTy);
  lifted.static_assertions = assertions.assertions();
  lifted.plain_names = assertions.plain_names();
  lifted.kernel.may_fuse = assertions.may_fuse();
}

}  // namespace

std::vector<Lifted> lift_as_c(const Syntax& syntax, const Scop& scop, const Placement& placement,
                              const Liveness& liveness, const std::string& name) {
  for (const clang::Stmt* statement : scop.statements) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(statement);
    for (const clang::Decl* declared :
         declaration == nullptr ? clang::DeclGroupRef() : declaration->getDeclGroup()) {
      const auto* variable = dyn_cast<clang::VarDecl>(declared);
      if (variable == nullptr || liveness.is_named_outside(variable, scop.range))
        syntax.decline(declared->getLocation(),
                       "this may be used after the region; declare it before the region");
    }
  }
  require_plain_sharing(syntax, scop, placement.whole);
  Translation translation;
  std::vector<Lifted> variants;
  try {
    translation = translate(syntax, scop, placement.whole, liveness);
    identify_instance(syntax, scop.function, translation.glue);
    variants = lift_in_c(syntax, scop, translation, name, translation.glue);
    translation.glue.premises = premises_of(syntax, translation.functions, translation.uses);
  } catch (const Error& error) {
    throw Error(in_users_words(error.what(), translation.references), error.location())
        .placed(syntax.locate(scop.range.getBegin()));
  }
  Glue& glue = translation.glue;
  glue.is_constexpr = scop.function->isConstexpr();
  glue.c_text = translation.text;
  glue.c_body = translation.body;
  if (!syntax.directives.is_preprocessed) {
    glue.environment = environment_of(syntax, translation.functions);
    add_outcomes_at_end(syntax, glue.premises);
  }
  for (Lifted& variant : variants) {
    add_assertions(syntax, scop, liveness, translation, variant);
    if (!glue.premises.empty()) variant.static_assertions.emplace_back("TW_ASSERT_PREMISES()");
    for (const std::string& test : variant.preconditions) variant.spellings.try_emplace(test, test);
    for (auto& [own, text] : variant.spellings) text = in_users_words(text, translation.references);
    for (std::string& text : variant.cases) text = in_users_words(text, translation.references);
    variant.glue = glue;
  }
  return variants;
}

}  // namespace tilewright::clang_c::cxx
