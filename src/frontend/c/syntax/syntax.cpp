#include "frontend/c/syntax/syntax.h"

#include <clang/AST/StmtCXX.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

#include "support/text.h"

namespace tilewright::clang_c {

namespace {

const clang::Stmt* body_of_closure(const clang::Expr* closure) {
  return closure->getType()->getAsCXXRecordDecl()->getLambdaCallOperator()->getBody();
}

}  // namespace

Location locate(const clang::SourceManager& sources, clang::SourceLocation place) {
  if (place.isInvalid()) return {};
  place = sources.getFileLoc(place);
  const auto [file, offset] = sources.getDecomposedLoc(place);
  if (std::string_view(sources.getBufferName(place)) == kPreprocessedName) {
    const clang::PresumedLoc marked = sources.getPresumedLoc(place);
    return locate_on_line(marked.getFilename(), sources.getBufferData(file), offset,
                          static_cast<int>(marked.getLine()));
  }
  return locate_on_line(sources.getBufferName(place).str(), sources.getBufferData(file), offset,
                        static_cast<int>(sources.getLineNumber(file, offset)));
}

Location Syntax::locate(clang::SourceLocation place) const {
  if (origins.empty() || place.isInvalid()) return clang_c::locate(sources(), place);
  return origins[std::min<size_t>(sources().getSpellingLineNumber(place), origins.size()) - 1];
}

bool Syntax::holds_error(const clang::FunctionDecl* function) const {
  return std::ranges::any_of(
      errors, [&](clang::SourceLocation own) { return within(own, function->getSourceRange()); });
}

std::optional<int> Syntax::compilers_macro(const std::string& name) const {
  const clang::MacroInfo* macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
  int number = 0;
  if (!directives.is_preprocessed || macro == nullptr || macro->getNumTokens() != 1 ||
      llvm::StringRef(preprocessor.getSpelling(macro->getReplacementToken(0)))
          .getAsInteger(10, number))
    return std::nullopt;
  return number;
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

Extent Syntax::extent(clang::SourceRange range) const {
  const clang::SourceLocation last = sources().getExpansionRange(range.getEnd()).getEnd();
  return {offset(range.getBegin()),
          offset(last) + clang::Lexer::MeasureTokenLength(last, sources(), context.getLangOpts())};
}

std::string Syntax::text_of(const clang::Expr* value) const {
  // The text of a template must serve all its instantiations.
  if (is_cxx()) {
    const auto [begin, end] = extent(value->getSourceRange());
    const std::string written(main_text().substr(begin, end - begin));
    if (written.find('\n') != std::string::npos)
      decline(value->getExprLoc(), "this bound takes several lines; compute it before the loop");
    return written;
  }
  std::string text;
  llvm::raw_string_ostream stream(text);
  value->printPretty(stream, nullptr, context.getPrintingPolicy());
  return text;
}

clang::QualType Syntax::subscripted(clang::QualType type) const {
  if (const clang::ArrayType* array = context.getAsArrayType(type)) return array->getElementType();
  return type->isPointerType() ? type->getPointeeType() : clang::QualType();
}

Type Syntax::type_of(clang::QualType type, clang::SourceLocation at) const {
  if (type.isVolatileQualified())
    decline(at, "volatile accesses must stay in their order; move them out of the loops");
  if (type->isFloat16Type()) return kFloat;
  const bool is_float = type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
                        type->isSpecificBuiltinType(clang::BuiltinType::Double);
  const bool is_integer = (type->isBuiltinType() || type->isEnumeralType()) &&
                          type->isIntegerType() && context.getTypeSize(type) <= 64;
  if (!is_float && !is_integer) {
    decline(at, "'{}' is not modelled; compute with float, double or plain integers",
            type.getAsString());
  }
  const Type::Kind integer =
      type->isSignedIntegerType() ? Type::Kind::Signed : Type::Kind::Unsigned;
  return {is_float ? Type::Kind::Float : integer, static_cast<int>(context.getTypeSize(type))};
}

std::string Syntax::c_name(clang::QualType type) const {
  if (const auto* named = type->getAs<clang::EnumType>()) type = named->getDecl()->getIntegerType();
  if (type->isBooleanType()) return "_Bool";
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

std::vector<const clang::Stmt*> with_callees(const clang::Stmt* root) {
  std::vector<const clang::Stmt*> all = descendants(root);
  std::set<const clang::Stmt*> entered;
  const auto enter = [&](const clang::Stmt* code) {
    if (entered.insert(code).second) append(all, descendants(code));
  };
  for (size_t next = 0; next < all.size(); ++next) {
    const clang::Stmt* node = all[next];
    const clang::FunctionDecl* defined = nullptr;
    if (const auto* call = dyn_cast<clang::CallExpr>(node);
        call != nullptr && call->getDirectCallee() != nullptr)
      enter(call->getDirectCallee()->getBody());
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node);
        made != nullptr && made->getConstructor()->hasBody(defined)) {
      enter(defined->getBody());
      for (const auto* own : cast<clang::CXXConstructorDecl>(defined)->inits())
        enter(own->getInit());
    }
    if (const auto* own = dyn_cast<clang::CXXDefaultInitExpr>(node)) enter(own->getExpr());
    if (const auto* own = dyn_cast<clang::CXXDefaultArgExpr>(node)) enter(own->getExpr());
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

const clang::VarDecl* owner_of(const clang::Expr* object) {
  object = object->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<clang::MemberExpr>(object))
    return member->isArrow() ? nullptr : owner_of(member->getBase());
  if (const auto* part = dyn_cast<clang::UnaryOperator>(object);
      part != nullptr &&
      (part->getOpcode() == clang::UO_Real || part->getOpcode() == clang::UO_Imag))
    return owner_of(part->getSubExpr());
  const auto* element = dyn_cast<clang::ArraySubscriptExpr>(object);
  if (element == nullptr) return named_variable(object);
  const clang::Expr* array = element->getBase()->IgnoreParenImpCasts();
  return array->getType()->isArrayType() ? owner_of(array) : nullptr;
}

bool is_loop(const clang::Stmt* node) {
  const auto* repeated = dyn_cast<clang::DoStmt>(node);
  if (repeated == nullptr)
    return isa<clang::ForStmt, clang::WhileStmt, clang::CXXForRangeStmt>(node);
  const auto* test = dyn_cast<clang::IntegerLiteral>(repeated->getCond()->IgnoreParenImpCasts());
  return test == nullptr || test->getValue() != 0;
}

const clang::Stmt* without_attributes(const clang::Stmt* statement) {
  const auto* attributed = dyn_cast_or_null<clang::AttributedStmt>(statement);
  return attributed == nullptr ? statement : without_attributes(attributed->getSubStmt());
}

int loop_depth(const clang::Stmt* root) {
  constexpr int kCallLevels = 3;
  struct Visit {
    const clang::Stmt* node;
    int loops;
    int calls;
  };
  int deepest = 0;
  std::set<std::pair<const clang::Stmt*, int>> entered;
  std::vector<Visit> waiting = {{root, 0, 0}};
  while (!waiting.empty()) {
    auto [node, loops, calls] = waiting.back();
    waiting.pop_back();
    if (node == nullptr) continue;
    if (is_loop(node)) deepest = std::max(deepest, ++loops);
    for (const clang::Stmt* child : node->children()) waiting.push_back({child, loops, calls});
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const clang::FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
    // Of the loops in a library, only those of its algorithms are of interest.
    if (callee != nullptr &&
        callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation())) {
      static const Names algorithms = {"accumulate",    "copy",   "copy_n",
                                       "fill",          "fill_n", "for_each",
                                       "inner_product", "iota",   "transform"};
      if (callee->isInStdNamespace() && contains(algorithms, callee->getNameAsString())) {
        deepest = std::max(deepest, loops + 1);
        for (const clang::Expr* own : call->arguments()) {
          if (is_closure(own->getType()))
            waiting.push_back({body_of_closure(own), loops + 1, calls});
        }
      }
    } else if (callee != nullptr && calls < kCallLevels &&
               entered.insert({callee->getBody(), loops}).second)
      waiting.push_back({callee->getBody(), loops, calls + 1});
  }
  return deepest;
}

bool is_closure(clang::QualType type) {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda();
}

bool runs_lambda_in_loops(const clang::Stmt* statement) {
  const auto* expression = dyn_cast<clang::Expr>(statement);
  const auto* call =
      expression == nullptr ? nullptr : dyn_cast<clang::CallExpr>(expression->IgnoreImplicit());
  return call != nullptr && !isa<clang::CXXOperatorCallExpr>(call) &&
         std::any_of(call->arg_begin(), call->arg_end(), [&](const clang::Expr* own) {
           return is_closure(own->getType()) && loop_depth(call) > loop_depth(body_of_closure(own));
         });
}

bool declares(const clang::Stmt* root, const clang::VarDecl* variable) {
  return std::ranges::any_of(descendants(root), [&](const clang::Stmt* node) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(node);
    return declaration != nullptr && contains(declaration->decls(), variable);
  });
}

const clang::Expr* changed_object(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(node))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

const clang::VarDecl* modified_variable(const clang::Stmt* node) {
  return named_variable(changed_object(node));
}

std::optional<Increment> increment_of(const clang::Expr* change) {
  if (const auto* step = dyn_cast<clang::UnaryOperator>(change))
    return Increment{step->isIncrementOp() ? 1 : -1};
  const clang::VarDecl* variable = modified_variable(change);
  const auto* assignment = cast<clang::BinaryOperator>(change);
  const clang::Expr* amount = assignment->getRHS();
  clang::BinaryOperatorKind op = assignment->getOpcode();
  if (assignment->isCompoundAssignmentOp()) {
    op = clang::BinaryOperator::getOpForCompoundAssignment(op);
  } else if (const auto* sum = dyn_cast<clang::BinaryOperator>(amount->IgnoreParenImpCasts())) {
    op = sum->getOpcode();
    const bool is_swapped = op == clang::BO_Add && named_variable(sum->getRHS()) == variable;
    if (!is_swapped && named_variable(sum->getLHS()) != variable) return std::nullopt;
    amount = is_swapped ? sum->getLHS() : sum->getRHS();
  }
  if (op != clang::BO_Add && op != clang::BO_Sub) return std::nullopt;
  return Increment{op == clang::BO_Add ? 1 : -1, amount};
}

Descent::Descent(const Syntax& syntax, Counters& counters, const clang::Stmt* node)
    : counters_(counters) {
  constexpr int kMaxDepth = 512;
  constexpr int kMaxSteps = 100'000;
  if (counters.depth == 0) counters.steps = 0;
  if (counters.depth >= kMaxDepth || ++counters.steps > kMaxSteps) {
    syntax.decline(node->getBeginLoc(),
                   "this nests deeper than {} levels, or has over {} parts; split it", kMaxDepth,
                   kMaxSteps);
  }
  ++counters.depth;
}

}  // namespace tilewright::clang_c
