#include "plan/draft.h"

#include "frontend/text/syntax.h"
#include "support/error.h"

namespace tilewright::plan {

void Draft::add(const std::string& step) {
  const Step parsed = text::parse_step(step);
  scheduler_.apply(parsed);
  steps_.push_back(parsed);
}

bool Draft::try_add(const std::string& step) {
  try {
    add(step);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string Draft::add_tile(const std::string& op, const Cuts& cuts, const std::string& handle) {
  if (cuts.empty()) return "";
  std::string name = handle.empty() ? "" : handles_.fresh(handle);
  const Names sizes = mapped(
      cuts, [](const transform::Cut& cut) { return cut.iterator + " = " + cut.partition.text(); });
  add(fmt::format("{}tile({}, {})", name.empty() ? "" : "let " + name + " = ", op, joined(sizes)));
  return name;
}

std::string Draft::add_shares(const std::string& op, const Cuts& cuts, int64_t grain) {
  std::string shares = add_tile(op, cuts, "shares");
  if (!shares.empty()) add(fmt::format("parallel({}, grain = {})", shares, grain));
  return shares;
}

const Statement& deepest(const std::vector<Statement>& statements) {
  return *std::ranges::max_element(
      statements, {}, [](const Statement& statement) { return statement.loops.size(); });
}

std::string name_of(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  return nest ? deepest(nest->statements()).name : tensors_written({op}).front();
}

Names parallel_loops(const Op& op) {
  return filtered(open_loops(op),
                  [&](const std::string& loop) { return op.kind(loop) == IteratorKind::Parallel; });
}

NestPtr main_part(const Nest& nest) {
  Nest::Parts parts = nest.parts();
  parts.statements = {deepest(nest.statements())};
  return Nest::make(parts);
}

}  // namespace tilewright::plan
