#include "frontend/c/lift/rotations.h"

namespace tilewright::clang_c {
namespace {

// Three arrays take turns where a step needs the two before it.
constexpr int64_t kLongestPeriod = 3;

// The constant that the function last gives the variable before the region, if any.
std::optional<int64_t> likely_value(const Lifting& lifting, Declaration variable) {
  const Syntax& syntax = lifting.syntax;
  const clang::Expr* value = variable->getAnyInitializer();
  for (const clang::Stmt* node : descendants(lifting.scop.function->getBody())) {
    if (modified_variable(node) != variable ||
        syntax.offset(node->getBeginLoc()) >= syntax.offset(lifting.scop.range.getBegin()))
      continue;
    const auto* assignment = dyn_cast<clang::BinaryOperator>(node);
    value = assignment != nullptr && assignment->getOpcode() == clang::BO_Assign
                ? assignment->getRHS()
                : nullptr;
  }
  clang::Expr::EvalResult result;
  return value != nullptr && value->EvaluateAsInt(result, syntax.context)
             ? result.Val.getInt().tryExtValue()
             : std::nullopt;
}

// Runs just the statements that stand in the loop itself, outside any inner loop or branch.
void run_once(Lifting& lifting, Values& values, Loops& loops, const LoopSyntax& source) {
  const auto* block = dyn_cast<clang::CompoundStmt>(source.body);
  std::vector<const clang::Stmt*> parts = {source.body};
  if (block != nullptr) parts.assign(block->body_begin(), block->body_end());
  if (source.step != nullptr) parts.push_back(source.step);
  for (const clang::Stmt* part : parts) {
    const Knowledge before = lifting.known;
    try {
      if (const auto* expression = dyn_cast<clang::Expr>(part)) {
        values.run(expression);
        continue;
      }
    } catch (const Error&) {
      lifting.known = before;
    }
    loops.follow(part);
  }
}

// True for a variable that such a statement changes, and that is no mere counter of an inner loop.
bool may_rotate(const LoopSyntax& source, const Loop& loop, Declaration variable) {
  const auto is_inner_loop_with_it = [&](const clang::Stmt* node) {
    return is_loop(node) && changes(node, variable);
  };
  return !declares(source.body, variable) && !variable->getType()->isFloatingType() &&
         !contains(mapped(loop.inductions, &Loop::Induction::variable), variable) &&
         std::ranges::none_of(descendants(source.body), is_inner_loop_with_it);
}

}  // namespace

bool is_same_value(Indices& indices, const Known& first, const Known& second) {
  if (first.place && second.place) {
    return first.place->has_array_of(*second.place) &&
           std::ranges::equal(
               first.place->subscripts, second.place->subscripts,
               [&](const Index& one, const Index& other) { return indices.is_zero(one - other); });
  }
  try {
    return first.value && second.value &&
           indices.is_zero(indices.congruent(first.value) - indices.congruent(second.value));
  } catch (const Error&) {
    return false;
  }
}

Rotation find_rotation(Lifting& lifting, const Variables& variables, Values& values,
                       Indices& indices, Loops& loops, const LoopSyntax& source, const Loop& loop) {
  const std::vector<Declaration> candidates =
      filtered(loop.changed, [&](Declaration own) { return may_rotate(source, loop, own); });
  if (candidates.empty() || loop.block || loop.end != Loop::End::Counted ||
      loops.share_of(source) != nullptr || loop_depth(source.body) == 0 || continues(source.body))
    return {};
  const Scoped known(lifting.known);
  const Scoped probing(lifting.reach.is_probe, true);
  const Scoped sizes(lifting.kernel().sizes);
  const Scoped derived(lifting.kernel().derived_sizes);
  const Violations earlier = indices.take_violations();

  Knowledge start;
  std::map<Declaration, int64_t> guesses;
  for (const Declaration variable : candidates) {
    const bool enters = !lifting.known.contains(variable) && !variables.is_inner(variable) &&
                        variable->getType()->isIntegerType() &&
                        !lifting.lessons.constants.contains(variables.path_of(variable).key());
    const auto guess = enters ? likely_value(lifting, variable) : std::nullopt;
    if (guess) guesses[variable] = *guess;
    start[variable] =
        guess ? Known{expr::integer(
                    lifting.syntax.type_of(variable->getType(), variable->getLocation()), *guess)}
              : values.current(variable);
  }
  loops.set_variables(loop, std::nullopt);
  for (const auto& [variable, value] : start) lifting.known[variable] = value;

  Rotation rotation;
  std::set<Declaration> steady;
  for (int64_t round = 1; round <= kLongestPeriod && rotation.period == 1; ++round) {
    run_once(lifting, values, loops, source);
    rotation.values.clear();
    for (const Declaration variable : candidates) {
      if (!is_same_value(indices, start.at(variable), values.current(variable))) continue;
      if (round == 1) steady.insert(variable);
      if (!steady.contains(variable)) rotation.values[variable] = start.at(variable);
    }
    if (!rotation.values.empty()) rotation.period = round;
  }
  indices.put_back(earlier);
  std::erase_if(guesses, [&](const auto& own) { return !rotation.values.contains(own.first); });
  for (const auto& [variable, value] : guesses)
    lifting.lessons.constants[variables.path_of(variable).key()] = value;
  if (!guesses.empty()) throw StartOver{};
  return rotation;
}

}  // namespace tilewright::clang_c
