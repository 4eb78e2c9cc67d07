#include "frontend/c/statements.h"

#include "frontend/c/assumptions.h"
#include "frontend/c/loops.h"
#include "frontend/c/values.h"

namespace tilewright::clang_c {
namespace {

constexpr size_t kMaxLoopDepth = 16;
constexpr size_t kMaxStatements = 256;

// Where a statement stands.
struct Scope {
  Names loops;
  std::vector<int> ranks;  // Of the loops.
  isl::set domain = poly::always();
  Expr predicate;  // The data-dependent conditions around it, or null.
};

const clang::Stmt* without_braces(const clang::Stmt* statement) {
  const auto* block = dyn_cast_or_null<clang::CompoundStmt>(statement);
  return block != nullptr && block->size() == 1 ? without_braces(block->body_front()) : statement;
}

// `statement`, where it is one assignment and nothing more.
const clang::BinaryOperator* lone_assignment(const clang::Stmt* statement) {
  const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(without_braces(statement));
  if (assignment == nullptr || !assignment->isAssignmentOp()) return nullptr;
  const auto* inner = dyn_cast<clang::BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts());
  return inner != nullptr && inner->isAssignmentOp() ? nullptr : assignment;
}

std::string why_not_modelled(const clang::Stmt* statement) {
  if (isa<clang::WhileStmt, clang::DoStmt>(statement))
    return "write this loop as a counted 'for' loop";
  if (isa<clang::ContinueStmt>(statement))
    return "'continue' is not modelled; guard the rest of the body with an 'if'";
  if (isa<clang::BreakStmt, clang::GotoStmt, clang::ReturnStmt>(statement)) {
    return "a jump makes the number of iterations unknown";
  }
  return "this kind of statement is not modelled";
}

class Lifter {
 public:
  Lifter(const Syntax& syntax, const Scop& scop, Lifted& lifted)
      : syntax_(syntax),
        scop_(scop),
        lifted_(lifted),
        kernel_(lifted.kernel),
        pins_(syntax, scop),
        variables_(syntax, scop, pins_, lifted),
        indices_(syntax, variables_, pins_, kernel_),
        values_(syntax, variables_, indices_, pins_),
        assumptions_(kernel_) {}

  void run() {
    pins_.pin_macros(scop_.range);
    int rank = 0;
    for (const clang::Stmt* node : scop_.statements) statement(node, {}, rank);
    drop_unread_scalars();
    assumptions_.complete(statements_, conditional_stores_,
                          [this](const std::string& tensor) { return declared_rows(tensor); });
    for (auto first = statements_.begin(); first != statements_.end();) {
      const auto last = std::find_if(first, statements_.end(), [&](const Statement& other) {
        return other.ranks.front() != first->ranks.front();
      });
      kernel_.body.nodes.push_back({Nest::make({.statements = {first, last}})});
      first = last;
    }
    variables_.finish();
    for (const std::string& name : kernel_.arguments)
      kernel_.touched[name] = touched_box(statements_, kernel_.tensors.at(name));
    assumptions_.simplify(variables_.limits());
    lifted_.pins = pins_.assertions();
  }

 private:
  void settle_hazards(const Scope& scope) {
    assumptions_.exclude(indices_.take_hazards(), scope.domain, scope.loops);
  }

  void statement(const clang::Stmt* node, const Scope& scope, int& rank) {
    if (node == nullptr || isa<clang::NullStmt>(node)) return;
    const Descent descent(syntax_, counters_, node);
    if (const auto* block = dyn_cast<clang::CompoundStmt>(node)) {
      for (const clang::Stmt* child : block->body()) statement(child, scope, rank);
    } else if (const auto* counted = dyn_cast<clang::ForStmt>(node)) {
      loop(counted, scope, rank++);
    } else if (const auto* choice = dyn_cast<clang::IfStmt>(node)) {
      branch(choice, scope, rank);
    } else if (const auto* declaration = dyn_cast<clang::DeclStmt>(node)) {
      for (const clang::Decl* declared : declaration->decls()) declare(declared, scope, rank);
    } else if (const auto* expression = dyn_cast<clang::Expr>(node)) {
      evaluate(expression, scope, rank);
    } else {
      syntax_.decline(node->getBeginLoc(), "{}", why_not_modelled(node));
    }
  }

  void loop(const clang::ForStmt* counted, const Scope& outer, int rank) {
    if (outer.loops.size() == kMaxLoopDepth) {
      syntax_.decline(counted->getForLoc(), "loops nest deeper than {}", kMaxLoopDepth);
    }
    const Loop lifted = lift_loop(syntax_, counted, outer.loops, variables_, indices_);
    if (variables_.is_inner(lifted.iterator)) pins_.pin_type(lifted.iterator->getType());
    Scope inner = outer;
    inner.loops.push_back(lifted.name);
    inner.ranks.push_back(rank);
    assumptions_.exclude(lifted.at_start, outer.domain, outer.loops);
    assumptions_.exclude(lifted.at_test, outer.domain.intersect(lifted.tested), inner.loops);
    inner.domain = outer.domain.intersect(lifted.domain).coalesce();
    int inner_rank = 0;
    statement(counted->getBody(), inner, inner_rank);
    variables_.iterations.erase(lifted.iterator);
  }

  void branch(const clang::IfStmt* choice, const Scope& scope, int& rank) {
    Scope if_true = scope;
    Scope if_false = scope;
    if (const auto holds = indices_.try_condition(choice->getCond())) {
      settle_hazards(scope);
      if_true.domain = scope.domain.intersect(*holds).coalesce();
      if_false.domain = scope.domain.subtract(*holds).coalesce();
    } else {
      Expr condition = values_.value(choice->getCond());
      settle_hazards(scope);
      if (merge_arms(choice, condition, scope, rank)) return;
      if (scope.predicate) condition = expr::binary("&&", scope.predicate, condition);
      if (choice->getElse() != nullptr || lone_assignment(choice->getThen()) == nullptr) {
        condition = remember(condition, scope, rank, choice->getIfLoc());
      }
      if_true.predicate = condition;
      if_false.predicate = expr::unary("!", condition);
      if (scope.predicate)
        if_false.predicate = expr::binary("&&", scope.predicate, if_false.predicate);
    }
    statement(choice->getThen(), if_true, rank);
    statement(choice->getElse(), if_false, rank);
  }

  // `if (c) x = a; else x = b;` is `x = c ? a : b`.
  bool merge_arms(const clang::IfStmt* choice, const Expr& condition, const Scope& scope,
                  int& rank) {
    const clang::BinaryOperator* first = lone_assignment(choice->getThen());
    const clang::BinaryOperator* second = lone_assignment(choice->getElse());
    if (first == nullptr || second == nullptr) return false;
    const Access target = indices_.place(first->getLHS());
    if (target != indices_.place(second->getLHS())) return false;
    const Expr if_true = assigned_value(first);
    add(target, expr::select(condition, if_true, assigned_value(second)), scope, rank,
        choice->getIfLoc());
    return true;
  }

  // The arms may change what the condition reads, so it is evaluated once.
  Expr remember(const Expr& condition, Scope scope, int& rank, clang::SourceLocation at) {
    const Access flag{kernel_.names.fresh("taken"), {}};
    kernel_.tensors[flag.tensor] = {flag.tensor, kInt, kInt.c_name()};
    kernel_.body.buffers.push_back({flag.tensor});
    const bool is_truth = expr::is_comparison(condition) || expr::is_logical(condition);
    scope.predicate = nullptr;
    add(flag, is_truth ? condition : expr::unary("!", expr::unary("!", condition)), scope, rank,
        at);
    return expr::load(kInt, flag);
  }

  void declare(const clang::Decl* declared, const Scope& scope, int& rank) {
    const auto* variable = dyn_cast<clang::VarDecl>(declared);
    const clang::SourceLocation at = declared->getLocation();
    if (variable == nullptr || !variable->hasLocalStorage() || variable->hasAttrs()) {
      syntax_.decline(at, "move this declaration before the region");
    }
    pins_.pin_type(variable->getType());
    for (auto type = variable->getType(); type->isArrayType() || type->isPointerType();
         type = clang::QualType(type->getPointeeOrArrayElementType(), 0)) {
      const auto* array = syntax_.context.getAsVariableArrayType(type);
      if (array != nullptr) indices_.affine(array->getSizeExpr());
    }
    if (!variable->hasInit()) return;
    if (variable->getType()->isPointerType()) {
      indices_.require_address(variable->getInit());
      settle_hazards(scope);
      return;
    }
    if (variable->getType()->isArrayType()) {
      syntax_.decline(at, "set the elements of '{}' by assignments", variable->getNameAsString());
    }
    const Access target{variables_.tensor(variable, at).name, {}};
    add(target, values_.value(variable->getInit()), scope, rank, at);
  }

  // `old op right` in `computed`, converted back.
  static Expr updated(const Expr& old, const std::string& op, Type computed, const Expr& right) {
    return expr::cast(old->type, expr::binary(op, expr::cast(computed, old), right));
  }

  Expr assigned_value(const clang::BinaryOperator* assignment, Expr right = nullptr) {
    if (!right) right = values_.value(assignment->getRHS());
    const auto* compound = dyn_cast<clang::CompoundAssignOperator>(assignment);
    if (compound == nullptr) return right;
    const clang::BinaryOperatorKind op =
        clang::BinaryOperator::getOpForCompoundAssignment(compound->getOpcode());
    const Type computed =
        syntax_.type_of(compound->getComputationResultType(), compound->getExprLoc());
    return updated(values_.read(compound->getLHS()), clang::BinaryOperator::getOpcodeStr(op).str(),
                   computed, compound->isShiftAssignOp() ? right : expr::cast(computed, right));
  }

  void evaluate(const clang::Expr* expression, const Scope& scope, int& rank) {
    const Descent descent(syntax_, counters_, expression);
    expression = expression->IgnoreParens();
    const clang::SourceLocation at = expression->getBeginLoc();
    const auto* binary = dyn_cast<clang::BinaryOperator>(expression);
    const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
    if (binary != nullptr && binary->isCommaOp()) {
      evaluate(binary->getLHS(), scope, rank);
      evaluate(binary->getRHS(), scope, rank);
    } else if (binary != nullptr && binary->isAssignmentOp()) {
      const Access target = indices_.place(binary->getLHS());
      add(target, assigned_value(binary, chained_value(binary, scope, rank)), scope, rank, at);
    } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
      const Access target = indices_.place(unary->getSubExpr());
      const Expr old = values_.read(unary->getSubExpr());
      const Type computed = old->type.bits < kInt.bits ? kInt : old->type;
      add(target,
          updated(old, unary->isIncrementOp() ? "+" : "-", computed,
                  expr::cast(computed, expr::integer(kInt, 1))),
          scope, rank, at);
    } else {
      // Lifting it says whether it has an effect.
      const auto* cast = dyn_cast<clang::CStyleCastExpr>(expression);
      values_.value(cast != nullptr && cast->getType()->isVoidType() ? cast->getSubExpr()
                                                                     : expression);
      settle_hazards(scope);
    }
  }

  // In `a = b = c`, runs `b = c` and gives `b`. Null for any other assignment.
  Expr chained_value(const clang::BinaryOperator* assignment, const Scope& scope, int& rank) {
    if (lone_assignment(assignment) != nullptr) return nullptr;
    const auto* inner = cast<clang::BinaryOperator>(assignment->getRHS()->IgnoreParenImpCasts());
    evaluate(inner, scope, rank);
    return expr::cast(syntax_.type_of(assignment->getRHS()), values_.read(inner->getLHS()));
  }

  void add(const Access& target, Expr value, const Scope& scope, int& rank,
           clang::SourceLocation at) {
    if (statements_.size() == kMaxStatements) {
      syntax_.decline(at, "it holds more than {} statements; split the region", kMaxStatements);
    }
    settle_hazards(scope);
    if (scope.domain.is_empty()) return;
    if (scope.predicate)
      value = expr::select(scope.predicate, value, expr::load(value->type, target));
    statements_.push_back({name_statement(kernel_.names, target.tensor),
                           locate(syntax_.sources(), at), scope.loops, scope.ranks, scope.domain,
                           target, value});
    statements_.back().ranks.push_back(rank++);
    if (scope.predicate) conditional_stores_.push_back(statements_.back().name);
  }

  // A scalar that only stands for a subscript has been replaced by its definition.
  void drop_unread_scalars() {
    for (size_t before = 0; before != statements_.size();) {
      before = statements_.size();
      const Names unread = filtered(kernel_.body.buffer_names(), [&](const std::string& buffer) {
        return std::ranges::none_of(statements_,
                                    [&](const Statement& own) { return own.reads(buffer); });
      });
      std::erase_if(statements_,
                    [&](const Statement& own) { return contains(unread, own.target.tensor); });
      std::erase_if(kernel_.body.buffers,
                    [&](const Buffer& buffer) { return contains(unread, buffer.name); });
    }
  }

  // The first extent in an array's declaration, where it has one that can be lifted.
  std::optional<Index> declared_rows(const std::string& tensor) {
    const clang::VarDecl* variable = variables_.tensors().at(tensor);
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(variable);
    const clang::QualType type =
        parameter != nullptr ? parameter->getOriginalType() : variable->getType();
    std::optional<Index> rows;
    if (const auto* fixed = syntax_.context.getAsConstantArrayType(type)) {
      pins_.pin_macros(variable->getSourceRange());
      rows = fixed->getSize().getSExtValue();
    }
    const auto* array = syntax_.context.getAsVariableArrayType(type);
    if (array != nullptr && array->getSizeExpr() != nullptr &&
        variables_.keeps_value(array->getSizeExpr())) {
      pins_.pin_macros(array->getSizeExpr()->getSourceRange());
      rows = indices_.affine(array->getSizeExpr());
      settle_hazards({});
    }
    return rows;
  }

  const Syntax& syntax_;
  const Scop& scop_;
  Lifted& lifted_;
  Kernel& kernel_;
  Pins pins_;
  Variables variables_;
  Indices indices_;
  Values values_;
  Assumptions assumptions_;
  Descent::Counters counters_;
  std::vector<Statement> statements_;
  Names conditional_stores_;
};

}  // namespace

Lifted lift(const Syntax& syntax, const Scop& scop, const std::string& name) {
  Lifted lifted{.kernel = {.name = name}};
  Lifter(syntax, scop, lifted).run();
  return lifted;
}

}  // namespace tilewright::clang_c
