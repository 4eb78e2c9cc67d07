#include "frontend/c/cxx/sharing.h"

#include "frontend/c/cxx/layouts.h"
#include "frontend/c/marks/shares.h"
#include "frontend/c/syntax/clauses.h"
#include "support/names.h"

namespace tilewright::clang_c::cxx {
namespace {

Names copied_by(const Syntax& syntax, const Directives::Line& line) {
  Names listed;
  for (const char* clause :
       {"private", "firstprivate", "lastprivate", "linear", "reduction", "default"})
    append(listed, arguments_of(expanded(syntax, line), clause));
  return listed;
}

// In C such a clause would speak of a pointer, or of an object that no constructor makes.
void require_plain_clauses(const Syntax& syntax, const Scop& scop, const Extent& whole) {
  for (const Directives::Line& line : syntax.directives.lines_in(whole)) {
    if (!scop.shared_loops.empty() && shares_loop(line)) continue;
    const Names listed = copied_by(syntax, line);
    if (contains(listed, "private") || contains(listed, "firstprivate"))
      syntax.decline(line.place,
                     "this pragma copies objects for each thread; list those that it must");
    for (const clang::Stmt* statement : scop.statements) {
      for (const clang::Stmt* node : descendants(statement)) {
        const auto* reference = dyn_cast<clang::DeclRefExpr>(node);
        if (reference == nullptr || !contains(listed, reference->getDecl()->getNameAsString()))
          continue;
        const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
        // A keyword of C gets another name there.
        if (variable == nullptr || is_keyword(variable->getNameAsString()) ||
            variable->getDeclContext() != scop.function || variable->isInitCapture() ||
            variable->getType()->isReferenceType() ||
            has_parts(syntax.context.getBaseElementType(variable->getType())))
          syntax.decline(line.place, "each thread has its own '{}'; declare it inside the loop",
                         reference->getDecl()->getNameAsString());
      }
    }
  }
}

// A thread's copy of a member is not where `this` points. Its clause may stand on any team around
// the region, even outside the region's lambda.
void require_shared_members(const Syntax& syntax, const Scop& scop, const Extent& whole) {
  const clang::FunctionDecl* outermost = scop.function;
  while (const auto* outer =
             dyn_cast_or_null<clang::FunctionDecl>(outermost->getParentFunctionOrMethod()))
    outermost = outer;
  const size_t begin = std::min(syntax.offset(outermost->getBeginLoc()), whole.begin);
  for (const Directives::Line& line : syntax.directives.lines_in({begin, whole.end})) {
    const Names listed = copied_by(syntax, line);
    if (listed.empty()) continue;
    for (const clang::Stmt* statement : scop.statements) {
      for (const clang::Stmt* node : descendants(statement)) {
        const auto* member = dyn_cast<clang::MemberExpr>(node);
        if (member != nullptr && isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenCasts()) &&
            contains(listed, member->getMemberDecl()->getNameAsString()))
          syntax.decline(line.place, "each thread has its own '{}'; declare it inside the loop",
                         member->getMemberDecl()->getNameAsString());
      }
    }
  }
}

}  // namespace

void require_plain_sharing(const Syntax& syntax, const Scop& scop, const Extent& whole) {
  require_plain_clauses(syntax, scop, whole);
  require_shared_members(syntax, scop, whole);
}

}  // namespace tilewright::clang_c::cxx
