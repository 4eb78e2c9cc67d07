#pragma once

#include <string>
#include <vector>

#include "plan/cost/blocking.h"
#include "plan/cost/estimate.h"
#include "support/error.h"
#include "transform/script/scheduler.h"

namespace tilewright::plan {

/// A schedule as it is being written. Each step is applied at once, so that the planner sees what
/// it did. A copy is a checkpoint.
class Draft {
 public:
  /// What came of some steps. They are kept only where they win.
  enum class Outcome : std::uint8_t { DoNotApply, Lose, Win };

  Draft(const Kernel& kernel, const Machine& machine);

  const Machine& machine() const { return machine_; }
  const Kernel& kernel() const { return scheduler_.kernel(); }
  std::vector<OpPtr> ops(const std::string& name) const { return scheduler_.ops_named(name); }
  NestPtr nest(const std::string& name) const;
  Schedule schedule() const;

  /// True where it takes every step that applies, for a user who asks for tiles.
  bool is_eager() const;
  bool may_start_threads() const {
    return kernel().may_start_threads &&
           (machine_.choices.starts_threads || kernel().needs_threads);
  }
  /// True where a step gives vectors, threads or another order.
  bool changes_loops() const { return changes_loops(0); }
  bool changes_loops_since(const Draft& before) const {
    return changes_loops(before.steps_.size());
  }

  /// By how much the steps since `before` lower the estimate for typical calls, as a logarithm.
  double gain_over(const Draft& before) const;
  /// True where the steps since `before` are worth keeping.
  bool improves_on(const Draft& before) const;

  /// Throws Refusal where the step is refused.
  void add(const step::Any& step);
  bool try_add(const step::Any& step);
  /// For a step that is spelled in the source.
  void add_written(const Step& step);

  /// Runs `steps`, and undoes them where one is refused.
  bool try_steps(const std::function<void()>& steps);
  /// The same, and undoes them also unless they improve the draft.
  Outcome compare(const std::function<void()>& steps);
  bool attempt(const std::function<void()>& steps) { return compare(steps) == Outcome::Win; }

  /// Tries each from the same start, and keeps the best of those that improve the draft.
  bool take_best(const std::vector<std::function<void()>>& alternatives);

  /// From now on, steps are compared for calls with this value of a size or of kDensity.
  void expect(const std::string& name, int64_t value);
  /// Leaves the calls that fail this condition to another variant.
  void apply_only_when(const Term& condition);

  /// Returns the handle, or nothing where there is no cut or `handle` is empty.
  std::string add_tile(const std::string& op, const Cuts& cuts, const std::string& handle = "");
  /// The same, and runs the tiles on threads.
  std::string add_shares(const std::string& op, const Cuts& cuts, bool is_uneven = false);
  /// The same where the tiles may depend on each other. `waits` is how many times as much work it
  /// then takes to repay a thread.
  std::string add_wavefront(const std::string& op, const Cuts& cuts, int64_t waits = 6);
  /// These give threads to a loop that has a handle.
  void add_parallel(const std::string& handle, bool is_uneven = false);
  void add_wavefront(const std::string& handle, int64_t waits);

  /// Aligns the nests called `ops`, with values for the statements that need any.
  void add_align(const Names& ops, const Names& loops,
                 std::map<std::string, std::vector<Index>> values);
  /// Distributes the nest, and returns a name for each piece. Adds no step where there is one
  /// piece.
  Names add_distribute(const std::string& op, const Names& kept = {});

  /// Gives each loop on threads the grain that repays a thread, now that its inside is known.
  void settle_grains();

 private:
  bool changes_loops(size_t skipped) const;

  Machine machine_;
  transform::Scheduler scheduler_;
  NameTable handles_;
  std::vector<std::variant<step::Any, Step>> steps_;
  std::map<std::string, int64_t> waits_;  // For each handle on threads.
  std::optional<Term> condition_;
  std::shared_ptr<const Calls> typical_;
};

/// The name by which a schedule finds `op`.
std::string name_of(const OpPtr& op);

/// The parallel loops that can run more than once.
Names parallel_loops(const Op& op);

/// True where the op gives each element of its results their one value, as a tensor op does.
bool defines_once(const Kernel& kernel, const OpPtr& op);

/// The shape of an op whose register kernel reuses both its operands.
std::optional<Shape> product_shape(const Draft& draft, const OpPtr& op);

/// The nest's costliest statement as a nest of its own.
NestPtr main_part(const Nest& nest);

}  // namespace tilewright::plan
