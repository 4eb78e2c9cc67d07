#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "plan/cost/blocking.h"
#include "support/error.h"
#include "transform/script/scheduler.h"

namespace tilewright::plan {

/// A schedule as it is being written. Steps are text, as a user's are, and each is applied at once,
/// so that the planner sees what it did. A copy is a checkpoint.
class Draft {
 public:
  Draft(const Kernel& kernel, const Machine& machine)
      : machine_(machine), scheduler_(kernel, machine.vector_bytes), handles_(kernel.names) {}

  const Machine& machine() const { return machine_; }
  const Kernel& kernel() const { return scheduler_.kernel(); }
  const std::vector<Step>& steps() const { return steps_; }
  std::vector<OpPtr> ops(const std::string& name) const { return scheduler_.ops_named(name); }

  NestPtr nest(const std::string& name) const;

  /// Counts the steps that should make the code faster than a C compiler's.
  int gains() const { return gains_; }
  void add_gain() { ++gains_; }
  void add_threads() {
    add_gain();
    ++thread_gains_;
  }
  bool gains_on_one_thread() const { return gains_ > thread_gains_; }

  /// Below this many statement instances, the steps cost more than they save.
  int64_t least_work() const { return least_work_; }
  void need_work(int64_t instances) { least_work_ = std::max(least_work_, instances); }

  /// Notes that some loops only go to threads, and are as written otherwise.
  void keep_loops() { keeps_loops_ = true; }
  bool keeps_loops() const { return keeps_loops_; }

  /// Runs `steps`, and undoes them unless they succeed.
  bool try_steps(const std::function<void()>& steps);
  /// The same, and undoes them also unless they gain.
  bool attempt(const std::function<void()>& steps);

  /// Leaves the sizes that fail this condition to another variant.
  void apply_only_when(const std::string& condition);
  const std::optional<Term>& condition() const { return condition_; }

  /// Throws Error where the step is refused.
  void add(const std::string& step);
  bool try_add(const std::string& step);

  /// Returns the handle, or nothing where there is no cut or `handle` is empty.
  std::string add_tile(const std::string& op, const Cuts& cuts, const std::string& handle = "");

  /// The same, and runs the tiles on threads.
  std::string add_shares(const std::string& op, const Cuts& cuts, int64_t grain,
                         bool is_uneven = false);
  /// The same where the tiles may depend on each other.
  std::string add_wavefront(const std::string& op, const Cuts& cuts, int64_t grain);
  /// Aligns the nests called `ops`, with values for the statements that need any.
  void add_align(const Names& ops, const Names& loops,
                 const std::map<std::string, std::vector<Index>>& values);
  /// Distributes the nest, and returns a name for each piece. Adds no step where there is one
  /// piece.
  Names add_distribute(const std::string& op, const Names& kept = {});

 private:
  Machine machine_;
  transform::Scheduler scheduler_;
  NameTable handles_;
  std::vector<Step> steps_;
  std::optional<Term> condition_;
  int gains_ = 0;
  int thread_gains_ = 0;
  bool keeps_loops_ = false;
  int64_t least_work_ = 2048;
};

/// The name by which a schedule finds `op`.
std::string name_of(const OpPtr& op);

/// The parallel loops that can run more than once.
Names parallel_loops(const Op& op);

/// The shape of an op whose register kernel reuses both its operands.
std::optional<Shape> product_shape(const Draft& draft, const OpPtr& op);

/// The nest's costliest statement as a nest of its own.
NestPtr main_part(const Nest& nest);

}  // namespace tilewright::plan
