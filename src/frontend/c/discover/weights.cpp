#include "frontend/c/discover/weights.h"

namespace tilewright::clang_c {
namespace {

constexpr double kUnknownTrips = 100;
constexpr double kCall = 20;

double trips_of(const Syntax& syntax, const clang::Stmt* node) {
  if (!is_loop(node)) return 1;
  const auto* loop = dyn_cast<clang::ForStmt>(node);
  const auto* test =
      loop == nullptr ? nullptr : dyn_cast_or_null<clang::BinaryOperator>(loop->getCond());
  clang::Expr::EvalResult end;
  const bool is_known = test != nullptr &&
                        (test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_LE) &&
                        test->getRHS()->EvaluateAsInt(end, syntax.context);
  return is_known ? std::max(end.Val.getInt().signedRoundToDouble(), 1.0) : kUnknownTrips;
}

const clang::FunctionDecl* callee_of(const clang::Stmt* node) {
  const auto* call = dyn_cast<clang::CallExpr>(node);
  return call == nullptr || call->getDirectCallee() == nullptr
             ? nullptr
             : call->getDirectCallee()->getDefinition();
}

}  // namespace

Weights::Weights(const Syntax& syntax, const std::vector<const clang::FunctionDecl*>& functions)
    : syntax_(syntax) {
  for (const clang::FunctionDecl* function : functions) {
    walk(function->getBody(), 1, [&](const clang::Stmt* node, double times) {
      if (const clang::FunctionDecl* callee = callee_of(node))
        callers_.insert({callee, {function, times}});
      if (!isa<clang::Expr>(node)) runs_[node] = times;
    });
  }
}

void Weights::walk(const clang::Stmt* root, double times, const Visit& visit) const {
  std::vector<std::pair<const clang::Stmt*, double>> waiting = {{root, times}};
  while (!waiting.empty()) {
    const auto [node, runs] = waiting.back();
    waiting.pop_back();
    if (node == nullptr) continue;
    visit(node, runs);
    const double inside = runs * trips_of(syntax_, node);
    for (const clang::Stmt* child : node->children()) waiting.emplace_back(child, inside);
  }
}

double Weights::calls_of(const clang::FunctionDecl* function) {
  // A function that calls itself finds this entry.
  if (!calls_.emplace(function, 1).second) return calls_.at(function);
  double calls = 0;
  const auto [first, last] = callers_.equal_range(function);
  for (auto caller = first; caller != last; ++caller)
    calls += calls_of(caller->second.first) * caller->second.second;
  return calls_[function] = std::max(calls, 1.0);
}

double Weights::of(const clang::FunctionDecl* function, const clang::Stmt* code) {
  double weight = 0;
  const auto count = [&](const clang::Stmt* node, double times) {
    if (isa<clang::BinaryOperator, clang::ArraySubscriptExpr>(node)) weight += times;
    if (isa<clang::CallExpr>(node)) weight += kCall * times;
  };
  walk(code, runs_.contains(code) ? runs_.at(code) : 1, [&](const clang::Stmt* node, double times) {
    count(node, times);
    const clang::FunctionDecl* callee = callee_of(node);
    if (callee != nullptr && loop_depth(callee->getBody()) <= 1)
      walk(callee->getBody(), times, count);
  });
  return weight * calls_of(function);
}

}  // namespace tilewright::clang_c
