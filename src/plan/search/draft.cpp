#include "plan/search/draft.h"

#include <cmath>
#include "frontend/text/syntax.h"
#include "support/error.h"

namespace tilewright::plan {

namespace {

// Keeps the levels of tiles apart: 192 becomes 9, and 6 becomes 3.
Index tiny(const Index& size) {
  constexpr int64_t kUnknown = 64;
  return static_cast<int64_t>(std::ceil(std::pow(size.constant().value_or(kUnknown), 0.4)));
}

}  // namespace

void Draft::apply_only_when(const std::string& condition) {
  condition_ = text::parse_term(condition);
  scheduler_.apply_only_when(*condition_);
}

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

NestPtr Draft::nest(const std::string& name) const {
  const std::vector<OpPtr> found = ops(name);
  return found.empty() ? nullptr : nest_or_null(found.front());
}

bool Draft::attempt(const std::function<void()>& steps) {
  const Draft before = *this;
  if (try_steps(steps) && gains_ > before.gains_) return true;
  *this = before;
  return false;
}

bool Draft::try_steps(const std::function<void()>& steps) {
  const Draft before = *this;
  try {
    steps();
    return true;
  } catch (const Error&) {
    *this = before;
    return false;
  }
}

std::string Draft::add_tile(const std::string& op, const Cuts& cuts, const std::string& handle) {
  if (cuts.empty()) return "";
  std::string name = handle.empty() ? "" : handles_.fresh(handle);
  const Names sizes = mapped(cuts, [&](transform::Cut cut) {
    if (machine_.has_tiny_tiles) cut.partition.size = tiny(cut.partition.size);
    return cut.iterator + " = " + cut.partition.text();
  });
  add(fmt::format("{}tile({}, {})", name.empty() ? "" : "let " + name + " = ", op, joined(sizes)));
  return name;
}

std::string Draft::add_shares(const std::string& op, const Cuts& cuts, int64_t grain,
                              bool is_uneven) {
  std::string shares = add_tile(op, cuts, "shares");
  if (!shares.empty())
    add(fmt::format("parallel({}, grain = {}{})", shares, grain,
                    is_uneven ? ", dynamic = true" : ""));
  return shares;
}

std::string Draft::add_wavefront(const std::string& op, const Cuts& cuts, int64_t grain) {
  std::string rows = add_tile(op, cuts, "rows");
  add(fmt::format("wavefront({}, grain = {})", rows, grain));
  return rows;
}

void Draft::add_align(const Names& ops, const Names& loops,
                      const std::map<std::string, std::vector<Index>>& values) {
  Names arguments = {ops.size() == 1 ? ops.front() : "[" + joined(ops) + "]"};
  append(arguments, loops);
  for (const auto& [statement, own] : values) {
    if (own != mapped(loops, Index::variable))
      arguments.push_back(fmt::format("{} = [{}]", statement, joined(mapped(own, &Index::text))));
  }
  add("align(" + joined(arguments) + ")");
}

Names Draft::add_distribute(const std::string& op, const Names& kept) {
  const Draft before = *this;
  const NestPtr whole = nest(op);
  if (whole->statements().size() == 1) return {op};
  add(fmt::format("distribute({}{})", op, kept.empty() ? "" : ", keep = [" + joined(kept) + "]"));
  std::vector<OpPtr> found;
  for (const Statement& statement : whole->statements()) append(found, ops(statement.name));
  const std::vector<OpPtr> pieces =
      filtered(ops_in(kernel().body), [&](const OpPtr& piece) { return contains(found, piece); });
  if (pieces.size() == 1) *this = before;
  return mapped(pieces, name_of);
}

std::string name_of(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) return tensors_written({op}).front();
  return deepest(nest->has_absorbed() ? nest->core().statements() : nest->statements()).name;
}

Names parallel_loops(const Op& op) {
  return filtered(open_loops(op),
                  [&](const std::string& loop) { return op.kind(loop) == IteratorKind::Parallel; });
}

std::optional<Shape> product_shape(const Draft& draft, const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  auto shape = nest ? shape_of(draft.kernel(), *main_part(*nest), draft.machine()) : std::nullopt;
  return shape && shape->is_product() ? shape : std::nullopt;
}

NestPtr main_part(const Nest& nest) {
  Nest::Parts parts = nest.parts();
  parts.statements = {deepest(nest.statements())};
  return Nest::make(parts);
}

}  // namespace tilewright::plan
