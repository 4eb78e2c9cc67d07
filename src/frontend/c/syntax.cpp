#include "frontend/c/syntax.h"

#include <clang/Lex/Lexer.h>

#include <algorithm>

#include "support/text.h"

namespace tilewright::clang_c {

Location locate(const clang::SourceManager& sources, clang::SourceLocation place) {
  if (place.isInvalid()) return {};
  place = sources.getFileLoc(place);
  const auto [file, offset] = sources.getDecomposedLoc(place);
  return locate_on_line(sources.getBufferName(place).str(), sources.getBufferData(file), offset,
                        static_cast<int>(sources.getLineNumber(file, offset)));
}

bool Syntax::within(clang::SourceLocation place, clang::SourceRange range) const {
  const auto [file, at] = sources().getDecomposedExpansionLoc(place);
  const clang::CharSourceRange written = sources().getExpansionRange(range);
  return file == sources().getFileID(written.getBegin()) && at >= offset(written.getBegin()) &&
         at <= offset(written.getEnd());
}

size_t Syntax::offset(clang::SourceLocation place) const {
  return sources().getDecomposedExpansionLoc(place).second;
}

clang::SourceLocation Syntax::first_directive(clang::SourceRange range) const {
  const clang::CharSourceRange written = sources().getExpansionRange(range);
  const size_t begin = offset(written.getBegin());
  const size_t end = offset(written.getEnd());
  for (const clang::SourceLocation pragma : directives.pragmas) {
    if (within(pragma, range) && offset(pragma) > begin && offset(pragma) < end) return pragma;
  }
  const clang::FileID file = sources().getFileID(written.getBegin());
  const llvm::StringRef text = sources().getBufferData(file);
  clang::Lexer lexer(sources().getLocForStartOfFile(file), context.getLangOpts(), text.begin(),
                     text.begin() + begin, text.end());
  clang::Token token;
  while (!lexer.LexFromRawLexer(token) && offset(token.getLocation()) < end) {
    const bool starts_directive = token.is(clang::tok::hash) && token.isAtStartOfLine();
    if (starts_directive && offset(token.getLocation()) > begin) return token.getLocation();
  }
  return {};
}

Type Syntax::type_of(clang::QualType type, clang::SourceLocation at) const {
  if (type.isVolatileQualified()) decline(at, "volatile accesses must stay in their order");
  const bool is_float = type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
                        type->isSpecificBuiltinType(clang::BuiltinType::Double);
  const bool is_integer = type->isBuiltinType() && type->isIntegerType() &&
                          !type->isBooleanType() && context.getTypeSize(type) <= 64;
  if (!is_float && !is_integer) {
    decline(at, "'{}' is not float, double or a plain integer type", type.getAsString());
  }
  const Type::Kind integer =
      type->isSignedIntegerType() ? Type::Kind::Signed : Type::Kind::Unsigned;
  return {is_float ? Type::Kind::Float : integer, static_cast<int>(context.getTypeSize(type))};
}

std::string Syntax::c_name(clang::QualType type) const {
  return type.getCanonicalType().getUnqualifiedType().getAsString(context.getPrintingPolicy());
}

std::vector<const clang::Stmt*> descendants(const clang::Stmt* root) {
  std::vector<const clang::Stmt*> all;
  std::vector<const clang::Stmt*> waiting = {root};
  while (!waiting.empty()) {
    const clang::Stmt* node = waiting.back();
    waiting.pop_back();
    if (node == nullptr) continue;
    all.push_back(node);
    const auto first = static_cast<ptrdiff_t>(waiting.size());
    for (const clang::Stmt* child : node->children()) waiting.push_back(child);
    std::reverse(waiting.begin() + first, waiting.end());
  }
  return all;
}

const clang::VarDecl* named_variable(const clang::Stmt* value) {
  const auto* expression = dyn_cast_or_null<clang::Expr>(value);
  if (expression == nullptr) return nullptr;
  const auto* reference = dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts());
  if (reference == nullptr) return nullptr;
  const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
  return variable == nullptr ? nullptr : variable->getCanonicalDecl();
}

const clang::VarDecl* modified_variable(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(node)) {
    return binary->isAssignmentOp() ? named_variable(binary->getLHS()) : nullptr;
  }
  const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? named_variable(unary->getSubExpr())
                                                             : nullptr;
}

Descent::Descent(const Syntax& syntax, Counters& counters, const clang::Stmt* node)
    : counters_(counters) {
  constexpr int kMaxDepth = 512;
  constexpr int kMaxSteps = 100'000;
  if (counters.depth == 0) counters.steps = 0;
  if (counters.depth >= kMaxDepth || ++counters.steps > kMaxSteps) {
    syntax.decline(node->getBeginLoc(), "this nests deeper than {} levels, or has over {} parts",
                   kMaxDepth, kMaxSteps);
  }
  ++counters.depth;
}

}  // namespace tilewright::clang_c
