#include "check/source.h"

#include "check/position.h"
#include "ir/ops/named.h"

namespace tilewright::check {
namespace {

Statement with_loop_variables(Statement statement) {
  IndexValues variables;
  for (size_t depth = 0; depth < statement.loops.size(); ++depth) {
    std::string& loop = statement.loops[depth];
    variables[loop] = Index::variable(loop_variable(depth));
    statement.domain = poly::renamed(statement.domain, loop, loop_variable(depth));
    loop = loop_variable(depth);
  }
  statement.target = expr::substitute(statement.target, variables);
  statement.value = expr::substitute(statement.value, variables);
  for (Index& margin : statement.mask) margin = margin.substitute(variables);
  return statement;
}

std::string name_for(const Op& op, const std::string& result) {
  const auto* named = dynamic_cast<const NamedOp*>(&op);
  return named != nullptr ? named->name() : result;
}

}  // namespace

std::string loop_variable(size_t depth) {
  return fmt::format("@{}", depth);
}

std::string element_variable(size_t dimension) {
  return fmt::format("#{}", dimension);
}

Source::Source(const Kernel& kernel, const std::map<std::string, std::string>& twins) {
  for (size_t node = 0; node < kernel.body.nodes.size(); ++node) {
    const OpPtr op = kernel.body.nodes[node].op();
    if (const NestPtr nest = nest_or_null(op)) {
      for (const Statement& own : nest->statements()) {
        steps_.push_back({own.name, own.target.tensor, node, steps_.size(),
                          with_loop_variables(own), own.loops});
        for (const auto& [twin, original] : twins) {
          if (original != own.target.tensor) continue;
          steps_.push_back({twin + own.name.substr(original.size()), twin, node, steps_.size(),
                            with_loop_variables(own), own.loops});
        }
      }
      continue;
    }
    for (const Slice& result : op->results()) {
      steps_.push_back({.name = name_for(*op, result.tensor),
                        .tensor = result.tensor,
                        .node = node,
                        .position = steps_.size(),
                        .result = result});
    }
  }
}

const Step* Source::statement(const std::string& name) const {
  const auto found = std::ranges::find_if(
      steps_, [&](const Step& step) { return step.statement && step.name == name; });
  return found == steps_.end() ? nullptr : &*found;
}

const Step* Source::definition(const Op& op, const std::string& tensor) const {
  const std::string name = name_for(op, tensor);
  const auto found = std::ranges::find_if(steps_, [&](const Step& step) {
    return !step.statement && step.tensor == tensor && step.name == name;
  });
  return found == steps_.end() ? nullptr : &*found;
}

isl::set runs_before(const Step& first, const Step& second, bool wins_ties) {
  Names shared;
  if (first.node == second.node && first.statement && second.statement) {
    shared = first.statement->loops;
    shared.resize(shared_depth(*first.statement, *second.statement));
  }
  return lexically_less(mapped(shared, primed), shared, wins_ties);
}

isl::set same_instance(const Step& step) {
  return step.statement ? all_equal(step.statement->loops) : poly::never();
}

}  // namespace tilewright::check
