#include <cmath>

#include "ir/analysis/narrowing.h"
#include "ir/analysis/operands.h"
#include "ir/analysis/rows.h"
#include "ir/core/borders.h"
#include "ir/core/conditions.h"
#include "ir/core/irregular.h"
#include "plan/cost/chains.h"
#include "plan/cost/loop_costs.h"

namespace tilewright::plan {
namespace {

constexpr double kFriction = 0.25;
// In cycles: to start a vector loop, and to call a register kernel and pick its shape.
constexpr double kLoopStart = 5;
constexpr double kKernelStart = 16;
constexpr double kMergeOfLanes = 18;

class VectorStatement {
 public:
  VectorStatement(const Surroundings& around, const RegisterBlock& registers, const Run& run,
                  const Names& written)
      : around_(around),
        written_(written),
        costs_(around.machine.costs()),
        registers_(registers),
        statement_(*run.statement),
        trips_(run.trips),
        along_(contains(statement_.loops, registers.vectorized) ? registers.vectorized : ""),
        lanes_(std::max(registers.lanes, 1)) {
    if (!along_.empty()) {
      const Amounts extent = trips_.at(along_);
      trips_[along_] = ceil_div(extent, lanes_);
      // A vector loop ends with a whole vector if it can, where a block has a partial one.
      const Amounts is_ragged = registers.is_loop && !statement_.is_update()
                                    ? 1 - at_least(extent, lanes_)
                                    : at_least(trips_.at(along_) * lanes_ - extent, 0.5);
      partial_ = is_ragged / trips_.at(along_);
    }
    block_ = registers.unrolled;
    if (!registers.is_loop && !registers.reduces) block_.push_back(along_);
    stepping_ = without(statement_.loops, block_);
    if (statement_.turn != Statement::Turn::Every)
      stepping_ = without(stepping_, statement_.ignored_loops());
    if (contains(stepping_, along_)) {
      std::erase(stepping_, along_);
      stepping_.push_back(along_);
    }
  }

  void add_to(Slots& slots, Operations& operations) const {
    const Interior interior =
        interior_of(narrowed(statement_.value), statement_.loops, statement_.target);
    const Expr test = skip_test(statement_);
    // A loop is left out as a whole where its test does not change along it.
    const Expr outside = row_test(statement_, along_);
    const bool skips_rows =
        outside && registers_.is_loop &&
        !contains(operations.loops_of(statement_, outside), along_) &&
        !contains(mapped(expr::loads(outside), &Access::tensor), statement_.target.tensor);
    const Amounts share = skips_rows ? around_.density : 1;
    for (const Operation& own : operations.of(statement_, interior.value)) {
      if (own.node->kind == ExprKind::Load) {
        // A vector loop keeps the temporaries of one step in registers.
        if (is_temporary(own.node->access)) continue;
        add_access(slots, own.node->access, false, share, guard_of(own.node) && !skips_rows);
        if (!skips_rows) add_scalar_guard(slots, own);
      } else if (own.node->kind == ExprKind::Gather && !Gather::of(own.node).guard &&
                 !expr::uses(Gather::of(own.node).data, along_)) {
        slots.loads += count(own.loops) * (1.3 * costs_.vector_load);
      } else if (contains(own.loops, along_)) {
        const Type type = own.node->operands.empty() || !expr::is_comparison(own.node)
                              ? own.node->type
                              : own.node->operands[0]->type;
        slots.add(vector_cost(around_, own.node, lanes_, std::max(type.bytes(), least_bytes())),
                  share * count(own.loops));
      } else {
        slots.add(scalar_cost(around_, own.node), count(own.loops));
      }
    }
    if (!is_temporary(statement_.target))
      add_access(slots, statement_.target, true, share, test && !skips_rows);
    bool has_ragged_lanes = false;
    for (const Index& margin : interior.margins) {
      has_ragged_lanes = has_ragged_lanes || margin.uses(along_);
      const auto is_used = [&](const std::string& loop) { return margin.uses(loop); };
      if (!registers_.is_loop)
        slots.arithmetic += count(filtered(statement_.loops, is_used)) * (costs_.operation / 2);
    }
    // The lanes at the ends of a row go one by one, or under masks.
    if (has_ragged_lanes) {
      const Amounts rows =
          registers_.is_loop ? count(without(statement_.loops, {along_})) : product(stepping_) / 4;
      slots.calls += rows * (costs_.operation * 4 * static_cast<double>(statement_.value->size));
    }
  }

  // The time that the results wait for each other.
  Amounts chain(const std::vector<const Statement*>& body) const {
    const Names steps = without(stepping_, {along_});
    if (registers_.reduces)
      return count(statement_.loops) * latency_of(around_, statement_.value) / 4;
    if (steps.empty() || statement_.turn != Statement::Turn::Every) return 0;
    const Names sums = filtered(steps, [&](const std::string& loop) {
      return !statement_.target.uses(loop) && trips_.contains(loop);
    });
    if (!registers_.is_loop) {
      if (sums.empty() || !statement_.is_update()) return 0;
      return product(steps) * latency_of(around_, statement_.value);
    }
    // Such values pass through memory.
    const double latency = chains_of(around_, body, steps.back()).latency;
    const Access& target = statement_.target;
    const bool is_shifted =
        std::ranges::any_of(expr::loads(statement_.value), [&](const Access& own) {
          return own.tensor == target.tensor && own.uses(along_) &&
                 step_of(around_.kernel, own, along_) == 1 &&
                 (own.subscripts.back() - target.subscripts.back()).constant().value_or(0) != 0;
        });
    // The stores at the ragged end of a row are slower still.
    const Amounts wait = is_shifted ? kRowAfterRow * (1 + min(partial_ * trips_.at(along_), 1))
                                    : 2 * costs_.multiply_latency;
    return latency == 0 ? 0 : product(steps) * (latency + wait);
  }

  Amounts starts() const {
    const Amounts results = product(
        filtered(stepping_, [&](const auto& loop) { return statement_.target.uses(loop); }));
    if (!contains(stepping_, along_)) return results * kKernelStart;
    return product(without(stepping_, {along_})) * kLoopStart +
           (registers_.reduces ? results * kMergeOfLanes : 0);
  }

 private:
  bool is_temporary(const Access& access) const {
    return registers_.is_loop && !contains(around_.kernel.arguments, access.tensor) &&
           contains(written_, access.tensor) &&
           !around_.kernel.tensors.at(access.tensor).is_defined_once &&
           access.subscripts.size() == statement_.loops.size();
  }

  // Half a vector takes as long as a whole one, or nearly.
  int least_bytes() const { return static_cast<int>(around_.machine.vector_bytes / lanes_ / 2); }

  Amounts product(const Names& loops) const {
    Amounts all = 1;
    for (const std::string& loop : loops) all *= trips_.at(loop);
    return all;
  }

  // How often the nest computes what varies along `loops`.
  Amounts count(const Names& loops) const {
    Names outer = stepping_;
    while (!outer.empty() && !contains(loops, outer.back())) outer.pop_back();
    const auto is_used = [&](const std::string& loop) { return contains(loops, loop); };
    Amounts all = product(outer) * product(filtered(block_, is_used));
    if (registers_.group != 0 && std::ranges::none_of(registers_.unrolled, is_used))
      all *= ceil_div(product(registers_.unrolled), static_cast<double>(registers_.group));
    return all;
  }

  void add_access(Slots& slots, const Access& access, bool is_store, const Amounts& share,
                  bool is_guarded) const {
    const Names used =
        filtered(statement_.loops, [&](const std::string& loop) { return access.uses(loop); });
    const bool is_held = access == statement_.target && !registers_.is_loop;
    const Amounts times = share * (is_held ? product(used) : count(used));
    const auto unit = is_store ? &Slots::stores : &Slots::loads;
    if (!contains(used, along_)) {
      slots.*unit += times * (is_store ? costs_.store : std::max(costs_.load, 0.5));
      if (is_guarded) slots.arithmetic += times * (3 * costs_.operation);
      return;
    }
    const int bytes = around_.kernel.tensors.at(access.tensor).type.bytes();
    const double vectors = std::max(lanes_ * bytes / around_.machine.vector_bytes, 0.5);
    const double whole = vectors * (is_store ? costs_.vector_store : costs_.vector_load);
    const bool is_maskable = bytes >= around_.machine.facts->least_masked_bytes;
    if (step_of(around_.kernel, access, along_) == 1 && (is_maskable || !is_guarded)) {
      // Few rows start at a multiple of a vector's size, other than those of buffers.
      const bool is_aligned = !contains(around_.kernel.arguments, access.tensor);
      slots.*unit += times * (whole * (is_aligned ? 1 : 1.3) *
                              (is_guarded && is_store ? costs_.masked_store : 1));
      if (!around_.kernel.tensors.at(access.tensor).has_vector_padding && !is_aligned)
        slots.calls += times * partial_ *
                       (is_maskable ? (is_store ? costs_.masked_store : 2) * whole
                                    : std::log2(lanes_) * costs_.lane_move / 2);
      return;
    }
    add_strided_access(slots, access, is_store, is_guarded, times, whole);
  }

  // Where the lanes of a guarded read lie apart, each lane works out the guard for itself.
  void add_scalar_guard(Slots& slots, const Operation& load) const {
    const Expr guard = guard_of(load.node);
    if (guard && !has_only_tests(guard) && load.node->access.uses(along_) &&
        step_of(around_.kernel, load.node->access, along_) != 1)
      slots.calls +=
          count(load.loops) * (lanes_ * costs_.operation * static_cast<double>(guard->size) / 2);
  }

  // `whole` is what a vector of neighbouring elements would take.
  void add_strided_access(Slots& slots, const Access& access, bool is_store, bool is_guarded,
                          const Amounts& times, double whole) const {
    const auto unit = is_store ? &Slots::stores : &Slots::loads;
    const Tensor& tensor = around_.kernel.tensors.at(access.tensor);
    const Names others = without(stepping_, {along_});
    const bool is_square = !is_store && !is_guarded && !registers_.is_loop && !others.empty() &&
                           lanes_ <= kMaxTransposedLanes &&
                           step_of(around_.kernel, access, others.back()) == 1;
    const bool changes_rows = changes_row(tensor, access, along_);
    // Such lanes are put together in memory, one by one.
    if ((changes_rows && !(is_square && walks_table(around_.kernel, access, along_))) ||
        !moves_evenly(expr::load(tensor.type, access), along_)) {
      slots.calls += times * (lanes_ * costs_.lane_move * 1.5);
      return;
    }
    if (is_square) {
      // A square of vectors is transposed in registers.
      const Amounts is_long = at_least(trips_.at(others.back()), lanes_);
      slots.loads += times * (whole + (changes_rows ? costs_.load : 0));
      slots.arithmetic += times * blend(is_long, costs_.shuffle * (1 + std::log2(lanes_)),
                                        lanes_ * costs_.lane_move);
      return;
    }
    slots.*unit += times * (lanes_ * (is_store ? costs_.store : costs_.load));
    slots.arithmetic += times * (lanes_ * (is_guarded ? costs_.lane_move : costs_.shuffle * 1.3));
    slots.calls += times * partial_ * (lanes_ * costs_.lane_move / 2);
  }

  const Surroundings& around_;
  const Names& written_;  // By the nest, and read there too.
  const Costs& costs_;
  const RegisterBlock& registers_;
  const Statement& statement_;
  Bindings trips_;  // The vectorized loop counts vectors.
  std::string along_;
  double lanes_;
  Amounts partial_;  // The share of the vectors that are not whole.
  Names block_;      // The loops that run side by side.
  Names stepping_;   // The others, outermost first.
};

}  // namespace

Amounts vector_cycles(const Surroundings& around, const RegisterBlock& registers,
                      const std::vector<Run>& runs) {
  const std::vector<const Statement*> all = mapped(runs, &Run::statement);
  Operations operations(all);
  Names written;
  for (const Statement* writer : all) {
    const auto reads = [&](const Statement* own) {
      return own != writer && own->reads(writer->target.tensor);
    };
    if (std::ranges::any_of(all, reads)) written.push_back(writer->target.tensor);
  }
  Slots slots;
  Amounts chain;
  Amounts starts;
  for (const Run& run : runs) {
    const Statement& statement = *run.statement;
    const VectorStatement own(around, registers, run, written);
    own.add_to(slots, operations);
    const std::vector<const Statement*> body =
        filtered(all, [&](const Statement* other) { return other->loops == statement.loops; });
    if (body.front() != &statement && registers.is_loop) continue;
    chain = max(chain, own.chain(body));
    starts = registers.is_loop ? starts + own.starts() : max(starts, own.starts());
  }
  return max(slots.cycles(kFriction), chain) + starts;
}

}  // namespace tilewright::plan
