#include "plan/strategies/draft.h"

#include <bit>
#include <cmath>

#include <span>
#include "frontend/text/syntax.h"
#include "support/error.h"

namespace tilewright::plan {

namespace {

// Keeps the levels of tiles apart: 192 becomes 9, and 6 becomes 3.
Index tiny(const Index& size) {
  constexpr int64_t kUnknown = 64;
  return static_cast<int64_t>(std::ceil(std::pow(size.constant().value_or(kUnknown), 0.4)));
}

// Steps must save this share of the time, or the C compiler's loops stay.
constexpr double kLeastStepGain = 0.04;
// With this gain, the alternatives are not worth the time that it takes to plan them.
constexpr double kGainEnough = 1;
// A loss in some calls counts up to this share, since the call site can leave those out.
constexpr double kMostLoss = 0.3;

// A thread needs work for this many times what it takes to start a team.
constexpr double kTeamStarts = 5;
// The same where the source would start one anyway.
constexpr double kOwnTeamStarts = 1;
// Until the inside of a loop is known.
constexpr int64_t kFirstGrain = 32768;

}  // namespace

Draft::Draft(const Kernel& kernel, const Machine& machine)
    : machine_(machine),
      scheduler_(kernel, machine.vector_bytes),
      handles_(kernel.names),
      typical_(std::make_shared<Calls>(typical_calls(kernel))) {}

NestPtr Draft::nest(const std::string& name) const {
  const std::vector<OpPtr> found = ops(name);
  return found.empty() ? nullptr : nest_or_null(found.front());
}

Schedule Draft::schedule() const {
  const auto spelled = [](const auto& own) {
    const Step* written = std::get_if<Step>(&own);
    return written != nullptr ? *written : text::parse_step(step::text(std::get<step::Any>(own)));
  };
  return {.kernel = kernel().name, .steps = mapped(steps_, spelled), .condition = condition_};
}

bool Draft::is_eager() const {
  return machine_.has_tiny_tiles || machine_.choices.plan != Machine::Plan::Best;
}

bool Draft::changes_loops(size_t skipped) const {
  return std::ranges::any_of(std::span(steps_).subspan(skipped), [](const auto& entry) {
    const auto* own = std::get_if<step::Any>(&entry);
    return own == nullptr || std::holds_alternative<step::Vectorize>(*own) ||
           std::holds_alternative<step::VectorizeBody>(*own) ||
           std::holds_alternative<step::Transpose>(*own) ||
           std::holds_alternative<step::Parallel>(*own) ||
           std::holds_alternative<step::Wavefront>(*own) ||
           std::holds_alternative<step::Align>(*own);
  });
}

void Draft::add(const step::Any& step) {
  scheduler_.apply(step);
  steps_.emplace_back(step);
}

bool Draft::try_add(const step::Any& step) {
  try {
    add(step);
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

void Draft::add_written(const Step& step) {
  scheduler_.apply(step);
  steps_.emplace_back(step);
}

bool Draft::try_steps(const std::function<void()>& steps) {
  const Draft before = *this;
  try {
    steps();
    return true;
  } catch (const Refusal&) {
    *this = before;
    return false;
  }
}

// Only the nests that changed count, so that a small one gets its steps beside a large one.
double Draft::gain_over(const Draft& before) const {
  const std::vector<OpPtr> old_ops = ops_in(before.kernel().body);
  const std::vector<OpPtr> new_ops = ops_in(kernel().body);
  const auto changed_part = [&](const Draft& draft, const std::vector<OpPtr>& others) {
    const auto is_changed = [&](const Node& node) {
      return std::ranges::any_of(ops_in(node),
                                 [&](const OpPtr& op) { return !contains(others, op); });
    };
    return estimate(draft.kernel(), machine_, *typical_, Stage::Drafted, is_changed).cycles;
  };
  const Amounts ratios = changed_part(before, new_ops) / changed_part(*this, old_ops);
  // Each call weighs the same, however long it takes.
  double gain = 0;
  for (size_t call = 0; call < typical_->count; ++call)
    gain += std::max(std::log(ratios[call]), -kMostLoss);
  return gain / static_cast<double>(typical_->count);
}

bool Draft::improves_on(const Draft& before) const {
  // A tie goes to plain loops only where they are the source's, which the user's flags suit.
  const double least = kernel().has_original_loops ? kLeastStepGain : -kMostLoss / 2;
  return changes_loops_since(before) && (is_eager() || gain_over(before) > least);
}

bool Draft::take_best(const std::vector<std::function<void()>>& alternatives) {
  const Draft start = *this;
  std::optional<Draft> best;
  double most = is_eager() ? -HUGE_VAL : kLeastStepGain;
  for (const auto& steps : alternatives) {
    if (try_steps(steps) && changes_loops_since(start)) {
      const double gain = gain_over(start);
      if (gain >= kGainEnough) return true;
      if (gain > most) best = *this;
      most = std::max(most, gain);
    }
    *this = start;
  }
  if (best) *this = *best;
  return best.has_value();
}

Draft::Outcome Draft::compare(const std::function<void()>& steps) {
  const Draft before = *this;
  Outcome outcome = Outcome::DoNotApply;
  if (try_steps(steps) && changes_loops_since(before))
    outcome = improves_on(before) ? Outcome::Win : Outcome::Lose;
  if (outcome != Outcome::Win) *this = before;
  return outcome;
}

void Draft::expect(const std::string& name, int64_t value) {
  typical_ =
      std::make_shared<Calls>(with_value(kernel(), *typical_, name, static_cast<double>(value)));
}

void Draft::apply_only_when(const Term& condition) {
  condition_ = condition;
  scheduler_.apply_only_when(condition);
}

std::string Draft::add_tile(const std::string& op, const Cuts& cuts, const std::string& handle) {
  if (cuts.empty()) return "";
  step::Tile tile{op, cuts, handle.empty() ? "" : handles_.fresh(handle)};
  for (transform::Cut& cut : tile.cuts) {
    if (machine_.has_tiny_tiles) cut.partition.size = tiny(cut.partition.size);
  }
  add(tile);
  return tile.handle;
}

void Draft::add_parallel(const std::string& handle, bool is_uneven) {
  if (!may_start_threads()) return;
  add(step::Parallel{handle, {.grain = kFirstGrain, .is_dynamic = is_uneven}});
  waits_[handle] = 1;
}

void Draft::add_wavefront(const std::string& handle, int64_t waits) {
  if (!may_start_threads()) return;
  add(step::Wavefront{handle, kFirstGrain * waits});
  waits_[handle] = waits;
}

std::string Draft::add_shares(const std::string& op, const Cuts& cuts, bool is_uneven) {
  std::string shares = add_tile(op, cuts, "shares");
  if (!shares.empty()) add_parallel(shares, is_uneven);
  return shares;
}

std::string Draft::add_wavefront(const std::string& op, const Cuts& cuts, int64_t waits) {
  std::string rows = add_tile(op, cuts, "rows");
  add_wavefront(rows, waits);
  return rows;
}

void Draft::settle_grains() {
  if (waits_.empty()) return;
  const Calls calls = with_value(kernel(), *typical_, kDensity, 1);
  const Estimate all = estimate(kernel(), machine_, calls, Stage::Finished);
  std::map<std::string, int64_t> grains;
  for_each_node(kernel().body, [&](const Node& node) {
    for (const std::string& handle : node.loop() != nullptr ? node.handles : Names{}) {
      if (!waits_.contains(handle) || !all.instance_cycles.contains(node.loop()->id)) continue;
      // The middle call has loops of some length.
      const double each = std::max(all.instance_cycles.at(node.loop()->id)[calls.count / 2], 0.02);
      const double starts = kernel().needs_threads ? kOwnTeamStarts : kTeamStarts;
      const double grain =
          starts * machine_.costs().team * static_cast<double>(waits_.at(handle)) / each;
      grains[handle] = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(grain * 0.7)));
    }
  });
  const auto settle = [&](const std::string& handle, int64_t& grain) {
    if (grains.contains(handle)) scheduler_.set_grain(handle, grain = grains.at(handle));
  };
  for (auto& entry : steps_) {
    auto* own = std::get_if<step::Any>(&entry);
    if (auto* parallel = std::get_if<step::Parallel>(own))
      settle(parallel->loops.front(), parallel->threads.grain);
    if (auto* wavefront = std::get_if<step::Wavefront>(own))
      settle(wavefront->loops.front(), wavefront->grain);
  }
}

void Draft::add_align(const Names& ops, const Names& loops,
                      std::map<std::string, std::vector<Index>> values) {
  std::erase_if(values,
                [&](const auto& entry) { return entry.second == mapped(loops, Index::variable); });
  add(step::Align{ops, loops, values});
}

Names Draft::add_distribute(const std::string& op, const Names& kept) {
  const Draft before = *this;
  const NestPtr whole = nest(op);
  if (whole->statements().size() == 1) return {op};
  add(step::Distribute{op, kept});
  // The name `y` also stands for `y.1`, which may be in another nest.
  const auto holds = [](const OpPtr& piece, const Statement& own) {
    const NestPtr nest = nest_or_null(piece);
    return nest && contains(mapped(nest->statements(), &Statement::name), own.name);
  };
  std::vector<OpPtr> found;
  for (const Statement& own : whole->statements())
    append(found, filtered(ops(own.name), [&](const OpPtr& piece) { return holds(piece, own); }));
  const std::vector<OpPtr> pieces =
      filtered(ops_in(kernel().body), [&](const OpPtr& piece) { return contains(found, piece); });
  if (pieces.size() == 1) *this = before;
  return mapped(pieces, name_of);
}

std::string name_of(const OpPtr& op) {
  const NestPtr nest = nest_or_null(op);
  if (!nest) return own_name(*op);
  return deepest(nest->has_absorbed() ? nest->core().statements() : nest->statements()).name;
}

Names parallel_loops(const Op& op) {
  return filtered(open_loops(op),
                  [&](const std::string& loop) { return op.kind(loop) == IteratorKind::Parallel; });
}

bool defines_once(const Kernel& kernel, const OpPtr& op) {
  return std::ranges::all_of(tensors_written({op}), [&](const std::string& tensor) {
    return kernel.tensors.at(tensor).is_defined_once;
  });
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
